//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

use super::{Exit, Outcome};
use crate::diagnostic::{Diagnostic, human, words};
use crate::store;
use crate::store::StoreError;
use crate::workspace::{NewProject, name_of};

pub fn print(text: impl AsRef<[u8]>) -> Outcome {
    printed(io::stdout().write_all(text.as_ref()))
}

/// Ends a write to standard output. A closed pipe is no error: the reader has seen enough.
pub fn printed(written: io::Result<()>) -> Outcome {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            fail(format!("cannot write to standard output: {error}"), "send it somewhere else");
            Err(Exit::OUTPUT_FAILED)
        }
        _ => Ok(Exit::DONE),
    }
}

pub fn print_json(value: &impl Serialize) -> Outcome {
    print(words::json(value))
}

/// Prints a line on standard error. If that fails, there is nowhere left to say so.
pub fn note(text: impl Display) {
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn findings(diagnostics: &[Diagnostic]) {
    let colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    for diagnostic in diagnostics {
        note(format_args!("{}\n", human::draw(diagnostic, colour)));
    }
}

fn fail(message: impl Display, help: &str) {
    note(format_args!("error: {message}\n  = help: {help}"));
}

pub fn usage(message: impl Display, help: &str) -> Exit {
    fail(words::printable(&message.to_string()), &words::printable(help));
    Exit::USAGE
}

pub fn unreadable(message: impl Display, help: &str) -> Exit {
    usage(message, help);
    Exit::INVALID
}

pub fn store_error(error: &StoreError) -> Exit {
    fail(error, error.help());
    Exit::OUTPUT_FAILED
}

/// Writes files that are the user's from now on, and says so.
pub fn create(path: &Path, project: &NewProject) -> Outcome {
    store::create(path, &project.files, &project.schemas).map_err(|error| store_error(&error))?;
    let names = words::list(project.files.iter().map(|(name, _)| name), "and");
    let notes: String =
        project.notes.iter().map(|note| format!("{}\n", words::printable(note))).collect();
    print(format!("Wrote {names} to {}.\n{notes}", folder(path)))
}

/// The words by which a sentence names a folder.
pub fn folder(path: &Path) -> String {
    match name_of(path).as_str() {
        "." => "this folder".to_owned(),
        name => words::printable(name).into_owned(),
    }
}
