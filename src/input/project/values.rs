//! Options, as a project file spells them.

use std::str::FromStr;

use strum::VariantNames;

use crate::diagnostic::{Code, Problem};
use crate::input::schema::Written;
use crate::model::{
    ApiVersion, Guard, Include, InfraId, Install, Namespace, Parse, ParseError, Release,
    WarningCode,
};

fn invalid(text: &str, help: String) -> Problem {
    Problem::new(Code::InvalidValue, format!("`{text}` is not a value of this field"), help)
}

fn written<T: FromStr<Err = ParseError>>(text: &str) -> Result<Written<T>, Problem> {
    text.parse().map(Written).map_err(|error: ParseError| invalid(text, error.0))
}

impl Parse for Written<Release> {
    fn parse(text: &str) -> Result<Self, Problem> {
        let unknown = |error: ParseError| {
            Problem::new(
                Code::InvalidValue,
                format!("capvgen does not know the release `{text}`"),
                error.0,
            )
        };
        text.parse().map(Written).map_err(unknown)
    }
}

impl Parse for Written<InfraId> {
    fn parse(text: &str) -> Result<Self, Problem> {
        written(text)
    }
}

impl Parse for Written<Namespace> {
    fn parse(text: &str) -> Result<Self, Problem> {
        written(text)
    }
}

impl Parse for Written<ApiVersion> {
    fn parse(text: &str) -> Result<Self, Problem> {
        written(text)
    }

    fn choices() -> Vec<&'static str> {
        ApiVersion::VARIANTS.into()
    }
}

impl Parse for Written<Install> {
    fn parse(text: &str) -> Result<Self, Problem> {
        written(text)
    }

    fn choices() -> Vec<&'static str> {
        Install::VARIANTS.into()
    }
}

impl Parse for Written<Guard> {
    fn parse(text: &str) -> Result<Self, Problem> {
        written(text)
    }

    fn choices() -> Vec<&'static str> {
        Guard::all().map(Guard::name).collect()
    }
}

impl Parse for Written<Include> {
    fn parse(text: &str) -> Result<Self, Problem> {
        written(text)
    }

    fn choices() -> Vec<&'static str> {
        Include::names().collect()
    }
}

impl Parse for Written<WarningCode> {
    fn parse(text: &str) -> Result<Self, Problem> {
        written(text)
    }

    fn choices() -> Vec<&'static str> {
        Code::every().map(Code::name).collect()
    }
}
