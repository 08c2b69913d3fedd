//! Makes or corrects the user's own files.

pub(super) mod editors;
pub(super) mod fixes;
pub(super) mod init;
pub(super) mod scaffold;
