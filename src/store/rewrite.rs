//! Replaces one of the user's own files, whole or not at all.

use std::fs;
use std::io::{self, Write};

use super::StoreError;
use crate::workspace::Rewrite;

/// Unlike a manifest it cannot be made again, so it is synced, and it keeps its owner and permissions.
pub fn rewrite(Rewrite { path, old, new, .. }: &Rewrite) -> Result<(), StoreError> {
    let replace = || {
        let metadata = fs::metadata(path)?;
        let permissions = metadata.permissions();
        if permissions.readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let mut temporary = tempfile::Builder::new()
            .prefix(".capvgen-")
            .tempfile_in(path.parent().unwrap_or(path))?;
        temporary.write_all(new)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(&temporary, Some(metadata.uid()), Some(metadata.gid()))?;
        }
        temporary.as_file().set_permissions(permissions)?;
        temporary.as_file().sync_all()?;
        if fs::read(path)? != *old {
            return Err(io::Error::other("it changed while it was being fixed"));
        }
        temporary.persist(path).map(drop).map_err(|it| it.error)
    };
    replace().map_err(StoreError::io("rewrite", path))
}
