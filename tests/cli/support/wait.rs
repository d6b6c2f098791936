//! Waiting for a condition, never for a duration.

use std::fmt::Debug;
use std::time::{Duration, Instant};

/// Long enough for a loaded machine. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(20);

/// Looks until what it sees is `good`, and returns that. A failure shows the last sight.
#[track_caller]
pub fn wait_for<T: Debug>(what: &str, mut look: impl FnMut() -> T, good: impl Fn(&T) -> bool) -> T {
    let began = Instant::now();
    loop {
        let seen = look();
        if good(&seen) {
            return seen;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}; last saw {seen:#?}");
        std::thread::sleep((began.elapsed() / 4).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
}

#[track_caller]
pub fn wait_until(what: &str, holds: impl FnMut() -> bool) {
    wait_for(what, holds, |holds| *holds);
}
