//! The part of the walk that checks a mapping's keys against its shape: known, unknown and repeated.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::{Map, Value as Json};

use super::shape::Key;
use super::stray_key::{self, Guess};
use super::walk::{Author, Walk};
use super::{Presence, Shape, scalar};
use crate::diagnostic::{Code, FieldPath, Finding, Place, Problem, Span, Step, masking};
use crate::model::{Release, Support};
use crate::yaml::{Entry, Node, Prefix, Value};

/// The known key before an unknown one, with its entry.
type Above<'a, 'e> = Option<(&'a Key, &'e Entry)>;

impl<'a> Walk<'a> {
    /// A scalar is pointed at itself; a list or mapping, at its key.
    fn place_of(&mut self, entry: &Entry, name: Cow<'static, str>, parent: Place) -> Place {
        let span = match entry.value.text() {
            Some(text) if !text.is_empty() => entry.value.span,
            _ => entry.key_span,
        };
        self.report.sources.child(parent, Step::Key(name), Some(span))
    }

    pub(super) fn map(&mut self, entries: &[Entry], shape: &'a Shape, parent: Place) -> Json {
        self.repeated_keys(entries, parent);
        let field = |entry: &Entry| {
            if let Some(problem) = scalar::stray_secret(&format!("{}:", entry.key)) {
                self.report.push(parent, problem);
                return None;
            }
            self.report.sources.show(self.source, entry.key_span);
            let place = self.place_of(entry, entry.key.to_string().into(), parent);
            self.check_value_is_whole(shape, entry, place);
            Some((entry.key.to_string(), self.field(&entry.value, shape, place)))
        };
        entries.iter().filter_map(field).collect()
    }

    pub(super) fn object(&mut self, entries: &[Entry], keys: &'a [Key], parent: Place) -> Json {
        let mut fields = Map::new();
        let mut strays = Vec::new();
        let mut above = None;
        let mut seen: Vec<(&str, Span)> = Vec::new();
        // Once a key has repeated and the next does too, the rest is a second mapping run in.
        let mut is_repeating = false;
        for entry in entries {
            let Some(key) = known(entry, keys) else {
                strays.push((entry, above));
                continue;
            };
            self.report.sources.show(self.source, entry.key_span);
            above = Some((key, entry));
            let first = seen.iter().find(|(name, _)| *name == key.name).map(|(_, span)| *span);
            if let Some(first) = first {
                if !is_repeating {
                    self.repeated_key(key.name.into(), entry.key_span, first, parent);
                }
                fields.insert(key.name.to_owned(), self.vacant_key(key, parent, Presence::Bad));
            } else {
                seen.push((key.name, entry.key_span));
                fields.extend(
                    self.entry(key, entry, parent).map(|field| (key.name.to_owned(), field)),
                );
            }
            is_repeating = first.is_some();
        }
        let free: Vec<&Key> = keys.iter().filter(|key| !fields.contains_key(key.name)).collect();
        let mut meant: Vec<&str> = Vec::new();
        for (entry, above) in strays {
            let found = self.stray(entry, above, &free, &meant, parent);
            meant.extend(found.filter(|name| !meant.contains(name)));
        }
        for key in free.into_iter().filter(|key| !matches!(key.shape, Shape::Opaque)) {
            // An ignored key leaves its field absent, with all that follows from that.
            let is_bad = self.dialect.refuses_unknown_keys && meant.contains(&key.name);
            let presence = if is_bad { Presence::Bad } else { Presence::Absent };
            fields.insert(key.name.to_owned(), self.vacant_key(key, parent, presence));
            if !is_bad {
                self.missing_from(parent, key);
            }
        }
        Json::Object(fields)
    }

