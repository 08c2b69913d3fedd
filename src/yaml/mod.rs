//! Bytes to a tree whose nodes know their position, and objects to YAML as Go writes it.

mod cause;
mod decode;
mod emit;
mod go_reader;
pub mod json;
pub mod limits;
mod order;
mod parse;
mod plain;
#[cfg(test)]
mod round_trip;
mod simple;
mod splice;
#[cfg(test)]
mod tests;
mod tree;

pub use decode::{decode, to_text, too_large};
pub use emit::{to_quoted_string, to_readable_string, to_string};
pub use go_reader::{check_go_can_read, go_can_read};
pub use parse::{Document, Parsed, Piece, documents, each_piece, quiet_root};
pub use plain::Plain;
pub use splice::splice;
pub use tree::{Entry, Node, Prefix, Style, Value};
