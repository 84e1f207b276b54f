//! `--pass` and `--function`.

use crate::change::{Outcome, Step};

#[derive(clap::Args)]
pub struct Filter {
    /// Show only the passes whose names hold this text, in any case (repeatable)
    #[arg(long = "pass", value_name = "NAME")]
    passes: Vec<String>,
    /// Show only the functions whose names match (repeatable)
    #[arg(long = "function", value_name = "GLOB")]
    functions: Vec<glob::Pattern>,
}

/// So that `loop-rotate` finds `LoopRotatePass`.
fn bare(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

impl Filter {
    pub fn names_passes(&self) -> bool {
        !self.passes.is_empty()
    }

    /// For a caller that matches the names of functions in its own way.
    pub fn take_functions(&mut self) -> Vec<glob::Pattern> {
        std::mem::take(&mut self.functions)
    }

    pub fn is_set(&self) -> bool {
        self.names_passes() || !self.functions.is_empty()
    }

    fn admits_pass(&self, pass: &str) -> bool {
        self.passes.is_empty() || self.passes.iter().any(|it| bare(pass).contains(&bare(it)))
    }

    pub fn admits_function(&self, function: &str) -> bool {
        let last = function.rsplit("::@").next().unwrap_or(function);
        let names = [function, last, last.trim_start_matches('@').trim_matches('"')];
        let matches = |glob: &glob::Pattern| names.iter().any(|name| glob.matches(name));
        self.functions.is_empty() || self.functions.iter().any(matches)
    }

    /// Takes out of a step what was not asked for, and tells whether the step is to be shown.
    pub fn apply(&self, step: &mut Step) -> bool {
        let was_quiet = !step.differs();
        if let Outcome::Compared(changes) = &mut step.outcome {
            changes.sections.retain(|section| {
                let mut passes = section.passes.iter();
                self.admits_function(&section.function)
                    && (!self.names_passes() || passes.any(|pass| self.admits_pass(pass)))
            });
        }
        let Some(title) = &step.pass else { return true };
        let pass = title.split(" on ").next().unwrap_or(title);
        step.differs() || was_quiet && self.functions.is_empty() && self.admits_pass(pass)
    }
}
