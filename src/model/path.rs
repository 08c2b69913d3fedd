//! Paths in vCenter's inventory.

use std::fmt;

use relative_path::RelativePath;
use serde::Serialize;

use super::Parse;
use crate::diagnostic::{Code, Problem};

/// Every compute cluster has a resource pool of this name, which holds its others.
pub const ROOT_POOL: &str = "Resources";

/// An absolute path, cleaned as Go's `path.Clean` does. Nothing in it is escaped or unescaped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct InventoryPath(String);

impl InventoryPath {
    /// Text without a leading `/` is taken from the root.
    pub fn new(text: &str) -> Self {
        let relative = RelativePath::new(text).normalize();
        // Nothing is above the root.
        let below_root = relative.as_str().trim_start_matches("../");
        Self(["/", if below_root == ".." { "" } else { below_root }].concat())
    }

    /// Does what Go's `path.Clean` does, for text that need not be absolute.
    pub fn clean(text: &str) -> String {
        if text.starts_with('/') {
            return Self::new(text).0;
        }
        let relative = RelativePath::new(text).normalize().into_string();
        if relative.is_empty() { ".".to_owned() } else { relative }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn join(&self, relative: &str) -> Self {
        Self::new(&format!("{}/{relative}", self.0))
    }

    /// Returns the rest of this path below `ancestor`. `prod-2` is not below `prod`.
    pub fn below(&self, ancestor: &Self) -> Option<&str> {
        self.0.strip_prefix(ancestor.0.trim_end_matches('/'))?.strip_prefix('/')
    }

    pub fn is_below(&self, ancestor: &Self) -> bool {
        self.below(ancestor).is_some()
    }

    /// Tells whether the last segments are those of `relative`.
    pub fn ends_with(&self, relative: &str) -> bool {
        self.0.ends_with(Self::new(relative).as_str())
    }

    /// Returns the last segment.
    pub fn name(&self) -> &str {
        last_segment(&self.0)
    }

    pub fn parent(&self) -> Self {
        self.join("..")
    }

    /// Returns the paths above this one, the nearest first, without the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        let ends = self.0.rmatch_indices('/').map(|(at, _)| at).filter(|at| *at > 0);
        ends.filter_map(|end| Some(Self(self.0.get(..end)?.to_owned())))
    }
}

/// Returns what follows the last slash, or all of a bare name.
pub fn last_segment(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Splits a resource pool's path into what is above its cluster's root pool, and what is below it.
pub fn split_at_root_pool(path: &str) -> Option<(&str, &str)> {
    path.match_indices(ROOT_POOL).find_map(|(at, _)| {
        let (above, below) = (path.get(..at)?, path.get(at + ROOT_POOL.len()..)?);
        let is_a_segment = (above.is_empty() || above.ends_with('/'))
            && (below.is_empty() || below.starts_with('/'));
        is_a_segment.then(|| (above.trim_end_matches('/'), below.trim_start_matches('/')))
    })
}

/// A path that the installer copies as it was typed, and that other tools want cleaned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedPath {
    pub typed: String,
    pub path: InventoryPath,
}

impl TypedPath {
    pub fn new(typed: &str) -> Self {
        Self { typed: typed.to_owned(), path: InventoryPath::new(typed) }
    }
}

impl From<InventoryPath> for TypedPath {
    fn from(path: InventoryPath) -> Self {
        Self { typed: path.to_string(), path }
    }
}

impl Parse for InventoryPath {
    fn parse(text: &str) -> Result<Self, Problem> {
        if text.starts_with('/') {
            return Ok(Self::new(text));
        }
        Err(Problem::new(
            Code::InvalidPath,
            format!("`{text}` is not a full inventory path"),
            "start it with `/` and the datacenter, as `govc find /` prints it",
        ))
    }
}

impl fmt::Display for InventoryPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_segment_is_the_root_pool() {
        let cases = [
            ("/dc/host/c/Resources", Some(("/dc/host/c", ""))),
            (
                "/dc/host/Resources-2//Resources/a/Resources",
                Some(("/dc/host/Resources-2", "a/Resources")),
            ),
            ("Resources/HumanResources", Some(("", "HumanResources"))),
            ("HumanResources", None),
        ];
        for (path, parts) in cases {
            assert_eq!(split_at_root_pool(path), parts);
        }
    }

    #[test]
    fn cleaning_follows_go() {
        let cases = [
            ("/a//b/", "/a/b"),
            ("/a/./b/../c", "/a/c"),
            ("/../a", "/a"),
            ("/a/../../..", "/"),
            ("//..a/b\\c", "/..a/b\\c"),
            ("../a/..", ".."),
            ("a/../../../b", "../../b"),
            ("", "."),
            ("a/..", "."),
            ("rhcos/", "rhcos"),
            ("/a%2fb", "/a%2fb"),
        ];
        for (text, cleaned) in cases {
            assert_eq!(InventoryPath::clean(text), cleaned);
        }
    }
}
