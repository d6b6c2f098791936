//! cts's plugin, as Claude Code sees it.

use std::path::{Path, PathBuf};

use super::json::Object;

/// What the user's `settings.json` says about the plugin.
#[derive(Default)]
pub struct Settings {
    pub enabled: bool,
    pub hooks_disabled: bool,
}

pub fn settings(config_dir: &Path) -> Settings {
    let bytes = std::fs::read(config_dir.join("settings.json")).unwrap_or_default();
    let json = String::from_utf8_lossy(&bytes);
    let settings = Object::parse(json.trim_start_matches('\u{feff}')).unwrap_or_default();
    let plugins = settings.object("enabledPlugins");
    let enabled = plugins.keys().any(|name| name.starts_with("cts@") && plugins.flag(name));
    Settings { enabled, hooks_disabled: settings.flag("disableAllHooks") }
}

/// The binary that the plugin's launcher would find.
pub fn launched_binary() -> Option<PathBuf> {
    let installed = dirs::home_dir().and_then(|home| which::which(home.join(".local/bin/cts")).ok());
    installed.or_else(|| which::which("cts").ok())
}
