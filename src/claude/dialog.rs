//! The dialogs that cts can answer: how to read one off the screen, and which request it is for.
//!
//! Options are chosen by their whole label. Their numbers vary, and a neighbour widens permissions.

use super::call;
use super::json::Object;
use crate::session::{Call, Reason};
use crate::text::squashed;

/// The labels that allow one call, and those that accept a plan but keep manual approval.
const ALLOW_ONCE: &str = "Yes";
const ACCEPT_PLAN: [&str; 2] =
    ["Yes, manually approve edits", "Yes, and switch to default (ask each time) for this session"];
const PLAN_TITLES: [&str; 2] = ["Ready to code?", "Exit plan mode?"];
const PLAN_QUESTION: &str = "Would you like to proceed?";
/// What stands before each line of a long command, in 2.1.358 and in 2.1.235.
const GUTTERS: [&str; 2] = [" │", "   │"];
/// Refuses the call in every dialog below.
pub const DENY_KEY: &str = "\x1b";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dialog {
    /// The lines above the options, trimmed, without the gutter.
    body: Vec<String>,
    /// Whether the top of the dialog is off the screen.
    cropped: bool,
    options: Vec<String>,
    /// The option that has the focus. None has while the input box holds a draft.
    focus: Option<usize>,
}

/// How surely a dialog is for a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Likeness {
    Loose,
    Exact,
}

impl Dialog {
    /// The dialog at the very bottom of the screen. Text higher up may imitate one.
    pub fn read(screen: &str) -> Option<Self> {
        let lines: Vec<_> = screen.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
        // The footer may wrap, and a rule with the session's name may follow it.
        let footer = squashed(&lines[lines.len().saturating_sub(3)..].concat()).to_lowercase();
        let first = lines.iter().rposition(|line| option(line).is_some_and(|(number, ..)| number == 1))?;
        let (above, below) = lines.split_at(first);
        if below.iter().any(|line| is_rule(line, '─')) {
            return None;
        }
        let (mut options, mut focus) = (Vec::<String>::new(), None);
        let label_column = below[0].chars().take_while(|c| *c != '.').count() + 2;
        for line in below {
            let count = options.len();
            match (option(line), options.last_mut()) {
                // A screen caught half drawn.
                (Some((number, ..)), _) if number != count + 1 => return None,
                (Some((_, focused, label)), _) => {
                    focus = focus.or(focused.then_some(count));
                    options.push(label.to_owned());
                }
                (None, Some(label)) if indent(line) >= label_column => *label += &format!(" {}", line.trim()),
                _ => break,
            }
        }
        let top = above.iter().rposition(|line| line.starts_with(['─', '▔']));
        let body = above[top.map_or(0, |top| top + 1)..]
            .iter()
            .map(|line| GUTTERS.iter().find_map(|gutter| line.strip_prefix(gutter)).unwrap_or(line).trim().to_owned());
        let dialog = Self { body: body.collect(), cropped: top.is_none(), options, focus };
        // 2.1.235 draws no footer under a plan or a fetch.
        (footer.contains("esctocancel") || footer.ends_with("(esc)") || dialog.is_plan()).then_some(dialog)
    }

    pub fn has_focus(&self) -> bool {
        self.focus.is_some()
    }

    /// Whether a digit would choose an option, and not go into some text field. Outside a plan,
    /// a longer label may be one: a comment, or the rule after "don't ask again for:".
    pub fn is_ready(&self) -> bool {
        let label = self.focus.map_or("", |focus| &self.options[focus]);
        [ALLOW_ONCE, "No"].contains(&label) || (self.is_plan() && label.starts_with("Yes"))
    }

    /// The key that allows this one request and nothing more.
    pub fn approve_key(&self) -> Option<String> {
        let labelled = |label: &str| self.options.iter().position(|option| squashed(option) == squashed(label));
        let index = if self.is_plan() { ACCEPT_PLAN.into_iter().find_map(labelled) } else { None };
        // Older clients offer a bare Yes for leaving plan mode with no plan, and it keeps manual approval.
        let bare = !self.is_plan() || self.options == ["Yes", "No"];
        Some((index.or_else(|| labelled(ALLOW_ONCE).filter(|_| bare))? + 1).to_string())
    }