    /// `None` if this release does not know the key.
    fn entry(&mut self, key: &'a Key, entry: &Entry, parent: Place) -> Option<Json> {
        let place = self.place_of(entry, key.name.into(), parent);
        let mut outer = None;
        if key.installer_only.is_some() {
            // A repeated key is a mistake in the file as a whole, wherever it is.
            self.opaque(&entry.value, place);
            outer = Some(self.report.set_installer_only(key.installer_only));
        }
        let field = self.is_known_to_release(key, entry, parent).then(|| {
            self.check_value_is_whole(&key.shape, entry, place);
            if key.is_required && is_unset(&entry.value, &key.shape) {
                self.missing(key, place);
            } else if let Some(problem) = scalar::empty_text(&entry.value, &key.shape) {
                // We read it as a value that is left out, so in a config only the installer is at a
                // loss. In a file of ours, it would bring a default in the place of what was meant.
                self.report
                    .push(place, problem)
                    .decides_output(self.dialect.author == Author::UserForUs);
            }
            self.field(&entry.value, &key.shape, place)
        });
        if let Some(outer) = outer {
            self.report.set_installer_only(outer);
        }
        field
    }

    fn missing_from(&mut self, parent: Place, key: &Key) {
        if key.is_required {
            let place = self.report.sources.child(parent, Step::Key(key.name.into()), None);
            self.missing(key, place);
        }
    }

    fn missing(&mut self, key: &Key, place: Place) {
        match key.remedy {
            Some(remedy) => _ = self.report.missing(place, remedy),
            None if key.is_required => {
                key.shape.keys().iter().for_each(|inner| self.missing_from(place, inner));
            }
            None => {}
        }
    }

    /// Text that starts with `!` or `&` parses as a tag or an anchor. A password may also start with
    /// `#`, whereas after any other key that is the usual way to comment a value out.
    pub(super) fn check_value_is_whole(&mut self, shape: &Shape, entry: &Entry, place: Place) {
        let is_blank = matches!(entry.value.value, Value::Null);
        let is_secret = matches!(shape, Shape::Secret);
        let is_cut = match entry.prefix {
            Prefix::StandardTag | Prefix::TightComment => is_blank && is_secret,
            Prefix::Tag => true,
            Prefix::Anchor => is_blank || is_secret && !self.is_aliased(entry),
            Prefix::None => false,
        };
        if is_cut && matches!(shape, Shape::Secret | Shape::Text(_) | Shape::Patch) {
            self.report_cut_short(place);
        }
    }

    /// The same for an item of a list, whose tag stands before it on its line.
    pub(super) fn check_item_is_whole(&mut self, item: &Node, place: Place) {
        let before = self.file_text(item.span).get(..item.span.start).unwrap_or_default();
        let word = before.trim_end_matches(' ').rsplit([' ', '\n', '[', ',']).next();
        if item.text().is_some()
            && word.is_some_and(|word| word.starts_with('!') && !word.starts_with("!!"))
        {
            self.report_cut_short(place);
        }
    }

    fn report_cut_short(&mut self, place: Place) {
        let message =
            "YAML reads the start of this value as a tag, an anchor or a comment, and drops it";
        self.report.add(Code::ValueCutShort, place, message, "quote this value");
    }

    /// Whether the anchor that this value starts with is used, and so is meant as one.
    fn is_aliased(&self, entry: &Entry) -> bool {
        let after_key = self.text_after(entry.key_span);
        let anchor = after_key.trim_start_matches([':', ' ', '&']).split_whitespace().next();
        anchor.is_some_and(|name| self.file_text(entry.key_span).contains(&format!("*{name}")))
    }

    fn is_known_to_release(&mut self, key: &Key, entry: &Entry, parent: Place) -> bool {
        let release = self.dialect.release;
        let Some(feature) =
            key.feature.filter(|feature| release.support(*feature) == Support::Unknown)
        else {
            return true;
        };
        if self.dialect.author == Author::Installer {
            // The installer put it into its own state, as a default.
            return false;
        }
        let first = Release::all().find(|later| later.support(feature) != Support::Unknown);
        let step = Step::Key(key.name.into());
        let place = self.report.sources.child(parent, step, Some(entry.key_span));
        let is_refused = self.dialect.is_read_by_installer() && self.dialect.refuses_unknown_keys;
        let outcome = if is_refused { "refuses" } else { "ignores" };
        let message = format!("OpenShift {release} does not know `{}`, and {outcome} it", key.name);
        let help = format!("remove it, or use {} or later", first.unwrap_or_default());
        // In the config the key is taken as the installer takes it. A pool file is ours alone.
        let decides_output =
            self.report.field_decides_output() && self.dialect.refuses_unknown_keys;
        self.report
            .add(Code::UnknownKey, place, message, help)
            .decides_output(decides_output)
            .is_refused(is_refused);
        false
    }

