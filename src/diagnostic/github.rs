//! Findings as GitHub Actions workflow commands, which annotate a pull request.

use super::{Diagnostic, words};

pub fn command(diagnostic: &Diagnostic) -> String {
    let location = &diagnostic.location;
    let mut lines = vec![diagnostic.message.clone()];
    if !location.path.is_empty() {
        lines.push(format!("field: {}", location.path));
    }
    let related = diagnostic.related.iter();
    lines.extend(related.map(|it| format!("{}: {}", it.location, it.message)));
    lines.push(format!("help: {}", diagnostic.help));
    format!(
        "::{} file={},line={},col={},title={}::{}\n",
        diagnostic.severity,
        property(&location.file),
        location.line,
        location.column,
        property(diagnostic.code),
        data(&lines.join("\n")),
    )
}

fn data(text: &str) -> String {
    let escaped = text.replace('%', "%25").replace('\r', "%0D");
    words::printable(&escaped.replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
