//! Things done to sessions and clients, alike from the picker and the command line.

mod client;
pub mod jump;
mod window;

pub use client::Client;