    /// Whether the two show one request, wherever the focus is.
    pub fn asks_the_same(&self, other: &Self) -> bool {
        self.body == other.body
    }

    /// The positions of the calls that this dialog is for. Several are the same call, asked again.
    /// If it could be for different calls, there are none.
    pub fn which(&self, calls: &[&Call]) -> Vec<usize> {
        let likeness: Vec<_> = calls.iter().map(|call| self.likeness(call)).collect();
        let exact: Vec<_> = (0..calls.len()).filter(|at| likeness[*at] == Some(Likeness::Exact)).collect();
        // A loose likeness rules no other call out: the dialog may be for one that cts misreads.
        let is_loose = exact.is_empty() && likeness.contains(&Some(Likeness::Loose));
        let found = if is_loose { (0..calls.len()).collect() } else { exact };
        if found.iter().all(|at| calls[*at] == calls[found[0]]) { found } else { Vec::new() }
    }

    fn is_plan(&self) -> bool {
        let title = self.body.first().filter(|_| !self.cropped);
        title.is_some_and(|title| PLAN_TITLES.contains(&title.as_str()))
            || squashed(&self.body.concat()).ends_with(&squashed(PLAN_QUESTION))
    }

    fn likeness(&self, call: &Call) -> Option<Likeness> {
        if self.is_plan() || call::reason(call) != Reason::Permission {
            return (self.is_plan() && call::reason(call) == Reason::Plan).then_some(Likeness::Exact);
        }
        let (input, shown) = (Object::parse(&call.input).ok()?, comparable(&self.body.concat()));
        let main = call::main_text(&input).map(|text| comparable(&text));
        let file = main.as_deref().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        let question = &shown[shown.rfind("Doyouwantto").unwrap_or(shown.len())..];
        let exact = match call.tool.as_str() {
            "Bash" => return self.shows_command(&main?).then_some(Likeness::Exact),
            "Edit" | "MultiEdit" => {
                return (question == format!("Doyouwanttomakethiseditto{file}?")).then_some(Likeness::Exact);
            }
            "Write" => {
                let asks = |verb| question == format!("Doyouwantto{verb}{file}?");
                return (asks("create") || asks("overwrite")).then_some(Likeness::Exact);
            }
            tool if tool.starts_with("mcp__") || tool == "WebFetch" => self.lists(&input) && self.names(tool),
            tool => main.as_ref().is_some_and(|main| shown.contains(&format!("{tool}({main})"))),
        };
        let loose = match &main {
            _ if self.body.first().is_some_and(|title| title.starts_with("Bash command")) => false,
            _ if call.tool.starts_with("mcp__") => self.names(&call.tool),
            Some(_) if input.raw("file_path").or(input.raw("notebook_path")).is_some() => shown.contains(file),
            Some(main) => shown.contains(&main[..main.floor_char_boundary(30)]),
            None => self.names(&call.tool),
        };
        exact.then_some(Likeness::Exact).or(loose.then_some(Likeness::Loose))
    }

    /// Whether the dialog mentions a tool, which it spells in its own way: `mock — Ask`, `Fetch`.
    fn names(&self, tool: &str) -> bool {
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let name = tool.strip_prefix("mcp__").or(tool.strip_prefix("Web")).unwrap_or(tool);
        letters(&[self.body.concat(), self.options.concat()].concat()).contains(&letters(name))
    }

    /// Whether what stands between the fences is this input, as `name: value`, and nothing else.
    fn lists(&self, input: &Object) -> bool {
        let [open, .., close] = self.fences()[..] else { return false };
        let mut rest = comparable(&self.body[open + 1..close].concat());
        let mut unlisted: Vec<_> = input.keys().collect();
        while !unlisted.is_empty() {
            let next = unlisted.iter().enumerate().find_map(|(at, key)| {
                let mut spellings = input.raw(key).map(str::to_owned).into_iter().chain(input.text(key));
                Some((at, spellings.find_map(|value| rest.strip_prefix(&comparable(&format!("{key}:{value}"))))?))
            });
            let Some((at, after)) = next else { return false };
            rest = after.to_owned();
            unlisted.remove(at);
        }
        rest.is_empty()
    }

