//! The real binary against real tmux servers and clients. One file a feature.

mod support;

mod answer;
mod bad_input;
mod docs;
mod doctor;
mod gate;
mod hard_use;
mod history;
mod install;
mod installer;
mod list;
mod moving;
mod notify;
mod offer;
mod options;
mod picker;
mod plugins;
mod queue;
mod restore;
mod search;
mod seen;
mod shell;
mod sidebar;
mod state;
mod status;
