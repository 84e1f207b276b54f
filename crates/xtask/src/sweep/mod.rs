//! Long checks of correctness, one file each.

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Sweep {}

impl Sweep {
    pub fn run(self) -> Result<()> {
        match self {}
    }
}