    fn fences(&self) -> Vec<usize> {
        (0..self.body.len()).filter(|at| is_rule(&self.body[*at], '╌')).collect()
    }

    fn shows_command(&self, command: &str) -> bool {
        let text = |from: usize, to: usize| comparable(&self.body[from..to].concat());
        match self.fences()[..] {
            [open, .., close] => text(open + 1, close) == command,
            // A long command shows only its end.
            [close] => self.cropped && close > 0 && command.ends_with(&text(0, close)),
            // 2.1.235 draws no fences: the command is the lines that follow the title.
            [] => (2..self.body.len()).any(|end| {
                if self.cropped {
                    end + 4 >= self.body.len() && command.ends_with(&text(0, end))
                } else {
                    text(1, end) == command
                }
            }),
        }
    }
}

/// Text however it was wrapped, with the client's spelling of hidden characters, `<U+200B>`, undone.
fn comparable(text: &str) -> String {
    // The selector that makes a symbol an emoji does not always survive drawing.
    let text = squashed(text).replace('\u{fe0f}', "");
    let mut pieces = text.split("<U+");
    let head = pieces.next().unwrap_or_default().to_owned();
    let decoded = pieces.map(|piece| {
        let (digits, rest) = piece.split_once('>').unwrap_or_default();
        let hidden = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
        hidden.map_or_else(|| format!("<U+{piece}"), |c| format!("{c}{rest}"))
    });
    squashed(&decoded.fold(head, |all, piece| all + &piece))
}

