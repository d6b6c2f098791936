//! Notifications on the desktop. The text goes as arguments, never as part of a script.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// With no notification service, the program can wait for one for a long time.
const PATIENCE: Duration = Duration::from_secs(3);

pub fn notify(title: &str, body: &str) {
    let mut command = if cfg!(target_os = "macos") { osascript(title, body) } else { notify_send(title, body) };
    let Ok(mut child) = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() else {
        return;
    };
    let start = Instant::now();
    while child.try_wait().is_ok_and(|status| status.is_none()) {
        if start.elapsed() > PATIENCE {
            child.kill().ok();
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn notify_send(title: &str, body: &str) -> Command {
    // The body is read twice: for C escapes, then as markup.
    let body = body.replace('\\', "\\\\").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let mut command = Command::new("notify-send");
    command.args(["--app-name=cts", "--", title, &body]);
    command
}

fn osascript(title: &str, body: &str) -> Command {
    let script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
    let mut command = Command::new("osascript");
    command.args(script.into_iter().flat_map(|line| ["-e", line])).args(["--", title, body]);
    command
}
