//! YAML as the installer's Go library reads and writes it.

mod emit;
mod order;
mod plain;
#[cfg(test)]
mod tests;

pub use emit::{to_quoted_string, to_string};
pub use plain::Plain;
