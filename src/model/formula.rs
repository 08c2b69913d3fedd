//! Keeps a spreadsheet from running a cell of our CSV as a formula.

fn is_formula(text: &str) -> bool {
    text.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@'])
}

/// Puts an apostrophe before whatever starts like a formula. Where the list separator is a semicolon,
/// a new cell may start after that too.
pub fn guard(text: &str) -> String {
    let guarded = |part: &str| if is_formula(part) { format!("'{part}") } else { part.to_owned() };
    Vec::from_iter(text.split(';').map(guarded)).join(";")
}

/// Takes those apostrophes out again.
pub fn unguard(text: &str) -> String {
    let parts = text.split(';').map(|part| match part.strip_prefix('\'') {
        Some(guarded) if is_formula(guarded) => guarded,
        _ => part,
    });
    Vec::from_iter(parts).join(";")
}
