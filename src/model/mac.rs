//! MAC addresses, and ranges of them.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Serialize, Serializer};

use super::Parse;
use crate::diagnostic::{Code, Problem};

/// The address of one network adapter. `Display` writes it in lower case, with colons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mac(u64);

/// A range of MAC addresses. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MacRange {
    pub first: Mac,
    pub last: Mac,
}

/// A way to write the twelve digits: in groups of one length, between separators of one kind.
struct Spelling {
    separator: char,
    digits: usize,
}

const SPELLINGS: [Spelling; 3] = [
    Spelling { separator: ':', digits: 2 },
    Spelling { separator: '-', digits: 2 },
    Spelling { separator: '.', digits: 4 },
];

const DIGITS: usize = 12;

impl Mac {
    /// Reads any spelling of six octets, whether or not an adapter can have them.
    pub fn of_any_kind(text: &str) -> Option<Self> {
        let Spelling { separator, digits } =
            SPELLINGS.into_iter().find(|spelling| text.contains(spelling.separator))?;
        if text.split(separator).any(|group| group.len() != digits) {
            return None;
        }
        Self::of_digits(&text.replace(separator, ""))
    }

    fn of_digits(digits: &str) -> Option<Self> {
        if digits.len() != DIGITS || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return None;
        }
        u64::from_str_radix(digits, 16).ok().map(Self)
    }

    fn first_octet(self) -> u64 {
        self.0 >> 40
    }

    /// Writes it with hyphens, for formats in which a colon ends a field.
    pub fn with_hyphens(self) -> String {
        self.to_string().replace(':', "-")
    }
}

impl Parse for Mac {
    fn parse(text: &str) -> Result<Self, Problem> {
        let problem = |what: &str, help: &str| {
            Problem::new(Code::InvalidMac, format!("`{text}` {what}"), help)
        };
        let Some(mac) = Self::of_any_kind(text) else {
            // Bare digits may be what a spreadsheet left of another value, so they are not taken.
            let help = match Self::of_digits(text) {
                Some(mac) => format!("write `{mac}`, with separators"),
                None => "write six octets, as in `00:50:56:00:0a:15`, `00-50-56-00-0A-15` or `0050.5600.0a15`".to_owned(),
            };
            return Err(problem("is not a MAC address", &help));
        };
        let help =
            format!("use one in {}, which VMware keeps for manual use", MacRange::FOR_MANUAL_USE);
        if mac.first_octet() % 2 == 1 {
            Err(problem("is a multicast address, since its first octet is odd", &help))
        } else if mac.0 == 0 {
            Err(problem("is the address of no adapter", &help))
        } else {
            Ok(mac)
        }
    }
}

impl MacRange {
    pub const FOR_MANUAL_USE: Self =
        Self { first: Mac(0x0050_5600_0000), last: Mac(0x0050_563f_ffff) };
    /// vCenter draws addresses for VMs from these.
    pub const OF_VCENTER: Self = Self { first: Mac(0x0050_5640_0000), last: Mac(0x0050_56ff_ffff) };
    /// An ESXi host without a vCenter draws from these.
    pub const OF_ESXI: Self = Self { first: Mac(0x000c_2900_0000), last: Mac(0x000c_29ff_ffff) };

    pub fn size(self) -> u64 {
        self.last.0.saturating_sub(self.first.0) + 1
    }

    /// The address of this turn, counted from 0, unless the range is too short.
    pub fn nth(self, turn: u64) -> Option<Mac> {
        (turn < self.size()).then(|| Mac(self.first.0 + turn))
    }

    pub fn ends(self) -> RangeInclusive<Mac> {
        self.first..=self.last
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

impl From<Mac> for MacRange {
    fn from(mac: Mac) -> Self {
        Self { first: mac, last: mac }
    }
}

impl Parse for MacRange {
    fn parse(text: &str) -> Result<Self, Problem> {
        let problem = |what: &str, help: &str| {
            Problem::new(Code::InvalidRange, format!("`{text}` {what}"), help)
        };
        // The ends may have hyphens of their own, so each hyphen is tried as the one between them.
        let splits = text
            .match_indices('-')
            .take(6)
            .filter_map(|(at, _)| Some((text.get(..at)?.trim(), text.get(at + 1..)?.trim())));
        let mut candidates = splits.chain([(text, text)]);
        let Some((first, last)) = candidates.find(|(first, last)| {
            Mac::of_any_kind(first).is_some() && Mac::of_any_kind(last).is_some()
        }) else {
            let help = "write both ends in full, as in `00:50:56:00:0a:00-00:50:56:00:0a:ff`";
            let plain = text.contains(['–', '—']).then(|| text.replace(['–', '—'], "-"));
            return Err(problem("is not a range of MAC addresses", help).fixed_by(plain));
        };
        let (first, last) = (Mac::parse(first)?, Mac::parse(last)?);
        if first > last {
            Err(problem("runs backwards", "put the lower address first"))
        } else if first.first_octet() != last.first_octet() {
            Err(problem("covers multicast addresses", "give both ends the same first octet"))
        } else {
            Ok(Self { first, last })
        }
    }
}

impl fmt::Display for Mac {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [_, _, first, others @ ..] = self.0.to_be_bytes();
        write!(f, "{first:02x}")?;
        others.iter().try_for_each(|octet| write!(f, ":{octet:02x}"))
    }
}

impl fmt::Display for MacRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last {
            self.first.fmt(f)
        } else {
            write!(f, "{}-{}", self.first, self.last)
        }
    }
}

impl Serialize for Mac {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::{Mac, MacRange, Parse};

    #[test]
    fn every_usual_spelling_is_one_address() {
        for text in ["00:50:56:00:0a:15", "00-50-56-00-0A-15", "0050.5600.0A15"] {
            assert_eq!(Mac::parse(text).ok().unwrap().to_string(), "00:50:56:00:0a:15");
        }
    }

    #[test]
    fn what_no_adapter_can_have_is_refused() {
        let malformed =
            ["", "00:50:56:00:0a", "00:50-56:00:0a:15", "+0:50:56:00:0a:15", "0:50:56:0:a:15"];
        let unusable = ["01:00:5e:00:00:01", "ff:ff:ff:ff:ff:ff", "00:00:00:00:00:00"];
        for text in malformed.into_iter().chain(unusable) {
            assert!(Mac::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_range_takes_each_spelling_at_either_end() {
        for text in [
            "00:50:56:00:0a:fe-00:50:56:00:0b:01",
            "00-50-56-00-0A-FE-00-50-56-00-0B-01",
            "0050.5600.0afe - 00-50-56-00-0b-01",
        ] {
            let range = MacRange::parse(text).ok().unwrap();
            assert_eq!(range.nth(2).unwrap().to_string(), "00:50:56:00:0b:00");
            assert_eq!((range.size(), range.nth(4)), (4, None));
        }
        assert!(MacRange::parse("00:50:56:00:0a:02-00:50:56:00:0a:01").is_err());
        assert!(MacRange::parse("00:50:56:00:0a:02-02:50:56:00:0a:01").is_err());
    }
}
