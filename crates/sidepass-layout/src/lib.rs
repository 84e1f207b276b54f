//! Reorders the fields of C structs across a whole program, where the program cannot tell.
//!
//! `gather` turns each unit's syntax into facts, `solve` merges them into a reason to refuse each
//! struct or none, `order` packs the fields, and the [`Plan`] carries the result into the second
//! build or into a [`patch`]. The passes use the public SDK alone.
//!
//! This crate is private to the `sidepass` command, and has no stable API.

mod baseline;
mod facts;
mod gather;
mod order;
mod passes;
mod patch;
mod plan;
mod planner;
mod sets;
mod solve;
mod tokens;

pub use baseline::Baseline;
pub use facts::Program;
pub use passes::{StructFacts, StructReorder, StructSummary};
pub use patch::{Patch, patch};
pub use plan::Plan;

/// A short name for a value, which is the same in every release and on every machine.
fn digest(value: &impl serde::Serialize) -> String {
    let text = sidepass_sdk::json::to_vec(value).expect("its maps have text keys");
    blake3::hash(&text).to_hex()[..16].to_owned()
}

/// Reads a TOML file of ours, whose `format` must be `format`.
fn read_toml<T: serde::de::DeserializeOwned>(
    path: &std::path::Path,
    format: u32,
) -> anyhow::Result<T> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    let text = std::fs::read_to_string(path)?;
    let found = toml::from_str::<Header>(&text)?.format;
    anyhow::ensure!(
        found == format,
        "it has format {found}, and this sidepass reads format {format}"
    );
    Ok(toml::from_str(&text)?)
}
