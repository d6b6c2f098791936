//! The real binary against real tmux servers and clients. One file a feature.

mod support;

mod picker;
