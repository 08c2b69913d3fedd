//! The overview for a pull request or a wiki.

use super::{Overview, mermaid};
use crate::diagnostic::markdown;

pub fn draw(overview: &Overview) -> String {
    let [machines, zones] = overview.tables().map(|rows| markdown::table(&rows));
    let (title, picture) = (markdown::text(&overview.title()), mermaid::draw(overview));
    format!("**{title}**\n\n```mermaid\n{picture}```\n\n{zones}\n{machines}")
}
