//! The arguments that several commands share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::disk::Disk;
use super::{Exit, terminal};
use crate::diagnostic::Policy;
use crate::model::{ApiVersion, Include, InfraId, Install, Namespace, Release, WarningCode};
use crate::workspace::{self, Choices, Workspace};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

#[derive(clap::Args)]
pub struct OneInput {
    /// A cluster's folder, the installer's folder, an install-config, or `-` for standard input
    #[arg(value_name = "INPUT", default_value = ".")]
    pub input: PathBuf,
}

#[derive(clap::Args)]
pub struct Inputs {
    /// Clusters' folders, the installer's folder, install-configs, or `-` for standard input
    #[arg(value_name = "INPUT", default_value = ".")]
    pub paths: Vec<PathBuf>,

    /// Take every cluster in or below the folders
    #[arg(short, long)]
    pub recursive: bool,
}

// Each of these wins over its key in `capvgen.yaml`.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Cluster options")]
pub struct Flags {
    /// The OpenShift release that installs, or installed, the cluster: 4.17 to 4.23 or 5.0 [default: 4.22]
    #[arg(long, value_name = "RELEASE")]
    pub openshift: Option<Release>,
    /// The release that the cluster runs now [default: the one that installed it]
    #[arg(long, value_name = "RELEASE")]
    pub upgraded_to: Option<Release>,
    /// How the cluster is installed; under upi and agent you make the VMs [default: ipi]
    #[arg(long, value_name = "METHOD")]
    #[arg(value_parser = PossibleValuesParser::new(Install::VARIANTS).try_map(|name| name.parse::<Install>()))]
    pub install: Option<Install>,
    /// The infraID of the installer's metadata.json, which starts every name [default: derived from the cluster's name and domain]
    #[arg(long, value_name = "ID")]
    pub infra_id: Option<InfraId>,
    /// A file of machine pools; repeatable
    #[arg(long, value_name = "FILE")]
    pub machine_pool: Vec<PathBuf>,
    /// A spreadsheet, saved as CSV, whose rows are the hosts of the pools
    #[arg(long, value_name = "FILE")]
    pub host_table: Option<PathBuf>,
    /// A file of what exists in vCenter, to resolve and check names against
    #[arg(long, value_name = "FILE")]
    pub context: Option<PathBuf>,
    /// The sets of manifests to write or compare; `all` is every set but `credentials` and `gitops` [default: machines]
    #[arg(long, value_name = "SET", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Include::names()).try_map(|name| name.parse::<Include>()))]
    pub include: Vec<Include>,
    /// The API version of Cluster API and its vSphere provider [default: v1beta1]
    #[arg(long, value_name = "VERSION")]
    #[arg(value_parser = PossibleValuesParser::new(ApiVersion::VARIANTS).try_map(|name| name.parse::<ApiVersion>()))]
    pub api_version: Option<ApiVersion>,
    /// The namespace of every Cluster API object, in a management cluster [default: the installer's]
    #[arg(long, value_name = "NAME")]
    pub namespace: Option<Namespace>,

    /// Count warnings as errors
    #[arg(long)]
    pub strict: bool,
    /// Silence a warning, or lift an error that `explain` says can be lifted; repeatable
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub allow: Vec<WarningCode>,
}

impl Flags {
    pub fn choices(&self) -> Choices {
        Choices {
            release: self.openshift,
            upgraded_to: self.upgraded_to,
            install: self.install,
            infra_id: self.infra_id.clone(),
            pools: self.machine_pool.clone(),
            host_table: self.host_table.clone(),
            context: self.context.clone(),
            include: (!self.include.is_empty()).then(|| self.include.clone()),
            api_version: self.api_version,
            namespace: self.namespace.clone(),
            output: None,
            recursive: false,
            policy: Policy {
                strict: self.strict,
                allow: self.allow.iter().map(|code| code.0).collect(),
                checks_whole_config: false,
            },
            ..Choices::default()
        }
    }

    pub fn writing_to(&self, output: Option<&PathBuf>) -> Choices {
        Choices { output: output.cloned(), ..self.choices() }
    }

    pub fn workspace(&self) -> Workspace<'static> {
        Workspace::new(&Disk, self.choices())
    }
}

impl Inputs {
    /// The workspace, and an input for each cluster. `single` names each option that takes a single
    /// input, and says whether it was given.
    pub fn open(
        &self,
        flags: &Flags,
        choices: Choices,
        single: &[(&str, bool)],
    ) -> Result<(Workspace<'static>, Vec<PathBuf>), Exit> {
        let single = [single, &[("-o", choices.output.is_some())]].concat();
        let workspace = Workspace::new(&Disk, Choices { recursive: self.recursive, ..choices });
        let paths = workspace.inputs(&self.paths);
        let shared = [("--infra-id", flags.infra_id.is_some())];
        let given = single.iter().chain(&shared).find(|(_, is_given)| *is_given);
        if paths.len() > 1
            && let Some((option, _)) = given
        {
            let help = "run it once for each, or put each cluster's options in its capvgen.yaml";
            return Err(terminal::usage(format!("`{option}` takes a single input"), help));
        }
        if self.paths.iter().filter(|path| workspace::is_stdin(path)).count() > 1 {
            return Err(terminal::usage("standard input can be read only once", "give `-` once"));
        }
        Ok((workspace, paths))
    }
}
