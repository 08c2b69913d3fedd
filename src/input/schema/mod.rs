//! Checks a tree against the schema that schemars derives from our types.
//!
//! Besides the standard keywords, those types use these:
//!
//! | Keyword | Meaning |
//! |---|---|
//! | `x-opaque` | Keys of this mapping that are known and left alone, each with its description. Those that share one are joined by a bar. |
//! | `x-lone-items` | Tells editors that a single value may stand for each list here. |
//! | `x-required` | A key that must be given, with the remedy if it is not; `true` leaves the remedy to the keys within it. |
//! | `x-format` | Text that one of the types in `format` must parse. |
//! | `x-patch` | A merge patch, whose keys and values are not checked against a schema. |
//! | `x-sparse` | A mapping that is seldom given, in a long list. It is read as a `Field`, so the keys within it cost nothing when it is absent. |
//! | `x-gate` | A key that releases without this feature do not know. |
//! | `x-installer-only` | A key that decides no output of ours, with the code that errors in its value take. |
//! | `writeOnly` | A secret. |

mod field;
mod format;
mod keys;
mod pasted;
mod patch;
mod publish;
mod scalar;
mod shape;
#[rustfmt::skip]
pub(super) mod shapes;
mod stray_key;
#[cfg(test)]
mod tests;
mod walk;

pub use field::{Block, Field, List, Presence};
pub use format::Written;
pub use publish::{json_schema, partial_json_schema};
pub use shape::{Key, PLAIN, Shape, naming_key_of};
pub use walk::{Author, Dialect, read};
