//! Reorders the fields of C structs across a whole program, where the program cannot tell.
//!
//! `c` parses each unit's tokens, and `gather` lowers them to facts. `solve` follows the pointers of
//! all units, and gives each struct a reason to refuse it, or the pins that it must keep. `order`
//! packs the fields, and the [`Plan`] carries the result into the second build or into a [`patch`].
//! A [`Profile`] of the running program lets a [`Report`] say what each struct is worth.
//!
//! This crate is private to the `sidepass` command, and has no stable API.

mod baseline;
mod c;
mod code;
mod facts;
mod first_facts;
mod gather;
mod objects;
mod order;
mod passes;
mod patch;
mod plan;
mod planner;
mod profile;
mod recheck;
mod report;
mod solve;
mod stored;
mod tokens;

use std::io::Read;

pub use baseline::Baseline;
pub use facts::Program;
pub use objects::Link;
pub use passes::{StructFacts, StructProfile, StructReorder, StructSummary};
pub use patch::{Patch, patch};
pub use plan::Plan;
pub use planner::Wishes;
pub use profile::Profile;
pub use report::Report;

/// A short name for a value, which is the same in every release and on every machine.
fn digest(value: &impl serde::Serialize) -> String {
    let text = sidepass_sdk::json::to_vec(value).expect("its maps have text keys");
    blake3::hash(&text).to_hex()[..16].to_owned()
}

fn read_bytes(path: &std::path::Path, max_bytes: u64) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    let limit = max_bytes >> 20;
    anyhow::ensure!(bytes.len() as u64 <= max_bytes, "it is larger than the limit of {limit} MiB");
    Ok(bytes)
}

fn read_text(path: &std::path::Path, max_bytes: u64) -> anyhow::Result<String> {
    Ok(String::from_utf8(read_bytes(path, max_bytes)?)?)
}

/// Reads a TOML file of ours, whose `format` must be from 1 to `newest`.
fn read_toml<T: serde::de::DeserializeOwned>(
    path: &std::path::Path,
    newest: u32,
    max_bytes: u64,
) -> anyhow::Result<T> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    let text = read_text(path, max_bytes)?;
    let found = toml::from_str::<Header>(&text)?.format;
    anyhow::ensure!(
        (1..=newest).contains(&found),
        "it has format {found}, and this sidepass reads up to format {newest}"
    );
    Ok(toml::from_str(&text)?)
}
