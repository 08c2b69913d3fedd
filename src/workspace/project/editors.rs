//! What gives an editor completion in a new project, with no set-up and no network: a copy of each
//! schema, and in each file the comment by which yaml-language-server finds it.

use crate::import::NewFile;
use crate::input::{config, project};
use crate::workspace::SchemaName;

/// The kind of one of a new project's files, and the path of its schema from the project's folder.
/// The schemas' folder is hidden, so that no search for clusters or manifests enters it.
fn schema_of(file_name: &str) -> (SchemaName, &'static str) {
    match file_name {
        config::FILE_NAME => (SchemaName::InstallConfig, ".schemas/install-config.json"),
        project::FILE_NAME => (SchemaName::Project, ".schemas/project.json"),
        _ => (SchemaName::MachinePool, ".schemas/machine-pool.json"),
    }
}

/// The schemas that `files` name.
pub fn schemas(files: &[NewFile]) -> Vec<NewFile> {
    let schemas = files.iter().map(|(name, _)| schema_of(name));
    schemas.map(|(schema, path)| (path, schema.json_schema())).collect()
}

/// Starts each document with the comment, since the language server reads it for one document only.
pub fn with_schema_lines(files: impl IntoIterator<Item = NewFile>) -> Vec<NewFile> {
    let with_lines = |(name, text): NewFile| {
        let comment = format!("# yaml-language-server: $schema={}\n", schema_of(name).1);
        let starts_with_marker = text.lines().find(|line| !line.starts_with('#')) == Some("---");
        let mut marked = if starts_with_marker { String::new() } else { comment.clone() };
        for line in text.split_inclusive('\n') {
            marked += line;
            if line == "---\n" {
                marked += &comment;
            }
        }
        (name, marked)
    };
    files.into_iter().map(with_lines).collect()
}
