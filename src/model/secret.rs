//! Text that must not be shown.

use schemars::JsonSchema;
use serde::Deserialize;

// It has neither `Debug` nor `Display`, so that no message can hold it by accident.
#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(extend("writeOnly" = true))]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// Only a whole value counts: a real password may have any characters within it.
    pub fn is_placeholder(&self) -> bool {
        let text = self.0.trim();
        super::placeholder::bracketed(text) == Some(text)
    }
}
