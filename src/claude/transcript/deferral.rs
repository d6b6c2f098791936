//! What a hook's `defer` left at the end of a headless run's transcripts.

use std::ops::ControlFlow;
use std::path::Path;

use jiff::Timestamp;

use super::tail::scan;
use crate::claude::call;
use crate::session::{Call, Reason, Request};

/// How a headless run ended, when some hook answered `defer`.
#[derive(Default)]
pub struct Deferral {
    /// The call that `--resume` takes up again.
    pub held: Option<(Request, Call)>,
    /// The tools of the calls that the client drops: a subagent's, and all but one of a batch.
    pub lost: Vec<String>,
}

/// `since` is when the run began, for earlier runs of the conversation have left their subagents too.
pub fn deferral(path: &Path, since: Timestamp) -> Deferral {
    let mut calls = deferred_calls(path).into_iter();
    let held =
        calls.next().map(|(call, at)| (Request { reason: Reason::Deferred, ..call::request(&call, at, None) }, call));
    let subagents = std::fs::read_dir(path.with_extension("").join("subagents")).into_iter().flatten().flatten();
    let dropped = subagents.flat_map(|file| deferred_calls(&file.path())).filter(|(_, at)| *at >= since);
    Deferral { held, lost: calls.chain(dropped).map(|(call, _)| call.tool).collect() }
}

/// The calls deferred since the model last spoke, in order.
fn deferred_calls(path: &Path) -> Vec<(Call, Timestamp)> {
    // 2.1.358 holds one call of a reply, and turns the others down with these words.
    const TURNED_DOWN: &str = "A PreToolUse hook deferred this call";
    let (mut found, mut ids, mut turned_down) = (Vec::new(), Vec::new(), Vec::new());
    scan(path, |line, _| {
        for block in &line.content.blocks {
            if block.flag("is_error") && block.text("content").is_some_and(|text| text.starts_with(TURNED_DOWN)) {
                turned_down.push(block.text("tool_use_id"));
            } else if let Some(at) = turned_down.iter().position(|id| *id == block.text("id")) {
                turned_down.remove(at);
                // After the held call, and only if that is still held.
                if !found.is_empty() {
                    found.splice(..0, call::read(block, "name", "input").zip(line.at()));
                }
            }
        }
        let attachment = line.fields.object("attachment");
        // A resumed run that is deferred again notes the same call once more.
        if attachment.is("type", "hook_deferred_tool") && !ids.contains(&attachment.text("toolUseID")) {
            ids.push(attachment.text("toolUseID"));
            found.extend(call::read(&attachment, "toolName", "toolInput").zip(line.at()));
        }
        if line.kind == "assistant" && turned_down.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    found.reverse();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_parallel_calls_one_is_held_and_the_rest_are_lost() {
        let at = r#""timestamp":"2027-01-01T00:00:00Z""#;
        let lines = [
            format!(r#"{{"type":"assistant",{at},"message":{{"content":[{{"type":"tool_use","id":"a","name":"Bash"}}]}}}}"#),
            format!(r#"{{"type":"assistant",{at},"message":{{"content":[{{"type":"tool_use","id":"b","name":"Read"}}]}}}}"#),
            format!(r#"{{"type":"attachment",{at},"attachment":{{"type":"hook_deferred_tool","toolUseID":"a","toolName":"Bash"}}}}"#),
            r#"{"type":"user","message":{"content":[{"tool_use_id":"b","is_error":true,"content":"A PreToolUse hook deferred this call"}]}}"#.into(),
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, lines.join("\n")).unwrap();
        let Deferral { held, lost } = deferral(file.path(), Timestamp::MIN);
        assert_eq!((held.unwrap().1.tool.as_str(), lost), ("Bash", vec!["Read".to_owned()]));
    }
}