/// The number, focus and label of a line such as ` ❯ 1. Yes`. Deeper lines continue a label.
fn option(line: &str) -> Option<(usize, bool, &str)> {
    let (lead, label) = line.split_once(". ")?;
    let number = lead.trim_start_matches([' ', '❯']).parse().ok()?;
    (lead.starts_with(' ') && lead.chars().count() <= 6).then(|| (number, lead.contains('❯'), label))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_rule(line: &str, stroke: char) -> bool {
    line.chars().count() >= 10 && line.chars().all(|c| c == stroke)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn screen(name: &str) -> String {
        std::fs::read_to_string(format!("{}/tests/screens/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
    }

    fn call(tool: &str, input: serde_json::Value) -> Call {
        Call { tool: tool.into(), input: input.to_string() }
    }

    fn bash(command: &str) -> Call {
        call("Bash", json!({"command": command}))
    }

    #[test]
    fn the_approving_key_never_widens_permissions() {
        let keys = [
            ("bash-short.100x40", "1"),
            ("bash-short.old", "1"),
            ("write.100x40", "1"),
            ("webfetch.old", "1"),
            ("plan-written.old", "2"),
            ("plan-unwritten.old", "1"),
            ("plan-written.100x40", "2"),
            ("plan-long.45x20", "2"),
            ("plan-clear-context-no-auto.100x40", "3"),
            ("plan-unwritten.45x20", "1"),
        ];
        for (name, key) in keys {
            assert_eq!(Dialog::read(&screen(name)).unwrap().approve_key().as_deref(), Some(key), "{name}");
        }
    }

    #[test]
    fn each_dialog_is_for_its_own_call_alone() {
        let long: Vec<_> = (0..200).map(|n| format!("./ask line{n}")).collect();
        let cases = [
            ("bash-short.100x40", bash("./ask a")),
            ("bash-200.100x40", bash(&long.join("\n"))),
            ("bash-heredoc.100x40", bash("cat > out.txt <<'EOF'\nDo you want to proceed?\n❯ 1. Yes\n  2. No\nEOF")),
            ("write.100x40", call("Write", json!({"file_path": "/p/new.txt"}))),
            ("edit-long.45x20", call("Edit", json!({"file_path": "/p/big.txt"}))),
            ("parallel-read-1.100x40", call("Read", json!({"file_path": "/home/user/b"}))),
            ("mcp.100x40", call("mcp__mock__ask", json!({"what": "a thing", "n": 3}))),
            ("webfetch.45x20", call("WebFetch", json!({"url": "http://127.0.0.1:37929/page", "prompt": "Summarise"}))),
            ("plan-written.100x40", call("ExitPlanMode", json!({}))),
        ];
        let decoys = [bash("./ask"), bash("./ask a; rm x"), call("Write", json!({"file_path": "/p/big.txt"}))];
        let calls: Vec<_> = cases.iter().map(|(_, call)| call).chain(&decoys).collect();
        for (index, (name, _)) in cases.iter().enumerate() {
            assert_eq!(Dialog::read(&screen(name)).unwrap().which(&calls), [index], "{name}");
        }
        assert_eq!(Dialog::read(&screen("bash-short.old")).unwrap().which(&calls), [0]);
        let tall: Vec<_> = (0..45).map(|n| format!("./ask a 0 line{n}")).collect();
        assert_eq!(Dialog::read(&screen("bash-tall.old")).unwrap().which(&[&bash(&tall.join("\n"))]), [0]);
    }

    #[test]
    fn a_dialog_that_fits_two_calls_is_for_neither() {
        let edits = ["/a/big.txt", "/b/big.txt"].map(|path| call("Edit", json!({"file_path": path})));
        assert!(Dialog::read(&screen("edit-long.45x20")).unwrap().which(&[&edits[0], &edits[1]]).is_empty());
    }

    #[test]
    fn calls_of_one_tool_are_told_apart_by_all_their_input() {
        let ask = |tool, what| call(tool, json!({"what": what, "n": 3}));
        let calls = [ask("mcp__mock__ask", "a"), ask("mcp__mock__ask", "a thing"), ask("mcp__other__ask", "a thing")];
        assert_eq!(Dialog::read(&screen("mcp.100x40")).unwrap().which(&calls.each_ref()), [1]);
    }

    #[test]
    fn a_command_that_cts_misreads_is_not_taken_for_another_call() {
        let (read, misread) = (call("Read", json!({"file_path": "/p/a"})), bash("drawn otherwise"));
        for name in ["bash-short.100x40", "bash-200.100x40"] {
            assert!(Dialog::read(&screen(name)).unwrap().which(&[&read, &misread]).is_empty(), "{name}");
        }
    }

    #[test]
    fn hidden_characters_match_their_spelling() {
        let dialog = Dialog::read(&screen("bash-short.100x40").replace(" ./ask a\n", " ./ask <U+200B>a\n")).unwrap();
        assert_eq!(dialog.which(&[&bash("./ask a"), &bash("./ask \u{200b}a")]), [1]);
    }

    #[test]
    fn a_rule_that_is_being_edited_would_take_the_digit() {
        let moved = screen("bash-short.100x40").replace(" ❯ 1.", "   1.").replace("   2.", " ❯ 2.");
        assert!(!Dialog::read(&moved).unwrap().is_ready());
    }

    #[test]
    fn an_echo_of_a_dialog_and_a_dialog_under_a_draft_cannot_be_answered() {
        for name in ["bash-heredoc-early.100x40", "bash-with-draft.100x40"] {
            assert!(!Dialog::read(&screen(name)).is_some_and(|dialog| dialog.is_ready()), "{name}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_screen_with_lines_missing_never_yields_a_wider_key(
            name in "(plan-written|plan-clear-context-no-auto|bash-short)[.]100x40",
            missing in prop::collection::vec(0..45usize, 0..6),
        ) {
            let whole = screen(&name);
            let kept: Vec<_> = whole.lines().enumerate().filter(|(at, _)| !missing.contains(at)).map(|(_, line)| line).collect();
            if let Some(key) = Dialog::read(&kept.join("\n")).and_then(|dialog| dialog.approve_key()) {
                prop_assert_eq!(Some(key), Dialog::read(&whole).unwrap().approve_key());
            }
        }
    }
}
