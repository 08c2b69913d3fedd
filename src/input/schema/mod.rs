//! Holds a tree to the schema that schemars derives from our types, so each key is listed once.
//!
//! Besides the standard keywords, those types use these:
//!
//! | Keyword | Meaning |
//! |---|---|
//! | `x-opaque` | Keys of this mapping that are known and left alone. |
//! | `x-required` | Keys that it must have. Rules, not the walk, report one that is missing. |
//! | `x-format` | Text that one of the types in `value` must parse. |
//! | `x-gate` | A key that releases without this feature do not know. |
//! | `writeOnly` | A secret. |

mod field;
mod keys;
mod pasted;
#[cfg(feature = "cli")]
mod publish;
mod scalar;
mod secrets;
mod shape;
mod stray_key;
mod walk;

pub use field::{Block, Field, List, Presence};
#[cfg(feature = "cli")]
pub use publish::json_schema;
pub use shape::Shape;
pub use walk::{Dialect, read};
