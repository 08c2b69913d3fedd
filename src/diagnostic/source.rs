//! The files of one run, and the places in them that values came from.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::excerpt::Excerpt;
use super::masking::{self, MASK};
use super::{Edit, FieldPath, Fix, Location, Region, SourceId, Span, Step, words};

/// This bit is set in each place of a file that several clusters share.
const SHARED: usize = 1 << (usize::BITS - 1);

/// A field of an input, present or not. Its [`Sources`] know its file, position and path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct Place(usize);

impl From<Place> for serde_json::Value {
    fn from(place: Place) -> Self {
        place.0.into()
    }
}

/// The line that gave a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

/// Where a text lies in the file that the user has.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    File,
    /// The text is in the file line for line, further down and further right.
    Shifted {
        lines: u32,
        columns: u32,
    },
    /// The text is encoded in one value, so every finding points at that value.
    Encoded(Region),
}

struct Source {
    name: String,
    text: Arc<str>,
    origin: Origin,
    /// The start and end of each span that an excerpt may show. The rest is masked.
    shown: BTreeMap<usize, usize>,
    /// The spans in which no fix may be made.
    unfixable: Vec<Span>,
}

struct Spot {
    source: SourceId,
    /// The span is `None` for the file as a whole.
    span: Option<Span>,
    parent: Option<(Place, Step)>,
}

/// A place, with the file that it is in and the name that this run knows the file by.
#[derive(Clone, Copy)]
struct Found<'a> {
    spot: &'a Spot,
    file: &'a Source,
    name: &'a str,
}

#[derive(Default)]
pub struct Sources {
    files: Vec<Source>,
    spots: Vec<Spot>,
    /// Each text that is kept out of findings, with what stands for it.
    secrets: BTreeMap<String, String>,
    /// The bit that each of these places has: `SHARED`, or none.
    mark: usize,
    /// A file that was read once for several clusters, and what this one calls it.
    shared: Option<(Arc<Sources>, String)>,
}

impl Sources {
    /// Starts the sources of a file whose places stay valid in every cluster that [`Self::adopt`]s
    /// it.
    pub(super) fn for_sharing() -> Self {
        Self { mark: SHARED, ..Self::default() }
    }

    pub(super) fn adopt(&mut self, shared: Arc<Self>, name: &str) {
        self.shared = Some((shared, name.to_owned()));
    }

