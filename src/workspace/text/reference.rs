//! The built-in reference: the explanation of each code, and the schema of each kind of file.

use serde_json::{Value, json};

use crate::diagnostic::{Code, words};
use crate::input::project::{self, context};
use crate::input::schema::{json_schema, partial_json_schema};
use crate::input::{config, explanations, pool};

/// The whole explanation of one code, or a line on each code.
pub fn explanation(wanted: Option<Code>) -> String {
    let codes = Code::every().filter(|code| wanted.is_none_or(|wanted| wanted == *code));
    let explain = |code: Code| {
        let (explanation, weight) = (explanations::of(code)?, code.weight());
        let severity = weight.severity().to_string();
        Some(match wanted {
            Some(_) => format!("{severity}[{code}]: {explanation}\n{}\n", weight.consequence()),
            None => format!("{:25} {severity:8} {}\n", code.name(), explanation.summary),
        })
    };
    codes.filter_map(explain).collect()
}

#[derive(Clone, Copy, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum SchemaName {
    InstallConfig,
    MachinePool,
    Context,
    Project,
    /// A file that a project extends.
    Parent,
    /// A `configBase`, or a config that lies over one.
    PartialConfig,
}

impl SchemaName {
    pub fn json_schema(self) -> String {
        words::json(&match self {
            Self::InstallConfig => json_schema::<config::Config>(),
            Self::MachinePool => json_schema::<pool::EitherPool>(),
            Self::Context => json_schema::<context::Context>(),
            Self::Project => json_schema::<project::Project>(),
            Self::Parent => titled("A parent of capvgen.yaml", parent_schema()),
            Self::PartialConfig => {
                titled("A part of install-config.yaml", partial_json_schema::<config::Config>())
            }
        })
    }
}

fn titled(title: &str, mut schema: Value) -> Value {
    if let Some(old) = schema.get_mut("title") {
        *old = title.into();
    }
    schema
}

/// The schema of a project file, in which the keys of one cluster may have no value.
fn parent_schema() -> Value {
    let mut schema = json_schema::<project::Project>();
    for key in project::KEYS_OF_ONE_CLUSTER {
        if let Some(property) = schema.pointer_mut(&format!("/properties/{key}")) {
            let description = format!("Only a cluster's own `capvgen.yaml` may have `{key}`.");
            *property = json!({"description": description, "type": "null"});
        }
    }
    schema
}
