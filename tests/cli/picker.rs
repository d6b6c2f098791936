//! The picker, in a popup and on a terminal of its own.

use avt::{Color, Pen};
use regex::Regex;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::support::{Session, Terminal, Tmux, key, start, wait_for};

#[test]
fn a_request_shows_in_the_row_and_the_preview_and_enter_goes_there() {
    let (_sandbox, tmux) = start();
    let (docs, api) = (tmux.session("docs"), tmux.session("api"));
    docs.prompt("Proofread the guide");
    api.prompt("Deploy to staging").ask("make deploy").show("Do you want to proceed?");
    let client = tmux.attach();

    client.open_picker();
    client.wait_selected("Bash: make deploy");
    client.wait_for("Do you want to proceed?");
    client.press(key::ENTER);

    client.wait_in(&api.pane);
    client.press("1");
    api.wait_typed("1");
}

#[test]
fn the_cursor_stays_on_its_session_when_rows_reorder() {
    let (_sandbox, tmux) = start();
    let [api, docs, _web] = ["api", "docs", "web"].map(|name| tmux.waiting(name));
    let client = tmux.attach();
    client.open_picker();
    client.press(&[key::DOWN, key::DOWN, key::UP].concat());
    client.wait_selected("make docs");

    api.proceed();
    client.wait_gone("make api");
    client.wait_selected("make docs");
    client.press(key::ENTER);

    client.wait_in(&docs.pane);
}

#[test]
fn a_new_session_appears_and_the_preview_follows_the_screen() {
    let (sandbox, tmux) = start();
    let api = tmux.waiting("api");
    api.show("first screen");
    let picker = sandbox.picker((100, 20));
    picker.wait_for("first screen");

    let _web = tmux.waiting("web");
    api.show("second screen");

    picker.wait_for("make web");
    picker.wait_for("second screen");
}

#[test]
fn enter_never_opens_the_neighbour_of_a_session_that_has_ended() {
    for noticed in [false, true] {
        let (_sandbox, tmux) = start();
        let [api, _web] = ["api", "web"].map(|name| tmux.waiting(name));
        let client = tmux.attach();
        client.open_picker();
        // Once a key has had its effect, the picker has settled on its first row.
        client.press("make");
        client.wait_for("> make");
        client.wait_selected("make api");

        api.kill();
        if noticed {
            client.wait_for("session has ended");
        }
        client.press(&[key::ENTER, key::CTRL_U, "still here"].concat());

        client.wait_for("> still here");
        assert_eq!(client.pane(), Tmux::HOME);
    }
}

#[test]
fn the_preview_of_a_large_pane_is_its_bottom_in_colour_and_cropped() {
    let (_sandbox, tmux) = start();
    let api = tmux.launch("api").place(&["new-session", "-s", "large"]).start();
    tmux.run(&["resize-window", "-t", &api.pane, "-x200", "-y50"]);
    let wide = format!("START{}END", "-".repeat(180));
    api.ask("make").show(&format!("TOP\n{}{wide}\n\x1b[38;5;33mDo you want to proceed?", "output\n".repeat(47)));
    let client = tmux.attach_with(&["attach-session", "-t", "home"], (70, 20));

    client.open_picker();

    assert_eq!(client.wait_for("Do you want to proceed?"), client.wait_for("START---") + 1);
    assert_eq!(client.styled(|pen| pen.foreground() == Some(Color::Indexed(33))).trim(), "Do you want to proceed?");
    assert!(!client.screen().contains("END") && !client.screen().contains("TOP"));
}

#[test]
fn a_session_outside_tmux_previews_its_conversation_and_enter_says_where_it_runs() {
    let (sandbox, tmux) = start();
    let api = sandbox.launch("api").start();
    api.reply("All tests pass.", 1000);
    let client = tmux.attach();

    client.open_picker();
    client.wait_for("All tests pass.");
    client.press(key::ENTER);

    client.wait_for(&format!("it runs outside tmux: pid {}, in ~/api", api.pid));
}

#[test]
fn a_click_selects_the_wheel_moves_and_a_double_click_opens() {
    let (_sandbox, tmux) = start();
    let [_api, _docs, web] = ["api", "docs", "web"].map(|name| tmux.waiting(name));
    tmux.set("mouse", "on");
    let client = tmux.attach();
    client.open_picker();

    client.click(client.wait_for("make docs"), 1);
    client.wait_selected("make docs");
    client.wheel(client.wait_for("make docs"), -1);
    client.wait_selected("make api");
    client.click(client.wait_for("make web"), 2);

    client.wait_in(&web.pane);
}

#[test]
fn the_wheel_scrolls_the_preview() {
    let (sandbox, tmux) = start();
    let api = tmux.session("api");
    api.show(&format!("TOP\n{}BOTTOM", "output\n".repeat(30)));
    let picker = sandbox.picker((80, 20));

    picker.wheel(picker.wait_for("BOTTOM"), -10);

    picker.wait_for("TOP");
}

