//! CSV that is safe to open in a spreadsheet.

use crate::diagnostic::words;
use crate::model::formula;

pub fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        // Each of our tables has rows of one length, and writing to memory cannot fail.
        let _ = writer.write_record(row.iter().map(|text| formula::guard(&words::printable(text))));
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}
