//! The plugin that makes a headless run wait for a human, and its answers to the client.

use serde_json::json;

use crate::text::numbers;

/// About 23 days: the most seconds whose milliseconds fit the client's 32-bit timers.
const TIMEOUT: u32 = 2_000_000;

/// Before this version, `claude -p` refuses the main thread's calls without asking any hook.
pub const FIRST_VERSION: &str = "2.1.268";

/// Once the main turn is over, the client stops background subagents after ten minutes, even one
/// whose call is held. This makes it wait.
pub const WAIT_FOR_SUBAGENTS: (&str, &str) = ("CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", "0");

/// The version that `claude --version` printed, if it is too old. What is no version is let through.
pub fn too_old(printed: &str) -> Option<&str> {
    // A wrapper may print its own version first.
    let version = printed.split_once(" (Claude Code)")?.0.split_whitespace().next_back()?;
    (!numbers(version).is_empty() && numbers(version) < numbers(FIRST_VERSION)).then_some(version)
}

/// The plugin's files. A plugin, unlike `--settings`, adds to whatever the user passes.
pub fn plugin(cts: &str) -> [(&'static str, String); 2] {
    let hook =
        |verb, timeout| json!([{"hooks": [{"type": "command", "command": cts, "args": [verb], "timeout": timeout}]}]);
    // The other two tidy up where the main plugin is not loaded: a gate is not told when another
    // hook has answered first.
    let hooks = json!({"hooks": {
        "PermissionRequest": hook("gate", TIMEOUT), "PostToolBatch": hook("hook", 5), "SessionEnd": hook("hook", 5),
    }});
    [(".claude-plugin/plugin.json", json!({"name": "cts-gate"}).to_string()), ("hooks/hooks.json", hooks.to_string())]
}

/// What the hook prints: an approval of this one call, or a denial with its cause.
pub fn decision(denial: Option<&str>) -> String {
    let decision = denial.map_or(json!({"behavior": "allow"}), |cause| json!({"behavior": "deny", "message": cause}));
    json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_client_known_to_be_old_is_too_old() {
        assert_eq!(too_old("wrapper 9.0\n2.1.99 (Claude Code)\n"), Some("2.1.99"));
        for printed in ["2.1.268 (Claude Code)", "2.2.0 (Claude Code)", "wrapper 1.0", ""] {
            assert_eq!(too_old(printed), None, "{printed}");
        }
    }
}
