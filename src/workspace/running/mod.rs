//! What is made of a running cluster's saved output.

mod agent_import;
pub(super) mod commands;
pub(super) mod drift;
pub(super) mod import;
pub(super) mod saved;
