//! The certificates of `additionalTrustBundle`. No problem here quotes any part of its text.

use std::collections::HashSet;

use x509_cert::Certificate;
use x509_cert::der::asn1::ObjectIdentifier;
use x509_cert::der::{Any, Decode, Tag, Tagged};

use super::curve;
use super::secret::is_stand_in;
use crate::diagnostic::{Code, Problem};

const EC_PUBLIC_KEY: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.2.1");

/// A point of P-224 has this length. Go knows that curve, and `curve` does not.
const P224_POINT_LENGTH: usize = 57;

/// Returns the first thing that is wrong with these PEM certificates.
pub fn check(text: &str) -> Option<Problem> {
    let problem =
        |message: &str, help: &str| Some(Problem::new(Code::InvalidTrustBundle, message, help));
    if text.trim().is_empty() {
        return problem("this value has only blank space", "give a certificate, or remove the key");
    }
    let mut open_block: Option<String> = None;
    let mut count = 0;
    // The text that follows the last block.
    let mut rest = String::new();
    for line in text.lines() {
        rest.extend([line, "\n"]);
        if line.starts_with("-----BEGIN ") {
            open_block = Some(String::new());
        }
        let Some(mut block) = open_block.take() else { continue };
        block.extend([line, "\n"]);
        if !line.starts_with("-----END ") {
            open_block = Some(block);
            continue;
        }
        count += 1;
        rest.clear();
        if block.contains("PRIVATE KEY") {
            let help = "remove it; if it has been shared, replace the key";
            return problem(&format!("block {count} is a private key"), help);
        } else if !is_stand_in(&block) && !is_certificate(&block) {
            let message = format!("certificate {count} is damaged");
            return problem(&message, "copy it again, with every line");
        }
    }
    let is_unfilled =
        |line: &str| !line.trim().is_empty() && !line.starts_with('#') && is_stand_in(line);
    if rest.lines().any(is_unfilled) {
        None
    } else if count == 0 {
        let help = "write `additionalTrustBundle: |`, and indent the lines of each PEM certificate below it";
        problem("this holds no PEM certificate, with its lines as they were", help)
    } else if !rest.is_empty() {
        let help = "end the value with its line of `END CERTIFICATE`";
        problem("text or a blank line follows the last certificate", help)
    } else {
        None
    }
}

fn is_certificate(block: &str) -> bool {
    let Ok(pem) = pem::parse(block) else { return false };
    Certificate::from_der(pem.contents()).is_ok_and(|certificate| go_accepts(&certificate))
}

/// Go's parser looks further into a certificate than its structure.
fn go_accepts(certificate: &Certificate) -> bool {
    let signed = certificate.tbs_certificate();
    let mut attributes = signed.issuer().iter().chain(signed.subject().iter());
    let key = signed.subject_public_key_info();
    let point = key.subject_public_key.raw_bytes();
    let has_valid_key = key.algorithm.oid != EC_PUBLIC_KEY
        || point.len() == P224_POINT_LENGTH
        || curve::is_valid_point(point);
    let mut seen = HashSet::new();
    let mut extensions = signed.extensions().into_iter().flatten();
    signed.signature() == certificate.signature_algorithm()
        && attributes.all(|attribute| is_valid_string(&attribute.value))
        && has_valid_key
        && extensions.all(|extension| seen.insert(extension.extn_id))
}

fn is_valid_string(value: &Any) -> bool {
    let bytes = value.value();
    let is_printable = |byte: &u8| byte.is_ascii_alphanumeric() || b" '()+,-./:=?*&".contains(byte);
    match value.tag() {
        Tag::Utf8String => str::from_utf8(bytes).is_ok(),
        Tag::PrintableString => bytes.iter().all(is_printable),
        Tag::Ia5String => bytes.is_ascii(),
        Tag::NumericString => bytes.iter().all(|byte| byte.is_ascii_digit() || *byte == b' '),
        Tag::BmpString => bytes.len().is_multiple_of(2),
        Tag::TeletexString => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn a_stand_in_excuses_only_itself() {
        let block = |label: &str, body: &str| {
            format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n")
        };
        let (comment, stand_in) = ("# Ask <pki@example.com>\n", block("CERTIFICATE", "MIID..."));
        assert!(check("<bundle>").is_none() && check(&stand_in).is_none());
        let cut_short = "-----BEGIN CERTIFICATE-----\nAAAA\n".to_owned();
        for wrong in [block("PRIVATE KEY", "AAAA"), block("CERTIFICATE", "AAAA"), cut_short] {
            assert!(check(&format!("{comment}{wrong}")).is_some());
            assert!(check(&format!("{stand_in}{wrong}")).is_some());
        }
    }
}
