//! Makes new files of the user's own: all of them or none, and never over another.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::StoreError;

pub fn create(folder: &Path, files: &[(&str, String)]) -> Result<(), StoreError> {
    let paths = Vec::from_iter(files.iter().map(|(name, _)| folder.join(name)));
    if let Some(path) = paths.iter().find(|it| it.symlink_metadata().is_ok()) {
        return Err(StoreError::Exists(path.clone()));
    }
    for (done, (path, (_, text))) in paths.iter().zip(files).enumerate() {
        if let Err(error) = create_one(path, text) {
            // These were ours a moment ago; if one stays, the next run names it.
            paths.iter().take(done).for_each(|it| _ = fs::remove_file(it));
            return Err(StoreError::io("write", path)(error));
        }
    }
    Ok(())
}

fn create_one(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // Made as any other file is, and not private as a temporary one would be.
    let mut file = tempfile::Builder::new()
        .prefix(".capvgen-")
        .make_in(folder, |it| fs::File::create_new(it))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path).map(drop).map_err(|it| it.error)
}
