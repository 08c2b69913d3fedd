//! A file on a datastore, as vSphere spells it.

use std::fmt;
use std::str::FromStr;

use super::ParseError;

/// A file on a datastore. Parse one from text such as `[ssd-1] images/agent.x86_64.iso`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DatastorePath {
    pub(crate) datastore: String,
    /// The path from the datastore's root.
    pub(crate) path: String,
}

impl FromStr for DatastorePath {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let parts = text.trim().strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let (datastore, path) = parts.unwrap_or_default();
        let path = path.trim_start_matches([' ', '/']);
        if datastore.trim().is_empty() || path.is_empty() || text.contains(char::is_control) {
            let remedy = "write the datastore's name in brackets and then the path, as in '[ssd-1] images/agent.x86_64.iso'";
            return Err(ParseError(remedy.to_owned()));
        }
        Ok(Self { datastore: datastore.to_owned(), path: path.to_owned() })
    }
}

impl fmt::Display for DatastorePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.datastore, self.path)
    }
}
