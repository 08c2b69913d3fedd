//! Bytes to text, and text to a tree whose nodes know their position.

mod cause;
mod decode;
#[cfg(feature = "cli")]
pub mod json;
mod parse;
#[cfg(test)]
mod tests;
mod tree;

pub use decode::{decode, to_text, too_large};
pub use parse::{Document, KeyLookup, documents};
pub use tree::{Entry, Node, Style, Value};
