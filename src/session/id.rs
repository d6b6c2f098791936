//! Identities, parsed once at the border.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A session's id. It is safe as a file name and as an argument.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SessionId(String);

impl SessionId {
    /// Stands in for a client that has not got as far as having an id.
    pub fn provisional(pid: i32) -> Self {
        Self(format!("pid-{pid}"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        self.0.get(..8).filter(|_| self.0.len() > 12).unwrap_or(&self.0)
    }
}

impl TryFrom<String> for SessionId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let plain = text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
        if plain && (1..=128).contains(&text.len()) && !text.starts_with('-') {
            Ok(Self(text))
        } else {
            Err("the session id is not a plain name")
        }
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The items whose id is `text` or, failing that, begins with it.
pub fn find_by_id<'a, T>(
    items: impl Iterator<Item = &'a T>,
    id_of: impl Fn(&T) -> &SessionId,
    text: &str,
) -> Vec<&'a T> {
    let text = text.trim();
    let begins = |item: &&T| id_of(item).0.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text));
    let (whole, longer): (Vec<_>, Vec<_>) =
        items.filter(|item| !text.is_empty() && begins(item)).partition(|item| id_of(item).0.len() == text.len());
    if whole.is_empty() { longer } else { whole }
}

/// A tmux pane id such as `%7`. It means something on one server only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PaneId(u32);

impl FromStr for PaneId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_prefix('%').and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or("not a pane id")
    }
}

impl fmt::Display for PaneId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// One run of a tmux server. A restart keeps the socket and reuses pane ids, but changes the pid.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Server {
    pub socket: PathBuf,
    pub pid: i32,
}

impl Server {
    /// Parses the value of `$TMUX`: socket, pid and session number.
    pub fn parse(value: &str) -> Option<Self> {
        let mut fields = value.rsplitn(3, ',').skip(1);
        let pid = fields.next()?.parse().ok()?;
        Some(Self { socket: fields.next()?.into(), pid })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pane {
    pub server: Server,
    pub id: PaneId,
}

impl Pane {
    /// The pane that an environment names.
    pub fn named_by(var: impl Fn(&str) -> Option<String>) -> Option<Self> {
        Some(Self { server: Server::parse(&var("TMUX")?)?, id: var("TMUX_PANE")?.parse().ok()? })
    }
}

/// One process. The start time tells it from a later holder of its pid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Process {
    pub pid: i32,
    pub start: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_socket_path_may_hold_commas() {
        let server = Server::parse("/tmp/a,b/default,41,0").unwrap();
        assert_eq!((server.socket.to_str(), server.pid), (Some("/tmp/a,b/default"), 41));
    }

    #[test]
    fn a_path_or_a_flag_is_no_session_id() {
        for text in ["", "../x", "a/b", ".", "--help", "a b"] {
            assert!(SessionId::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