    /// Reports an unknown key, and returns the neighbour that it is a misspelling of.
    fn stray(
        &mut self,
        entry: &Entry,
        above: Above<'a, '_>,
        free: &[&'a Key],
        meant: &[&str],
        parent: Place,
    ) -> Option<&'static str> {
        if self.report.is_full() {
            let place = self.report.sources.at(self.source, entry.key_span);
            let problem = Problem::new(Code::UnknownKey, "unknown key", "remove it");
            // Past the limit no guess is made, which is too costly for a finding that is not shown.
            self.unknown_key(place, problem, false);
            return None;
        }
        let ancestors: Vec<(&Shape, FieldPath)> = self
            .ancestors
            .iter()
            .map(|(shape, place)| (*shape, self.report.sources.path(*place)))
            .collect();
        // A plain secret may have run on into what is parsed as the next key.
        let continues_secret = above.is_some_and(|(key, secret)| {
            let is_adjacent = secret.value.span.end + 1 == entry.key_span.start
                && secret.key_span.line == entry.key_span.line;
            let are_blank =
                [secret, entry].iter().all(|entry| matches!(entry.value.value, Value::Null));
            matches!(key.shape, Shape::Secret)
                && (are_blank || is_adjacent && secret.value.is_plain())
        });
        let continues_value = above.is_some_and(|(_, before)| self.continues(before, entry));
        let name = if continues_secret { None } else { self.name_if_harmless(entry, free) };
        let above = above.map(|(key, _)| key);
        let guess = name.as_ref().map_or(Guess::None, |name| {
            stray_key::guess(name, above, free, &ancestors, self.dialect.is_legacy)
        });
        if let Some(text) = entry.value.text() {
            self.report.sources.hide_login(text);
            if masking::is_suspect_key(&entry.key) {
                self.report.sources.hide(text.trim());
            } else if guess.key().is_some_and(|key| key.shape.is_public())
                && !masking::holds_secret(text)
            {
                self.show_value(entry.value.span);
            }
        }
        let (message, help) = match (&name, masking::key_before_value(&entry.key)) {
            (Some(name), _) => (format!("unknown key `{name}`"), guess.help()),
            (None, Some(start)) if free.iter().any(|key| key.name.eq_ignore_ascii_case(start)) => (
                format!("the key `{start}` has no colon, so its value is read as a part of it"),
                format!("write `{start}: `, and then the value"),
            ),
            _ => (
                "this is read as a key, and is not a known one".to_owned(),
                "put a space after a key's colon, and quote any value with a comma in it"
                    .to_owned(),
            ),
        };
        let neighbours = ancestors.last().map(|(shape, _)| shape.keys()).unwrap_or_default();
        let certain = match (&guess, &name) {
            (Guess::Misspelt(key), Some(name)) if stray_key::is_certain(name, key, neighbours) => {
                Some(key.name)
            }
            _ => None,
        };
        let code = if continues_value { Code::ValueCutShort } else { Code::UnknownKey };
        let problem = Problem::new(code, message, help)
            .fixed_by(certain.filter(|name| !meant.contains(name)));
        let step = Step::Key(name.unwrap_or_else(|| "***".to_owned()).into());
        let place = self.report.sources.child(parent, step, Some(entry.key_span));
        let here = self.report.sources.path(parent);
        // `memoryMB:32768`, without its space, is a slip for that key as well.
        let starts_with_key = |key: &&Key| {
            let start = entry.key.split([':', ' ']).next().unwrap_or_default();
            key.name.eq_ignore_ascii_case(start) && key.decides_a_machine()
        };
        let is_slip =
            guess.decides_a_machine(self.ancestors.len() == 1) || free.iter().any(starts_with_key);
        let is_in_output = self.report.field_decides_output();
        let finding = self.unknown_key(place, problem, continues_value || is_slip);
        if !is_in_output {
            return match guess {
                Guess::Misspelt(key) => Some(key.name),
                Guess::Misplaced(..) | Guess::None => None,
            };
        }
        match guess {
            Guess::Misspelt(key) => {
                finding.meant(here.with_key(key.name));
                return Some(key.name);
            }
            Guess::Misplaced(key, path) => _ = finding.meant(path.with_key(key.name)),
            Guess::None => {}
        }
        None
    }

