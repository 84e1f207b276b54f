//! Long checks of correctness, one file each.

mod affine_sets;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Sweep {
    /// The integer set solver against isl.
    AffineSets(affine_sets::Args),
}

impl Sweep {
    pub fn run(self) -> Result<()> {
        match self {
            Sweep::AffineSets(args) => affine_sets::run(args),
        }
    }
}
