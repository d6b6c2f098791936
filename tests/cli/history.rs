//! Searching and reading past conversations, and the cache behind that.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, Terminal, key, start, wait_for};

pub fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

fn claude(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

/// Writes the transcript of an ended conversation in `~/DIR`. Of two, the greater id is the newer.
pub fn ended(sandbox: &Sandbox, id: &str, dir: &str, lines: &[Value]) -> PathBuf {
    let cwd = sandbox.mkdir(dir);
    let folder = cwd.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let at = jiff::Timestamp::from_second(1_700_000_000 + i64::from(id.as_bytes()[0])).unwrap();
    let line = |line: &Value| {
        let mut line = line.clone();
        (line["cwd"], line["timestamp"]) = (json!(cwd), json!(at));
        format!("{line}\n")
    };
    sandbox.write(format!(".claude/projects/{folder}/{id}.jsonl"), lines.iter().map(line).collect::<String>())
}

/// Makes `@cts_claude_command` a program that shows how it was called, and stays.
pub fn fake_client(tmux: &crate::support::Tmux) {
    let body = r#"echo "ran [$*] in ${PWD#$HOME/} as [${CLAUDE_CONFIG_DIR#$HOME/}]" | tee -a ~/runs; exec cat"#;
    tmux.set("@cts_claude_command", &tmux.sandbox.script("bin/claude", body).to_string_lossy());
}

fn append(path: &PathBuf, bytes: impl AsRef<[u8]>) {
    File::options().append(true).open(path).unwrap().write_all(bytes.as_ref()).unwrap();
}

#[track_caller]
fn search(sandbox: &Sandbox, query: &str) -> Vec<Value> {
    serde_json::from_str(&sandbox.cts(&["search", "--json", "--", query]).run().success()).unwrap()
}

/// The ids found, joined by spaces.
#[track_caller]
fn ids(sandbox: &Sandbox, query: &str) -> String {
    search(sandbox, query).iter().map(|found| found["id"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

fn cache_dir(sandbox: &Sandbox) -> PathBuf {
    sandbox.home().join(".cache/cts/history")
}

fn cached(sandbox: &Sandbox) -> Vec<PathBuf> {
    fs::read_dir(cache_dir(sandbox)).unwrap().map(|file| file.unwrap().path()).collect()
}

fn cache_holds(sandbox: &Sandbox, word: &str) -> bool {
    cached(sandbox).iter().any(|path| String::from_utf8_lossy(&fs::read(path).unwrap()).contains(word))
}

fn history(sandbox: &Sandbox, query: &str, size: (u16, u16)) -> Terminal {
    Terminal::open(&sandbox.cts(&["history", query]), size)
}

#[test]
fn every_word_must_occur_as_typed() {
    let sandbox = Sandbox::new();
    ended(&sandbox, "a", "p", &[user(r#"Fix the "Invoice" in C:\new\table (a.*b)"#), claude("端数は切り捨て。ÉCOLE")]);
    ended(&sandbox, "b", "p", &[user("the invoice\nrounding --force")]);
    for (query, found) in [
        ("invoice", "b a"),
        ("", "b a"),
        ("Invoice", "a"),
        ("INVOICE", ""),
        ("rounding invoice", "b"),
        ("rounding 端数", ""),
        ("端", "a"),
        ("fix\u{3000}切り捨て", "a"),
        ("\"invoice\"", "a"),
        (r"C:\new\table", "a"),
        (r"invoice\nrounding", ""),
        ("(a.*b)", "a"),
        ("inv.*ce", ""),
        ("école", "a"),
        ("--force", "b"),
        ("invce", ""),
    ] {
        assert_eq!(ids(&sandbox, query), found, "{query}");
    }
    assert_eq!(sandbox.cts(&["search", "absent", "--json"]).run().success(), "[]");
    sandbox.cts(&["search", &"x".repeat(3000)]).run().assert_refused("limit");
}

#[test]
fn names_notes_titles_and_paths_match_loosely_but_the_home_directory_does_not() {
    let sandbox = Sandbox::new();
    ended(&sandbox, "a", "src/billing", &[user("one"), json!({"type": "ai-title", "aiTitle": "Quarterly report"})]);
    ended(&sandbox, "b", "docs", &[user("two")]);
    sandbox.cts(&["name", "b", "請求書の件"]).run().assert_silent();
    sandbox.cts(&["note", "b", "wait", "for", "finance"]).run().assert_silent();
    let whole_path = sandbox.home().join("docs");
    for (query, found) in [
        ("bllng", "a"),
        ("qrtrly one", "a"),
        ("請書", "b"),
        ("fnance", "b"),
        ("home", ""),
        ("~/docs", "b"),
        (whole_path.to_str().unwrap(), "b"),
    ] {
        assert_eq!(ids(&sandbox, query), found, "{query}");
    }
    assert_eq!(sandbox.cts(&["note", "b"]).run().success(), "wait for finance");
    sandbox.cts(&["name", "b", ""]).run().assert_silent();
    assert_eq!(ids(&sandbox, "請書"), "");
}

#[test]
fn only_what_the_user_and_claude_said_is_searched() {
    let sandbox = Sandbox::new();
    let blocks = |kind: &str, blocks: Value| json!({"type": kind, "message": {"content": blocks}});
    let with_image = json!([{"type": "text", "text": "queued"}, {"type": "image", "source": {"data": "unsaid"}}]);
    let lines = [
        user("spoken<system-reminder>unsaid</system-reminder>"),
        user("<pasted_content id=\"unsaid\">\nlog\n</pasted_content id=\"unsaid\">"),
        blocks("assistant", json!([{"type": "thinking", "thinking": "unsaid"}])),
        blocks("assistant", json!([{"type": "tool_use", "name": "Bash", "input": {"command": "unsaid"}}])),
        blocks("user", json!([{"type": "tool_result", "content": [{"type": "text", "text": "unsaid"}]}])),
        blocks("user", json!([{"type": "tool_result", "content": "unsaid"}, {"type": "text", "text": "beside"}])),
        json!({"type": "user", "isMeta": true, "message": {"content": "unsaid"}}),
        json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": with_image}}),
    ];
    ended(&sandbox, "a", "p", &lines);
    ended(&sandbox, "agent-1", "p", &[user("unsaid")]);
    ended(&sandbox, "b", "p", &[user("<command-name>/model</command-name>")]);
    assert_eq!(
        ["spoken log beside queued", "", "unsaid", "message"].map(|query| ids(&sandbox, query)),
        ["a", "a", "", ""]
    );
}

#[test]
fn what_was_said_in_a_dialog_is_searched_and_shown_but_is_no_prompt() {
    let sandbox = Sandbox::new();
    let call = |name: &str, input: Value| json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": input}]}});
    let result = |field: &str, value: Value| json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": "unsaid"}]}, field: value});
    let questions = json!([{"question": "Which currency?", "options": [{"label": "Euro", "description": "As now"}]}]);
    let lines = [
        user("<command-name>/review</command-name>"),
        call("AskUserQuestion", json!({"questions": questions})),
        result("toolUseResult", json!({"questions": questions, "answers": {"Which currency?": "Yen"}})),
        call("ExitPlanMode", json!({"plan": "1. Round down", "planFilePath": "unsaid"})),
        result("userFeedback", json!("Ask finance")),
        result("toolUseResult", json!({"answers": {"of some other tool": "unsaid"}})),
    ];
    ended(&sandbox, "a", "p", &lines);

    assert_eq!(search(&sandbox, "currency euro yen round finance")[0]["prompt"], Value::Null);
    assert_eq!(ids(&sandbox, "unsaid"), "");
    let shown = sandbox.cts(&["show", "a"]).run().success();
    assert!(
        shown.contains(
            "Which currency?\n- Euro: As now\n\n## You\n\nWhich currency? → Yen\n\n## Claude\n\n1. Round down\n"
        ),
        "{shown}"
    );
}

#[test]
fn early_and_late_words_are_found_however_a_transcript_grows() {
    let sandbox = Sandbox::new();
    let path = ended(&sandbox, "a", "p", &[user("Earliest ПРИВЕТ")]);
    let output =
        json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": "x".repeat(20_000)}]}});
    for round in 0..8 {
        append(&path, format!("{output}\n{}\n", claude(&format!("Round{round}"))));
        assert_eq!(ids(&sandbox, &format!("earliest привет round0 round{round}")), "a");
        assert_eq!(ids(&sandbox, &format!("earliest round{}", round + 1)), "");
    }
}

#[test]
fn every_known_account_is_searched_and_a_live_conversation_says_so() {
    let (sandbox, tmux) = start();
    let work = tmux.launch("api").account(".claude-work").start();
    work.record(&user("quokka at work"));
    ended(&sandbox, "a", "p", &[user("quokka at home")]);
    let live = || search(&sandbox, "quokka").iter().map(|found| found["live"] == true).collect::<Vec<_>>();
    assert_eq!(live(), [true, false]);
    work.exit();
    assert_eq!(live(), [false, false]);
}

#[test]
fn the_cache_is_private_and_follows_appends_and_a_line_that_is_still_being_written() {
    let sandbox = Sandbox::new();
    let path = ended(&sandbox, "a", "p", &[user("first")]);
    let line = format!("{}\n", claude("second"));
    append(&path, &line[..30]);
    assert_eq!(ids(&sandbox, "first"), "a");
    append(&path, &line[30..]);
    assert_eq!(ids(&sandbox, "first second"), "a");
    let mode = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([cache_dir(&sandbox), sandbox.home().join(".cache/cts")].each_ref().map(mode), [0o700; 2]);
    assert_eq!(cached(&sandbox).iter().map(mode).collect::<Vec<_>>(), [0o600; 2]);
}

#[test]
fn text_that_leaves_a_transcript_leaves_the_disk() {
    for index_survives in [true, false] {
        let sandbox = Sandbox::new();
        let search_again = |query| {
            if !index_survives {
                fs::remove_file(cache_dir(&sandbox).join("index")).unwrap();
            }
            ids(&sandbox, query)
        };
        let path = ended(&sandbox, "a", "p", &[user("hello"), user("the password is hunter2")]);
        assert_eq!(ids(&sandbox, "hunter2"), "a");
        ended(&sandbox, "a", "p", &[user("redacted")]);
        assert_eq!((search_again("hunter2"), cache_holds(&sandbox, "hunter2")), (String::new(), false));
        ended(&sandbox, "a", "p", &[user("rewritten, and longer than before")]);
        assert_eq!((search_again("rewritten"), cache_holds(&sandbox, "redacted")), ("a".into(), false));
        fs::remove_file(path).unwrap();
        assert_eq!((search_again(""), cache_holds(&sandbox, "rewritten")), (String::new(), false));
    }
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let sandbox = Sandbox::new();
    ended(&sandbox, "a", "p", &[user("hello"), claude("quokka")]);
    ids(&sandbox, "quokka");
    for path in cached(&sandbox) {
        let whole = fs::read(&path).unwrap();
        for damaged in [&[], &whole[..whole.len() / 2], &vec![b'z'; whole.len()]] {
            fs::write(&path, damaged).unwrap();
            assert_eq!(ids(&sandbox, "quokka"), "a");
            assert_eq!(fs::read(&path).unwrap(), whole);
        }
    }
}

#[test]
fn search_works_where_no_cache_can_be_written() {
    let sandbox = Sandbox::new();
    sandbox.write(".cache", "a file in the way");
    ended(&sandbox, "a", "p", &[user("hello"), claude("quokka")]);
    assert_eq!(["quokka hello", "absent"].map(|query| ids(&sandbox, query)), ["a", ""]);
}

#[test]
fn searches_at_once_agree_while_a_transcript_grows() {
    let sandbox = Sandbox::new();
    let lines: Vec<_> = (0..300).map(|n| claude(&format!("{} word{n}.", "filler ".repeat(99)))).collect();
    let [path, ..] = ["a", "b", "c"].map(|id| ended(&sandbox, id, "p", &lines));
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let (sandbox, path) = (&sandbox, &path);
            scope.spawn(move || {
                for round in 0..3 {
                    assert_eq!(ids(sandbox, "word299."), "c b a");
                    append(path, format!("{}\n", user(&format!("new{thread}{round}"))));
                    assert_eq!(ids(sandbox, &format!("new{thread}{round}")), "a");
                }
            });
        }
    });
}

#[test]
fn a_bad_line_costs_only_that_line() {
    let sandbox = Sandbox::new();
    let path = ended(&sandbox, "a", "p", &[user("before")]);
    let huge = format!(r#"{{"type":"user","message":{{"content":"{}"}}}}"#, "x".repeat(50 << 20));
    let bad: [&[u8]; 6] = [
        br#"{"type":"user","message":{"content":"to"#,
        br#"{"type":"novel","message":{"content":7}}"#,
        br#"{"type":"user","message":{"content":"lone \ud83d surrogate"}}"#,
        b"\xff\0\0 \"message\"",
        b"[\"message\"]",
        huge.as_bytes(),
    ];
    for (n, line) in bad.into_iter().enumerate() {
        append(&path, [line, format!("\n{}\n", user(&format!("after{n}"))).as_bytes()].concat());
    }
    assert_eq!(ids(&sandbox, "before surrogate after0 after1 after2 after3 after4 after5"), "a");
    assert_eq!(sandbox.cts(&["show", "a"]).run().success().matches("after").count(), 6);
}

#[test]
fn a_record_appended_to_a_line_that_a_crash_tore_is_kept() {
    let sandbox = Sandbox::new();
    let path = ended(&sandbox, "a", "p", &[user("before")]);
    append(&path, r#"{"parentUuid":"1","type":"user","message":{"content":"to"#);
    assert_eq!(ids(&sandbox, "before"), "a");
    append(&path, concat!(r#"{"parentUuid":"1","type":"user","message":{"content":"resumed"}}"#, "\n"));
    assert_eq!(ids(&sandbox, "resumed"), "a");
}

#[test]
fn show_prints_markdown_to_a_pipe_and_a_chat_to_a_terminal() {
    let sandbox = Sandbox::new();
    let call = json!([{"type": "tool_use", "name": "Bash", "input": {"command": "make\ntest"}}]);
    let lines = [user("Why?"), json!({"type": "assistant", "message": {"content": call}}), claude("It is **odd**.")];
    ended(&sandbox, "abc", "p", &lines);
    ended(&sandbox, "abd", "p", &lines);
    let piped = sandbox.cts(&["show", "abc"]).run().success();
    assert!(piped.ends_with("## You\n\nWhy?\n\n## Claude\n\n- `Bash: make test`\n\nIt is **odd**."), "{piped}");
    let terminal = Terminal::open(&sandbox.cts(&["show", "abc"]), (80, 24));
    terminal.wait_for("● It is odd.");
    assert!(terminal.styled(avt::Pen::is_bold).ends_with("odd"));
    sandbox.cts(&["show", "ab"]).run().assert_refused("matches 2");
    sandbox.cts(&["show", "x"]).run().assert_refused("no conversation");
}

#[test]
fn hostile_text_reaches_no_terminal() {
    const EVIL: &str = "evil\x1b]0;pwned\x07\u{9b}2J\u{202e}&#27;[5m";
    let sandbox = Sandbox::new();
    let mut said = user(EVIL);
    said["gitBranch"] = EVIL.into();
    let call = json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "name": EVIL, "input": {}}]}});
    let path = ended(&sandbox, "a", EVIL, &[said, call, claude(EVIL), json!({"type": "ai-title", "aiTitle": EVIL})]);
    sandbox.cts(&["note", "a", EVIL]).run().assert_silent();
    let check = |output: &str| {
        let obeyed = ["\x1b]0", "\x07", "\u{9b}", "\u{202e}", "\x1b[5m"].iter().any(|code| output.contains(code));
        assert!(output.contains("evil") && !obeyed, "{output:?}");
    };
    for args in [&["search", "evil"][..], &["search", "evil", "--json"], &["show", "a"], &["note", "a"]] {
        check(&sandbox.cts(args).run().success());
        let terminal = Terminal::open(
            sandbox.command("sh").args(["-c", "\"$@\"; echo END; cat", "sh"]).arg(sandbox.binary()).args(args),
            (200, 40),
        );
        terminal.wait_for("END");
        check(&terminal.output());
    }
    let picker = history(&sandbox, "evil", (200, 30));
    picker.wait_for("● evil");
    fs::remove_dir(sandbox.home().join(EVIL)).unwrap();
    picker.press(key::ENTER);
    picker.wait_for("is gone");
    check(&picker.output());
    check(&sandbox.cts(&["resume", "a"]).run().stderr);
    assert!(path.exists());
}

#[test]
fn the_match_is_in_view_in_a_narrow_row_and_in_the_preview() {
    let sandbox = Sandbox::new();
    let paste = format!("{}a long way into the line a quokka sits\n{}", "log line\n".repeat(9000), "rest\n".repeat(99));
    ended(&sandbox, "a", "billing-service", &[user("An opening prompt"), user(&paste), claude("Last words")]);
    let picker = history(&sandbox, "quokka", (56, 24));
    picker.wait_selected("quokka");
    picker.wait_for("into the line a quokka sits");
    picker.press(key::CTRL_U);
    picker.wait_for("● Last words");
}

#[test]
fn tab_keeps_the_query_and_a_name_given_there_shows_in_both_lists() {
    let (sandbox, tmux) = start();
    let api = tmux.session("api");
    api.record(&user("about the quokka"));
    let picker = sandbox.picker((100, 24));
    picker.press("quokka\t");
    picker.wait_for("history> quokka");
    picker.wait_selected("about the quokka");
    picker.press("\x13nquokka plans\r");
    picker.wait_selected("quokka plans");
    picker.press("\t");
    picker.wait_gone("history>");
    picker.wait_selected("quokka plans");
    api.exit();
    assert_eq!(search(&sandbox, "plans")[0]["name"], "quokka plans");
}

#[test]
fn keys_typed_ahead_act_on_the_results_of_their_own_query() {
    for (keys, id) in [("\tquokka\r", "b"), ("\tquokka\x0e\r", "a"), ("\t\r", "d")] {
        let (sandbox, tmux) = start();
        fake_client(&tmux);
        for (id, words) in [("a", "quokka"), ("b", "quokka"), ("c", "other")] {
            ended(&sandbox, id, "p", &[user(words)]);
        }
        ids(&sandbox, "");
        ended(&sandbox, "d", "p", &[user("not in the cache yet")]);
        let client = tmux.attach();
        client.open_picker();
        client.press(keys);
        let runs = || fs::read_to_string(sandbox.home().join("runs")).unwrap_or_default();
        assert_eq!(wait_for("a run", runs, |runs| !runs.is_empty()), format!("ran [--resume {id}] in p as []\n"));
        client.wait_for("ran [--resume");
    }
}
