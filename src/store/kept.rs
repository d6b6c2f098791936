//! What is kept about conversations: labels and snapshots for good, the rest until it is spent.

use std::collections::HashMap;

use eyre::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Shelved, Store};
use crate::session::{Label, Pane, Process, Seat, SessionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LabelKind {
    Name,
    Note,
}

impl LabelKind {
    pub fn max_chars(self) -> usize {
        match self {
            Self::Name => 200,
            Self::Note => 10_000,
        }
    }

    pub fn of(self, label: &Label) -> Option<&str> {
        match self {
            Self::Name => label.name.as_deref(),
            Self::Note => label.note.as_deref(),
        }
    }
}

/// A name and a note are separate files, so writing one never risks the other.
#[derive(Serialize, Deserialize)]
struct Written {
    id: SessionId,
    kind: LabelKind,
    text: String,
}

impl Shelved for Written {
    const SHELF: &str = "labels";
    const PRECIOUS: bool = true;
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub name: String,
    pub saved: Timestamp,
    pub seats: Vec<Seat>,
}

impl Shelved for Snapshot {
    const SHELF: &str = "snapshots";
    const PRECIOUS: bool = true;
}

/// A session that went down with its tmux server, and when cts found that out.
#[derive(Serialize, Deserialize)]
pub struct Lost {
    pub seat: Seat,
    pub found: Timestamp,
}

impl Shelved for Lost {
    const SHELF: &str = "lost";
}

/// A conversation that is being resumed, and is not listed yet.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub id: SessionId,
    pub pane: Pane,
    pub process: Process,
}

impl Shelved for Launch {
    const SHELF: &str = "launches";
}

fn label_name(id: &SessionId, kind: LabelKind) -> String {
    format!("{id} {}", if kind == LabelKind::Name { "name" } else { "note" })
}

impl Store {
    /// All in the state directory but what the user has written.
    pub fn disposable(&self) -> Vec<std::path::PathBuf> {
        let entries = std::fs::read_dir(&self.root).into_iter().flatten().flatten().map(|entry| entry.path());
        entries
            .filter(|path| {
                ![Written::SHELF, Snapshot::SHELF, super::replies::SHELF].iter().any(|shelf| path.ends_with(shelf))
            })
            .collect()
    }

    /// Blank text removes the name or note.
    pub fn set_label(&self, id: &SessionId, kind: LabelKind, text: &str) -> Result<()> {
        let (name, text, most) = (label_name(id, kind), text.trim(), kind.max_chars());
        if text.chars().count() > most {
            refuse!("the text is over the limit of {most} characters", "文が上限の {most} 文字を超えています");
        }
        if text.is_empty() {
            self.discard::<Written>(&name)?;
        } else {
            self.put(&name, &Written { id: id.clone(), kind, text: text.to_owned() })?;
        }
        self.nudge();
        Ok(())
    }

    /// Gives a session that has taken a conversation over its name and note, unless it has its own.
    pub fn pass_label(&self, from: &SessionId, heir: &SessionId) -> Result<()> {
        let label = self.labeller();
        let from = Some(label(from)).filter(|_| label(heir) == Label::default()).unwrap_or_default();
        let each = |kind: LabelKind| kind.of(&from).map_or(Ok(()), |text| self.set_label(heir, kind, text));
        [LabelKind::Name, LabelKind::Note].into_iter().try_for_each(each)
    }

    /// Looks labels up by session, opening only the files that exist.
    pub fn labeller(&self) -> impl Fn(&SessionId) -> Label {
        let present = self.names::<Written>();
        move |id| {
            let text = |kind| {
                let name = (!present.is_empty()).then(|| label_name(id, kind))?;
                present
                    .contains(&crate::text::fingerprint(&name))
                    .then(|| self.get(&name))?
                    .map(|Written { text, .. }| text)
            };
            Label { name: text(LabelKind::Name), note: text(LabelKind::Note) }
        }
    }

    pub fn labels(&self) -> HashMap<SessionId, Label> {
        let mut labels = HashMap::<_, Label>::new();
        for Written { id, kind, text } in self.all() {
            let label = labels.entry(id).or_default();
            *if kind == LabelKind::Name { &mut label.name } else { &mut label.note } = Some(text);
        }
        labels
    }
}
