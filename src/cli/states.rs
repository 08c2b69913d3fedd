//! The installer's state, in the input's folder and in the output folder.

use std::path::Path;

use super::files::{self, Target};
use crate::check::Checked;
use crate::diagnostic::{Code, Report};
use crate::input::state::{self, State};
use crate::limits;

pub enum States {
    /// The two folders are one.
    Shared(Option<State>),
    Apart {
        input: Option<State>,
        output: Option<State>,
    },
}

impl States {
    pub fn read(target: &Target, output: &Path, report: &mut Report) -> Self {
        let mut read = |path: Option<&Path>| {
            state::read(files::read(path?, limits::DUMP_BYTES, None, report)?, report)
        };
        let in_input = target.beside(state::FILE_NAME);
        let in_output = Some(output.join(state::FILE_NAME)).filter(|path| path.exists());
        let (input, output) = (in_input.as_deref(), in_output.as_deref());
        match input.map(files::identity) == output.map(files::identity) {
            true => Self::Shared(read(input)),
            false => Self::Apart { input: read(input), output: read(output) },
        }
    }

    pub fn in_input(&self) -> Option<&State> {
        let (Self::Shared(state) | Self::Apart { input: state, .. }) = self;
        state.as_ref()
    }

    pub fn in_output(&self) -> Option<&State> {
        let (Self::Shared(state) | Self::Apart { output: state, .. }) = self;
        state.as_ref()
    }

    /// The state whose infra ID holds.
    pub fn ruling(&self, report: &mut Report) -> Option<&State> {
        let drawn =
            [self.in_output(), self.in_input()].map(|it| it.filter(|it| it.infra_id.is_some()));
        if let [Some(output), Some(input)] = drawn
            && output.infra_id != input.infra_id
        {
            let message = "the input's folder and the output folder hold the states of two different installs";
            report
                .add(Code::InstallerConflict, output.place, message, "write into another folder")
                .related(input.place, "the other state");
        }
        drawn.into_iter().flatten().next()
    }
}

/// A folder that is used again for another cluster still holds the state of the first.
pub fn warn_if_foreign(state: &State, plan: &Checked, report: &mut Report) {
    if let Some(theirs) = state.domain.as_ref().filter(|theirs| **theirs != plan.domain) {
        let message = format!(
            "the infra ID `{}` comes from the installer's state of `{theirs}`",
            plan.infra_id
        );
        let help = "use a fresh folder for each install";
        report
            .add(Code::ForeignState, plan.name_place, message, help)
            .related(state.place, "the state");
    }
}
