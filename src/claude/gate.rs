//! The plugin that makes a headless run wait for a human, and its answers to the client.

use serde_json::json;

/// About 23 days: the most seconds whose milliseconds fit the client's 32-bit timers.
const TIMEOUT: u32 = 2_000_000;

/// The plugin's files. A plugin, unlike `--settings`, adds to whatever the user passes.
pub fn plugin(cts: &str) -> [(&'static str, String); 2] {
    let hook =
        |verb, timeout| json!([{"hooks": [{"type": "command", "command": cts, "args": [verb], "timeout": timeout}]}]);
    let hooks = json!({"hooks": {"PermissionRequest": hook("gate", TIMEOUT), "SessionEnd": hook("hook", 5)}});
    [(".claude-plugin/plugin.json", json!({"name": "cts-gate"}).to_string()), ("hooks/hooks.json", hooks.to_string())]
}

/// What the hook prints: an approval of this one call, or a denial with its cause.
pub fn decision(denial: Option<&str>) -> String {
    let decision = denial.map_or(json!({"behavior": "allow"}), |cause| json!({"behavior": "deny", "message": cause}));
    json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}).to_string()
}
