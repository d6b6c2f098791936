//! Things done to sessions and clients, alike from the picker and the command line.

pub mod answer;
mod client;
pub mod jump;
pub mod keyboard;
pub mod manage;
pub mod restore;
pub mod resume;
pub mod send;
mod window;

pub use client::Client;