#[test]
fn the_empty_list_says_what_to_do_and_esc_closes_it() {
    let (_sandbox, tmux) = start();
    let client = tmux.attach();
    client.open_picker();
    client.wait_for("Start claude in any pane");

    client.press(&[key::DOWN, key::ENTER, key::ESC].concat());

    client.wait_popup_closed();
}

#[test]
fn no_color_removes_every_colour_even_from_the_preview() {
    let (sandbox, tmux) = start();
    let api = tmux.waiting("api");
    api.show("\x1b[31;44mred on blue");

    let picker = Terminal::open(sandbox.cts(&["pick", "api"]).env("NO_COLOR", "1"), (100, 20));

    picker.wait_for("red on blue");
    picker.wait_selected("make api");
    assert_eq!(picker.styled(|pen| pen.foreground().or(pen.background()).is_some()), "");
    assert_eq!(picker.styled(Pen::is_underline), "api");
}

#[test]
fn wide_titles_stay_aligned_and_are_cut_between_graphemes() {
    let (sandbox, tmux) = start();
    let titles =
        ["請求書の修正".repeat(9), format!("a{}", "か\u{3099}".repeat(40)), "🎉".repeat(40), "plain ".repeat(20)];
    let sessions = ["a", "b", "c", "d"].map(|name| tmux.waiting(name));
    for (session, title) in sessions.iter().zip(&titles) {
        session.title(title);
    }
    // A reused pty can still receive a bell meant for its last owner.
    let style = Regex::new("\x1b\\[[0-9;]*m|\x07").unwrap();
    for width in [47, 60, 61, 100, 133] {
        let list = Terminal::open(&sandbox.cts(&["list"]), (width + 18, 10));
        list.wait_for("make d");
        let printed = style.replace_all(&list.output(), "").into_owned();

        let columns: Vec<_> = printed.lines().filter_map(|row| Some(row.split_once("Bash:")?.0.width())).collect();
        assert_eq!(columns, [columns[0]; 4], "{printed}");
        assert!(printed.lines().all(|row| row.trim_end().width() <= usize::from(width + 18)), "{printed}");
        assert!(printed.contains("か\u{3099}…"), "{printed}");
    }
}

#[test]
fn the_real_cursor_stays_at_the_query_through_refreshes() {
    let (sandbox, tmux) = start();
    let billing = tmux.session("請求書");
    let picker = sandbox.picker((80, 20));
    picker.press("請求");
    picker.wait_for("> 請求");

    billing.ask("make invoices").show("a new screen");
    picker.wait_for("make invoices");
    picker.wait_for("a new screen");

    wait_for("the cursor", || picker.cursor(), |cursor| *cursor == Some(("> 請求".width(), 0)));
}

#[test]
fn the_picker_looks_right_at_each_width_in_each_language() {
    let (sandbox, tmux) = start();
    let _sessions = one_in_each_state(&tmux);
    let age = Regex::new(r"([◆✗✓⠹○]) [ \d]\d[sm]").unwrap();
    for lang in ["en", "ja"] {
        tmux.set("@cts_lang", lang);
        for width in [60, 100, 200] {
            let picker = sandbox.picker((width, 18));
            picker.wait_for("1. Yes");
            picker.wait_for("62%");
            wait_for("the frame to end", || picker.cursor(), |cursor| *cursor == Some((2, 0)));

            insta::assert_snapshot!(format!("{lang}_{width}"), age.replace_all(&picker.screen(), "$1  0s"));
        }
    }
}

fn one_in_each_state(tmux: &Tmux) -> [Session; 6] {
    let sessions =
        ["src/api", "src/billing", "src/search", "src/infra", "src/web", "src/docs"].map(|dir| tmux.session(dir));
    let [api, billing, search, infra, web, _docs] = &sessions;
    let model = json!({"model": "claude-opus-5", "context_window": {"context_window_size": 200_000}});
    api.hook("SessionStart", model).title("Deploy to staging").branch("release/4.2").reply("Deploying.", 124_000);
    api.ask("make deploy ENV=staging");
    api.show(" Bash command\n   make deploy ENV=staging\n Do you want to proceed?\n ❯ 1. Yes\n   2. No");
    let question = json!({"questions": [{"question": "どの通貨を使いますか?"}]});
    billing.title("請求書の端数処理を修正する").branch("fix/invoice");
    billing.hook("PermissionRequest", json!({"tool_name": "AskUserQuestion", "tool_input": question}));
    billing.status(json!({"status": "waiting", "waitingFor": "input needed"}));
    search.prompt("Rebuild the index").fail("rate_limit", "You've hit your limit");
    infra.title("Dependency bumps").branch("main").finish("All 14 updates pass CI.");
    web.prompt("Add a dark mode to the settings page").branch("feature/dark-mode");
    web.hook("PreToolUse", json!({"tool_name": "Edit", "tool_input": {"file_path": "src/theme.ts"}}));
    sessions
}
