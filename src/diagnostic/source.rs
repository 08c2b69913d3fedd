//! The files of one run, and the places in them that values came from.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use serde::Deserialize;

use super::excerpt::{Excerpt, MASK};
use super::{Location, words};

/// A stretch of a file: offsets in bytes, and the line and column of its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
    pub line: u32,
    pub column: u32,
}

impl Span {
    /// The span from `start` to the end of its line.
    pub fn rest_of_line(text: &str, start: usize) -> Self {
        let start = (0..=start.min(text.len())).rfind(|at| text.is_char_boundary(*at));
        let (before, after) = text.split_at(start.unwrap_or(0));
        let one_based = |count: usize| u32::try_from(count + 1).unwrap_or(u32::MAX);
        Self {
            start: before.len(),
            end: before.len() + after.find('\n').unwrap_or(after.len()),
            line: one_based(before.matches('\n').count()),
            column: one_based(before.chars().rev().take_while(|c| *c != '\n').count()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceId(usize);

/// A field of an input, present or not. Its [`Sources`] know its file, position and path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Place(usize);

impl From<Place> for serde_json::Value {
    fn from(place: Place) -> Self {
        place.0.into()
    }
}

/// How a place hangs below its parent.
#[derive(Clone, Debug)]
pub enum Step {
    Key(Cow<'static, str>),
    Index(usize),
}

/// Where a text lies in the file that the user has.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    File,
    /// Line for line within it, further down and further right.
    Shifted {
        lines: u32,
        columns: u32,
    },
    /// Encoded in one value, so that every finding points there.
    Encoded(Span),
}

struct Source {
    name: String,
    text: Arc<str>,
    origin: Origin,
    /// Start and end of all that an excerpt may show. The rest is masked.
    shown: BTreeMap<usize, usize>,
}

struct Spot {
    source: SourceId,
    /// `None` for the file as a whole.
    span: Option<Span>,
    parent: Option<(Place, Step)>,
}

#[derive(Default)]
pub struct Sources {
    files: Vec<Source>,
    spots: Vec<Spot>,
    secrets: BTreeSet<String>,
}

impl Sources {
    pub fn add(&mut self, name: &str, text: Arc<str>, origin: Origin) -> SourceId {
        self.files.push(Source { name: name.to_owned(), text, origin, shown: BTreeMap::new() });
        SourceId(self.files.len() - 1)
    }

    /// Adds text that was found inside another source.
    pub fn embed(&mut self, outer: SourceId, text: Arc<str>, origin: Origin) -> SourceId {
        let name = self.files.get(outer.0).map(|file| file.name.clone());
        self.add(&name.unwrap_or_default(), text, origin)
    }

    pub fn text(&self, source: SourceId) -> Arc<str> {
        let file = self.files.get(source.0);
        file.map(|file| file.text.clone()).unwrap_or_default()
    }

    /// Declares a span free of secrets, and so fit for an excerpt.
    pub fn show(&mut self, source: SourceId, span: Span) {
        if let Some(file) = self.files.get_mut(source.0) {
            file.shown.insert(span.start, span.end);
        }
    }

    /// Keeps this text out of every finding, wherever else it may turn up.
    pub fn hide(&mut self, secret: &str) {
        // Masking a common word in our own sentences would garble them, and give it away.
        let is_word = secret.len() < 12 && secret.bytes().all(|c| c.is_ascii_lowercase());
        if secret.len() >= 6 && !is_word {
            self.secrets.insert(secret.to_owned());
        }
    }

    pub fn whole(&mut self, source: SourceId) -> Place {
        self.push(source, None, None)
    }

    /// A place that is not a field.
    pub fn at(&mut self, source: SourceId, span: Span) -> Place {
        self.push(source, Some(span), None)
    }

    /// A field of `parent`. One that is absent has no span, and takes its parent's.
    pub fn child(&mut self, parent: Place, step: Step, span: Option<Span>) -> Place {
        match self.spots.get(parent.0) {
            Some(spot) => self.push(spot.source, span.or(spot.span), Some((parent, step))),
            None => parent,
        }
    }

    fn push(
        &mut self,
        source: SourceId,
        span: Option<Span>,
        parent: Option<(Place, Step)>,
    ) -> Place {
        self.spots.push(Spot { source, span, parent });
        Place(self.spots.len() - 1)
    }

    /// `platform.vsphere.hosts[3].role`
    pub fn path(&self, place: Place) -> String {
        let Some((parent, step)) = self.spots.get(place.0).and_then(|it| it.parent.as_ref()) else {
            return String::new();
        };
        let mut path = self.path(*parent);
        let _ = match step {
            Step::Index(index) => write!(path, "[{index}]"),
            Step::Key(key) if path.is_empty() => write!(path, "{key}"),
            Step::Key(key) => write!(path, ".{key}"),
        };
        path
    }

    /// Sorts places into file order.
    pub fn position(&self, place: Place) -> (usize, usize) {
        let start = |spot: &Spot| spot.span.map_or(0, |span| span.start);
        self.spots.get(place.0).map_or((0, 0), |spot| (spot.source.0, start(spot)))
    }

    pub fn locate(&self, place: Place) -> Location {
        let spot = self.spots.get(place.0);
        let file = spot.and_then(|spot| self.files.get(spot.source.0));
        let mut location = Location {
            file: file.map(|file| file.name.clone()).unwrap_or_default(),
            line: 1,
            column: 1,
            path: self.safe(&self.path(place)),
            excerpt: None,
        };
        if let Some((file, span)) = file.zip(spot.and_then(|spot| spot.span)) {
            let mut excerpt = Excerpt::cut(&file.text, span, &file.shown, |it| self.safe(it));
            (location.line, location.column) = match file.origin {
                Origin::File => (span.line, span.column),
                Origin::Shifted { lines, columns } => (span.line + lines, span.column + columns),
                Origin::Encoded(outer) => {
                    excerpt.decoded_line = Some(span.line);
                    (outer.line, outer.column)
                }
            };
            location.excerpt = Some(excerpt);
        }
        location
    }

    /// The text without secrets or control characters.
    pub(super) fn safe(&self, text: &str) -> String {
        let mut text = Cow::Borrowed(text);
        // In reverse, a secret comes before any other that it starts with.
        for secret in self.secrets.iter().rev() {
            if text.contains(secret) {
                text = Cow::Owned(text.replace(secret, MASK));
            }
        }
        words::printable(&text).into_owned()
    }
}
