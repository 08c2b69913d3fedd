//! The order in which Go writes the keys of a mapping.

use std::cmp::Ordering;

/// Signs sort before numbers, and numbers before letters.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece<'a> {
    Sign(char),
    Number { magnitude: usize, digits: &'a str, width: usize },
    Letter(char),
}

/// Compares character by character, but runs of digits by their value.
pub fn natural(a: &str, b: &str) -> Ordering {
    match a.bytes().zip(b.bytes()).find(|(a, b)| a != b) {
        // Most keys first differ in a letter, and then the pieces need not be made.
        Some((a, b)) if a.is_ascii_alphabetic() && b.is_ascii_alphabetic() => a.cmp(&b),
        _ => pieces(a).cmp(pieces(b)),
    }
}

fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let width = rest.bytes().take_while(u8::is_ascii_digit).count();
        let (run, after) = rest.split_at_checked(width.max(first.len_utf8()))?;
        rest = after;
        Some(if width > 0 {
            let digits = run.trim_start_matches('0');
            Piece::Number { magnitude: digits.len(), digits, width }
        } else if first.is_alphabetic() {
            Piece::Letter(first)
        } else {
            Piece::Sign(first)
        })
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn digits_sort_by_value_and_signs_before_letters() {
        let mut keys = ["ab", "a10", "aB", "a_b", "a2", "a", "a02"];
        keys.sort_by(|a, b| super::natural(a, b));
        assert_eq!(keys, ["a", "a_b", "a2", "a02", "a10", "aB", "ab"]);
    }
}
