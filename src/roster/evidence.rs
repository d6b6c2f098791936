//! All that is known of one session, before any of it is weighed.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::Place;
use crate::session::{Activity, Label, Mode, Origin, Pane, Record, Request, SessionId, Stage, Status, Tail};

#[derive(Clone, Debug)]
pub struct Evidence {
    pub origin: Origin,
    pub life: Life,
    pub record: Option<Arc<Record>>,
    pub status: Option<Arc<Status>>,
    pub tail: Option<Arc<Tail>>,
    /// The question on the screen of a client that has not started its session yet.
    pub startup_dialog: Option<String>,
    /// The requests that a live gate holds.
    pub held: Vec<Request>,
    /// The open requests that the dialog on its screen is for, if that had to be looked up.
    pub on_screen: Vec<Request>,
    /// The id that its conversation had before it moved to the background.
    pub former_id: Option<SessionId>,
    /// Whether another session started this one.
    pub nested: bool,
    /// The pane that shows the session, unlike the origin's, which is only claimed.
    pub pane: Option<Pane>,
    /// Whether that pane shows only a list of background jobs with this one in it.
    pub listed_only: bool,
    pub place: Option<Place>,
    pub branch: Option<String>,
    pub label: Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Alive,
    Stopped,
    Dead,
    /// The pid belongs to a container or another machine, and means nothing here.
    Foreign,
}

impl Evidence {
    pub fn new(origin: Origin, life: Life) -> Self {
        Self {
            pane: origin.pane.clone().filter(|_| origin.rooted || life == Life::Foreign),
            origin,
            life,
            record: None,
            status: None,
            tail: None,
            startup_dialog: None,
            held: Vec::new(),
            on_screen: Vec::new(),
            former_id: None,
            nested: false,
            listed_only: false,
            place: None,
            branch: None,
            label: Label::default(),
        }
    }

    /// Whether the process holds a conversation of its own.
    pub(super) fn has_conversation(&self) -> bool {
        match &self.status {
            Some(status) => !status.spare && status.parked_for.is_none(),
            // To hooks, a spare looks like a background job that was never given anything to do.
            None => self.origin.mode != Mode::Background || self.record.as_ref().is_some_and(|r| r.turn.is_some()),
        }
    }

    pub fn title(&self) -> Option<&str> {
        let Evidence { status, record, tail, .. } = self;
        let current = status.as_ref().and_then(|status| status.title.as_deref());
        current.or_else(|| tail.as_ref()?.title.as_deref()).or_else(|| record.as_ref()?.facts.title.as_deref())
    }

    pub fn prompt(&self) -> Option<&str> {
        let Evidence { record, tail, .. } = self;
        record.as_ref().and_then(|record| record.prompt.as_deref()).or_else(|| tail.as_ref()?.prompt.as_deref())
    }

    /// When a hook last fired.
    pub fn heard(&self) -> Option<Timestamp> {
        self.record.as_ref()?.heard
    }

    /// Whether the transcript could change the state, and not only add to the row.
    pub fn needs_tail(&self) -> bool {
        let hooked = self.record.as_ref().filter(|record| record.heard.is_some());
        let Some((status, record)) = self.status.as_ref().zip(hooked) else { return true };
        match status.activity {
            Activity::Starting => true,
            Activity::Busy => false,
            Activity::Blocked(_) => record.requests.is_empty(),
            // With no Interrupt hook, only the transcript knows that a later, queued turn was cut short.
            Activity::AtRest { .. } => record.turn.as_ref().is_none_or(|turn| match turn.stage {
                Stage::Done { .. } => record.seen != Some(turn.at),
                Stage::Failed { .. } => true,
                Stage::Working | Stage::Interrupted => false,
            }),
        }
    }

    /// The session's own directory.
    pub fn cwd(&self) -> &str {
        self.status.as_ref().map_or(&self.origin.cwd, |status| &status.cwd)
    }

    /// The transcript, if a hook has said where it is.
    pub fn transcript(&self) -> Option<PathBuf> {
        self.record.as_ref()?.facts.transcript.clone()
    }
}
