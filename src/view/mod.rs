//! Rows as text: pure functions from a roster and a width to styled lines.

mod card;
pub mod chat;
mod columns;
mod cursor;
mod hints;
pub mod json;
pub mod print;
pub mod request;
mod row;
pub mod screen;
mod theme;
mod words;

pub use card::card;
pub use columns::Columns;
pub use cursor::Cursor;
pub use hints::hints;
pub use row::{Cells, Field};
pub use theme::{Theme, moving_mark};
pub use words::{
    age, counts, folder, home_relative, location, news, progress, provenance, seat, state_word, status, whereabouts,
};
