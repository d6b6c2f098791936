//! cts's plugin, as Claude Code sees it.

use std::path::{Path, PathBuf};

use eyre::{OptionExt, Result};
use serde_json::json;

use super::json::Object;

const MARKETPLACE: &str = "cts";
const PLUGIN: &str = "cts@cts";

macro_rules! embedded {
    ($($path:literal),* $(,)?) => { [$(($path, include_str!(concat!("../../", $path)))),*] };
}

/// A marketplace with the plugin in it. The binary carries it, and so needs no checkout.
pub const FILES: [(&str, &str); 8] = embedded![
    ".claude-plugin/marketplace.json",
    "claude-plugin/.claude-plugin/plugin.json",
    "claude-plugin/hooks/batch.json",
    "claude-plugin/hooks/elicitation.json",
    "claude-plugin/hooks/failure.json",
    "claude-plugin/hooks/hooks.json",
    "claude-plugin/hooks/interrupt.json",
    "claude-plugin/launch",
];

/// What the user's `settings.json` says about the plugin.
#[derive(Default)]
pub struct Settings {
    pub enabled: bool,
    pub marketplace: Option<PathBuf>,
    pub hooks_disabled: bool,
    /// Why the file cannot be parsed, in which case Claude Code ignores all of it.
    pub fault: Option<String>,
}

pub fn settings_file(config_dir: &Path) -> PathBuf {
    config_dir.join("settings.json")
}

pub fn settings(config_dir: &Path) -> Settings {
    let bytes = std::fs::read(settings_file(config_dir)).unwrap_or_default();
    let json = String::from_utf8_lossy(&bytes);
    let settings = match Object::parse(json.trim_start_matches('\u{feff}')) {
        Ok(settings) => settings,
        Err(_) if json.trim().is_empty() => Object::default(),
        Err(error) => {
            let file = settings_file(config_dir);
            let fault =
                tr!("{} is not valid JSON: {error}", "{} は正しい JSON ではありません: {error}", file.display());
            return Settings { fault: Some(fault), ..Settings::default() };
        }
    };
    let plugins = settings.object("enabledPlugins");
    let source = settings.object("extraKnownMarketplaces").object(MARKETPLACE).object("source");
    Settings {
        enabled: plugins.keys().any(|name| name.starts_with("cts@") && plugins.flag(name)),
        marketplace: source.text("path").map(Into::into),
        hooks_disabled: settings.flag("disableAllHooks"),
        fault: None,
    }
}

/// The settings, for changing them. On a file that it cannot parse, `claude plugin` stops half way.
pub fn sound_settings(config_dir: &Path) -> Result<Settings> {
    let settings = settings(config_dir);
    if let Some(fault) = settings.fault {
        refuse!("{fault}; correct it first", "{fault}。先に修正してください");
    }
    Ok(settings)
}

/// What `register` would put in `settings.json`.
pub fn settings_to_add(folder: &Path) -> String {
    let source = json!({"source": {"source": "directory", "path": folder.to_string_lossy()}});
    format!("{:#}", json!({"extraKnownMarketplaces": {MARKETPLACE: source}, "enabledPlugins": {PLUGIN: true}}))
}

pub fn register(program: &str, config_dir: &Path, folder: &Path) -> Result<()> {
    let known = settings(config_dir).marketplace.is_some();
    run(program, config_dir, &["marketplace", "add", &folder.to_string_lossy()])?;
    run(program, config_dir, &["install", PLUGIN])?;
    if !settings(config_dir).enabled {
        // With no scope, the working directory would decide which settings change.
        run(program, config_dir, &["enable", "--scope", "user", PLUGIN])?;
    }
    // Older clients run a copy of the plugin, not the folder.
    if known { run(program, config_dir, &["update", PLUGIN]) } else { Ok(()) }
}

pub fn unregister(program: &str, config_dir: &Path) -> Result<()> {
    // It fails if the user has uninstalled the plugin already.
    run(program, config_dir, &["uninstall", PLUGIN]).ok();
    run(program, config_dir, &["marketplace", "remove", MARKETPLACE])
}

fn run(program: &str, config_dir: &Path, args: &[&str]) -> Result<()> {
    super::command::run(program, config_dir, &[&["plugin"], args].concat())
}

/// Where the plugin's launcher looks first.
pub fn installed_binary() -> Result<PathBuf> {
    Ok(dirs::home_dir().ok_or_eyre("HOME is not set")?.join(".local/bin/cts"))
}

/// The binary that the launcher would find.
pub fn launched_binary() -> Option<PathBuf> {
    installed_binary().ok().and_then(|path| which::which(path).ok()).or_else(|| which::which("cts").ok())
}
