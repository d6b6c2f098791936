//! What the client's screen shows.

/// The question of a dialog that comes before the session starts, such as the one about trust.
pub fn startup_dialog(screen: &str) -> Option<String> {
    let mut lines = screen.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    let footer = lines.by_ref().take(2).collect::<String>().to_lowercase();
    let asks = footer.contains("enter to confirm") && screen.contains('❯');
    asks.then(|| {
        if screen.contains("trust") {
            tr!("Trust this folder?", "このフォルダを信頼しますか?")
        } else {
            tr!("Start-up dialog", "起動時のダイアログ")
        }
    })
}
