//! What the solver has found.

use serde::{Deserialize, Serialize};

use super::Button;
use crate::controller::Command;
use crate::controller::forms::FormKind;
use crate::text::{VerdictLine, strings};
use crate::whatif::Solution;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SolutionView {
    /// The answer first; each with its heading.
    pub sections: Vec<(String, Vec<VerdictLine>)>,
    /// How far the search went.
    pub extent: String,
    pub caveats: Vec<String>,
    pub buttons: Vec<Button>,
}

pub fn solution(solution: &Solution) -> SolutionView {
    let apply =
        solution.found.then(|| Button::new("Apply", Command::ApplyValues(solution.answer.set.clone())).primary());
    let others =
        [Button::new("Solve again…", Command::OpenForm(FormKind::Solve)), Button::new("Close", Command::CancelWhatIf)];
    SolutionView {
        sections: solution.sections(),
        extent: solution.extent(),
        caveats: strings(&solution.caveats),
        buttons: apply.into_iter().chain(others).collect(),
    }
}
