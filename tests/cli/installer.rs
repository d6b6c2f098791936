//! `scripts/install.sh`, with releases on a loopback server and a stand-in for cargo.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use crate::support::{Outcome, Run, Sandbox, new_user, quote};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// As the release workflow names them.
const TARGETS: &str = "x86_64-unknown-linux-musl aarch64-unknown-linux-musl x86_64-apple-darwin aarch64-apple-darwin";

struct User {
    sandbox: Sandbox,
    clone: PathBuf,
}

impl User {
    fn with_origin(origin: impl FnOnce(&Sandbox) -> String) -> Self {
        let sandbox = new_user();
        let (clone, origin) = (sandbox.unbuilt_checkout(), origin(&sandbox));
        for args in [&["init", "-q"][..], &["remote", "add", "origin", &origin]] {
            sandbox.command("git").current_dir(&clone).args(args).run().success();
        }
        Self { sandbox, clone }
    }

    fn new() -> Self {
        Self::with_origin(|sandbox| format!("{}/someone/cts.git", serve(sandbox.mkdir("www"))))
    }

    /// Publishes a release that holds a script, and returns the file of checksums.
    fn publish(&self, script: &str) -> PathBuf {
        let dir = self.sandbox.mkdir(format!("www/someone/cts/releases/download/v{VERSION}"));
        self.sandbox.script(dir.join("cts"), script);
        let pack = format!(
            "for target in {TARGETS}; do tar -czf cts-{VERSION}-$target.tar.gz cts; done
            {{ sha256sum cts-* || shasum -a 256 cts-*; }} >SHA256SUMS"
        );
        self.sandbox.command("sh").current_dir(&dir).args(["-c", &pack]).run().success();
        dir.join("SHA256SUMS")
    }

    fn publish_cts(&self) -> PathBuf {
        self.publish(&format!(r#": >~/ran; exec {} "$@""#, quote(self.sandbox.binary())))
    }

    /// Runs the installer, which must install cts and clear up after itself.
    #[track_caller]
    fn install(&self, args: &[&str]) -> Outcome {
        let outcome = self.sandbox.command(self.clone.join("scripts/install.sh")).arg("--yes").args(args).run();
        assert!(outcome.code == Some(0) && self.has(".local/bin/cts") && self.has(".tmux.conf"), "{outcome:#?}");
        assert!(fs::read_dir(self.clone.join("target")).unwrap().all(|entry| entry.unwrap().file_name() == "release"));
        outcome
    }

    fn has(&self, path: &str) -> bool {
        self.sandbox.home().join(path).exists()
    }
}

/// Serves a directory until the tests end, and returns its address.
fn serve(dir: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let file = fs::read(dir.join(&head[0].split(' ').nth(1).unwrap()[1..]));
            let (status, body) = file.map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
            write!(stream, "HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n", body.len()).ok();
            stream.write_all(&body).ok();
        }
    });
    address
}

#[test]
fn a_release_is_preferred_to_a_build() {
    let user = User::new();
    user.publish_cts();
    assert!(user.install(&[]).stdout.contains("checked its checksum"));
    assert!(user.has("ran") && !user.has("built"));
}

#[test]
fn a_download_with_a_bad_checksum_or_none_is_never_run() {
    for (pattern, replacement) in [("(?m)^[0-9a-f]{8}", "00000000"), ("cts-", "other-")] {
        let user = User::new();
        user.sandbox.edit(&user.publish_cts(), pattern, replacement);
        assert!(user.install(&[]).stderr.contains("does not match its checksum"));
        assert!(user.has("built") && !user.has("ran"));
    }
}

#[test]
fn with_no_release_it_builds_from_the_lock_file() {
    let user = User::new();
    assert!(user.install(&[]).stdout.contains("could not be downloaded"));
    assert!(fs::read_to_string(user.sandbox.home().join("built")).unwrap().contains("--locked"));
}

#[test]
fn a_release_that_does_not_run_here_gives_way_to_a_build() {
    let user = User::new();
    user.publish("exit 126");
    user.install(&[]);
    assert!(user.has("built"));
}

#[test]
fn a_build_can_be_asked_for() {
    let user = User::new();
    user.publish_cts();
    user.install(&["--build"]);
    assert!(user.has("built") && !user.has("ran"));
}

#[test]
fn every_spelling_of_an_origin_gives_one_address_and_no_login() {
    for origin in [
        "git@localhost:someone/cts.git",
        "ssh://git@localhost:2222/someone/cts",
        "https://git::@localhost/someone/cts/",
        "https://me:p@ss@localhost/someone/cts.git",
    ] {
        let user = User::with_origin(|_| origin.into());
        user.sandbox.script("bin/curl", "for last; do :; done; echo \"$last\" >~/asked; exit 22");
        user.install(&[]);
        let asked = fs::read_to_string(user.sandbox.home().join("asked")).unwrap();
        assert_eq!(asked, format!("https://localhost/someone/cts/releases/download/v{VERSION}/SHA256SUMS\n"));
    }
}