    fn find(&self, place: Place) -> Option<Found<'_>> {
        let shared = if place.0 & SHARED == 0 { None } else { self.shared.as_ref() };
        let owner = shared.map_or(self, |(owner, _)| owner);
        let spot = owner.spots.get(place.0 & !SHARED)?;
        let file = owner.files.get(spot.source.index())?;
        Some(Found { spot, file, name: shared.map_or(&file.name, |(_, name)| name) })
    }

    pub fn add(&mut self, name: &str, text: Arc<str>, origin: Origin) -> SourceId {
        self.files.push(Source {
            name: name.to_owned(),
            text,
            origin,
            shown: BTreeMap::new(),
            unfixable: Vec::new(),
        });
        SourceId::new(self.files.len() - 1)
    }

    /// Adds text that was found inside another source.
    pub fn embed(&mut self, outer: SourceId, text: Arc<str>, origin: Origin) -> SourceId {
        let name = self.files.get(outer.index()).map(|file| file.name.clone());
        self.add(&name.unwrap_or_default(), text, origin)
    }

    pub fn text(&self, source: SourceId) -> Arc<str> {
        let file = self.files.get(source.index());
        file.map(|file| file.text.clone()).unwrap_or_default()
    }

    pub fn borrowed_text(&self, source: SourceId) -> &str {
        self.files.get(source.index()).map_or("", |file| &file.text)
    }

    /// Whether both have read the same texts, in the same order.
    pub fn has_the_texts_of(&self, other: &Self) -> bool {
        let texts = |sources: &Self| {
            let shared = sources.shared.iter().flat_map(|(shared, _)| &shared.files);
            Vec::from_iter(sources.files.iter().chain(shared).map(|file| Arc::clone(&file.text)))
        };
        texts(self) == texts(other)
    }

    /// Declares a span free of secrets, and so fit for an excerpt.
    pub fn show(&mut self, source: SourceId, span: Span) {
        if let Some(file) = self.files.get_mut(span.source.unwrap_or(source).index()) {
            file.shown.insert(span.start, span.end);
        }
    }

    /// Declares spans in which no fix may be made, such as a value that an alias repeats.
    pub fn forbid_fixes(&mut self, source: SourceId, spans: Vec<Span>) {
        if let Some(file) = self.files.get_mut(source.index()) {
            file.unfixable = spans;
        }
    }

    /// Keeps this text out of every finding, wherever else it may turn up.
    pub fn hide(&mut self, secret: &str) {
        // Masking a common word in our own sentences would garble them, and give it away.
        let is_word = secret.len() < 12 && secret.bytes().all(|c| c.is_ascii_lowercase());
        if secret.len() >= 6 && !is_word {
            self.secrets.insert(secret.to_owned(), MASK.to_owned());
        }
    }

    /// Masks the password if the text has the form `user:password@host`, however short it is.
    pub fn hide_login(&mut self, text: &str) {
        if let Some(password) = masking::password_in(text) {
            self.secrets.insert(format!(":{password}@"), format!(":{MASK}@"));
        }
    }

    pub fn whole(&mut self, source: SourceId) -> Place {
        self.push(source, None, None)
    }

    /// Makes a place that is not a field.
    pub fn at(&mut self, source: SourceId, span: Span) -> Place {
        self.push(source, Some(span), None)
    }

    /// A field of `parent`. One that is absent has no span, and takes its parent's.
    pub fn child(&mut self, parent: Place, step: Step, span: Option<Span>) -> Place {
        match self.spots.get(parent.0 & !SHARED) {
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
        let source = span.and_then(|span| span.source).unwrap_or(source);
        self.spots.push(Spot { source, span, parent });
        Place((self.spots.len() - 1) | self.mark)
    }

    pub fn path(&self, place: Place) -> FieldPath {
        let parent = |place: Place| self.find(place)?.spot.parent.as_ref();
        let upwards = std::iter::successors(parent(place), |(above, _)| parent(*above));
        let steps: Vec<&Step> = upwards.map(|(_, step)| step).collect();
        steps.into_iter().rev().cloned().collect()
    }

    /// The top of the document that a field is in.
    fn root(&self, place: Place) -> Place {
        let parent = |place: &Place| Some(self.find(*place)?.spot.parent.as_ref()?.0);
        std::iter::successors(Some(place), parent).last().unwrap_or(place)
    }

    /// The line and column of each field that was read from this file. One that a nearer layer
    /// overrides is not among them.
    pub fn positions_read_in(&self, name: &str) -> HashSet<(u32, u32)> {
        let position = |spot: &Spot| {
            let file = self.files.get(spot.source.index()).filter(|file| file.name == name)?;
            Some(file.region(spot.span?).start)
        };
        self.spots.iter().filter_map(position).collect()
    }

    /// The file and line of a place, without the cost of an excerpt.
    pub fn line(&self, place: Place) -> Option<SourceLine> {
        let Found { spot, file, name } = self.find(place)?;
        Some(SourceLine { file: name.to_owned(), line: file.region(spot.span?).start.0 })
    }

    /// The field at this path in the document of another place, or the nearest one above it.
    pub fn field(&self, beside: Place, path: &FieldPath) -> Place {
        let root = self.root(beside);
        let mut nearest = (0, beside);
        for (index, spot) in self.spots.iter().enumerate() {
            if spot.parent.is_some() && self.root(Place(index)) == root {
                let found = self.path(Place(index));
                if found.steps().len() > nearest.0 && path.steps().starts_with(found.steps()) {
                    nearest = (found.steps().len(), Place(index));
                }
            }
        }
        nearest.1
    }

    /// Sorts places into file order.
    pub fn position(&self, place: Place) -> (usize, usize) {
        self.find(place).map_or((0, 0), |Found { spot, .. }| {
            (spot.source.index() | place.0 & SHARED, spot.span.map_or(0, |span| span.start))
        })
    }

    pub fn locate(&self, place: Place) -> Location {
        let found = self.find(place);
        let spanned = found.and_then(|Found { spot, file, .. }| Some((spot.span?, file)));
        let Region { start, end } =
            spanned.map_or(Region::WHOLE_FILE, |(span, file)| file.region(span));
        Location {
            file: found.map(|found| found.name.to_owned()).unwrap_or_default(),
            line: start.0,
            column: start.1,
            end_line: end.0,
            end_column: end.1,
            path: self.safe(&self.path(place).to_string()),
            excerpt: spanned.map(|(span, file)| Excerpt {
                decoded_line: matches!(file.origin, Origin::Encoded(_)).then_some(span.line),
                ..Excerpt::new(&file.text, span, &file.shown, |text| self.safe(text))
            }),
        }
    }

    /// The edit that makes a fix, if what is at the place may be shown and is in the file as it is.
    pub(super) fn edit(&self, place: Place, fix: &Fix) -> Option<Edit> {
        let Found { spot, file, .. } = self.find(place)?;
        let span = spot.span.filter(|span| file.shown.get(&span.start) == Some(&span.end))?;
        if file.unfixable.iter().any(|unfixable| unfixable.contains(span)) {
            return None;
        }
        let written = span.of(&file.text);
        let replacement = fix.applied_to(written)?;
        let is_public = |text: &str| self.without_secrets(text) == text;
        let Region { start, end } = file.region(span);
        (!matches!(file.origin, Origin::Encoded(_))
            && is_public(written)
            && is_public(&replacement))
        .then_some(Edit {
            line: start.0,
            column: start.1,
            end_line: end.0,
            end_column: end.1,
            replacement,
            replaced: written.to_owned(),
        })
    }

    pub fn without_secrets<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let shared = self.shared.iter().flat_map(|(shared, _)| &shared.secrets);
        let mut text = Cow::Borrowed(text);
        // In reverse, a secret comes before any other that it starts with.
        for (secret, mask) in self.secrets.iter().rev().chain(shared.rev()) {
            if text.contains(secret) {
                text = Cow::Owned(text.replace(secret, mask));
            }
        }
        text
    }

    /// The text without secrets or control characters.
    pub(super) fn safe(&self, text: &str) -> String {
        words::printable(&self.without_secrets(text)).into_owned()
    }
}

impl Source {
    /// The region that a span has in the file that the user has.
    fn region(&self, span: Span) -> Region {
        match self.origin {
            Origin::File => span.region(&self.text),
            Origin::Shifted { lines, columns } => span.region(&self.text).shifted(lines, columns),
            Origin::Encoded(outer) => outer,
        }
    }
}