    /// In `{datastore: a,b}` the comma ends the value, and its rest is parsed as a key with no colon.
    fn continues(&self, before: &Entry, entry: &Entry) -> bool {
        let between =
            self.file_text(entry.key_span).get(before.value.span.end..entry.key_span.start);
        let after = self.text_after(entry.key_span);
        before.value.is_plain()
            && before.value.span.source == entry.key_span.source
            && between.is_some_and(|text| text.trim() == ",")
            && !entry.key.contains(':')
            && !after.trim_start_matches(' ').starts_with(':')
    }

    /// Where unknown keys are ignored, one matters only if it is a slip for a key that does.
    fn unknown_key(&mut self, place: Place, problem: Problem, is_slip: bool) -> &mut Finding {
        let is_refused = self.dialect.refuses_unknown_keys;
        let decides_output = self.report.field_decides_output() && (is_refused || is_slip);
        self.report.push(place, problem).decides_output(decides_output).is_refused(is_refused)
    }

    /// In `{password: a,b}`, `{password:a}` and `password a:`, a secret is parsed as a key.
    fn name_if_harmless(&mut self, entry: &Entry, known: &[&Key]) -> Option<String> {
        let joined = entry.key.replace(' ', "");
        let is_known = known.iter().any(|key| key.name.eq_ignore_ascii_case(&joined));
        if masking::key_before_value(&entry.key).is_some() && !is_known {
            return None;
        }
        let after = self.text_after(entry.key_span);
        let is_word = entry.key.len() <= 64
            && entry.key.chars().all(|c| c.is_alphanumeric() || "-_./ ".contains(c));
        (is_word && after.trim_start_matches(' ').starts_with(':')).then(|| {
            self.report.sources.show(self.source, entry.key_span);
            entry.key.to_string()
        })
    }

    /// Nothing is read here, but the installer refuses a repeated key at any depth.
    pub(super) fn opaque(&mut self, node: &Node, place: Place) {
        self.repeated_keys(node.entries(), place);
        let values = node.entries().iter().map(|entry| &entry.value);
        for child in values.chain(node.items()) {
            self.opaque(child, place);
        }
    }

    fn repeated_keys(&mut self, entries: &[Entry], parent: Place) {
        let mut seen: HashMap<&str, &Entry> = HashMap::new();
        for entry in entries {
            if let Some(first) = seen.insert(&entry.key, entry) {
                self.name_if_harmless(first, &[]);
                let name = self.name_if_harmless(entry, &[]).unwrap_or_else(|| "***".to_owned());
                self.repeated_key(name.into(), entry.key_span, first.key_span, parent);
            }
        }
    }

    fn repeated_key(&mut self, name: Cow<'static, str>, again: Span, first: Span, parent: Place) {
        let message = format!("the key `{name}` appears twice in one mapping");
        let help = match self.ancestors.len() {
            1 => "remove one; if the second starts another pool, put a line of `---` before it",
            _ => "remove one; if the second starts a new list item, put a hyphen before it",
        };
        let first = self.report.sources.child(parent, Step::Key(name.clone()), Some(first));
        let again = self.report.sources.child(parent, Step::Key(name), Some(again));
        self.report.add(Code::DuplicateKey, again, message, help).related(first, "first here");
    }
}

/// The installer does not tell `[]` from a list that is left out.
fn is_unset(node: &Node, shape: &Shape) -> bool {
    let is_empty_list = matches!(&node.value, Value::List(items) if items.is_empty());
    super::walk::is_blank(node) || is_empty_list && matches!(shape, Shape::List { .. })
}

/// A list under `vcenter` or `apiVIP` is meant for the plural, not for the legacy field.
fn known<'a>(entry: &Entry, keys: &'a [Key]) -> Option<&'a Key> {
    let named = |name: &str| keys.iter().find(|key| key.name.eq_ignore_ascii_case(name));
    let has_plural = || named(&format!("{}s", entry.key)).is_some();
    named(&entry.key)
        .filter(|key| !(key.deprecated && !entry.value.items().is_empty() && has_plural()))
}
