//! The passes that `-p` can name: those of the user's binaries, and the built-in ones.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use sidepass_wire::{Manifest, PROTOCOL_VERSION, PassInfo, Reader};

use super::absolute;
use crate::cache::{self, Stamp};

/// The passes of this program.
pub fn built_in_passes() -> sidepass_sdk::Server {
    sidepass_passes::server().pass(crate::format::Normalize)
}

pub struct Catalog {
    /// Binaries with their passes, this program last: a user's pass hides a built-in namesake.
    servers: Vec<(PathBuf, Manifest)>,
}

impl Catalog {
    pub fn load(binaries: &[PathBuf]) -> Result<Self> {
        let mut servers = Vec::new();
        for binary in binaries {
            let path = locate_server(binary)?;
            let manifest = cache::remember("manifest", &path, |sources| {
                sources.push(Stamp::of(&path));
                describe(&path)
            })?;
            servers.push((path, manifest));
        }
        let own_path = env::current_exe().context("cannot find the sidepass program itself")?;
        servers.push((own_path, built_in_passes().manifest()));
        Ok(Self { servers })
    }

    /// The binary of the built-in passes.
    pub fn own_path(&self) -> &Path {
        &self.servers[self.servers.len() - 1].0
    }

    /// Every pass, with its binary.
    pub fn passes(&self) -> impl Iterator<Item = (&Path, &PassInfo)> {
        self.servers
            .iter()
            .flat_map(|(path, manifest)| manifest.passes.iter().map(|pass| (path.as_path(), pass)))
    }

    pub fn find(&self, name: &str) -> Result<(&Path, &PassInfo)> {
        self.passes().find(|(_, pass)| pass.name == name).with_context(|| {
            let known: Vec<&str> = self.passes().map(|(_, pass)| pass.name.as_str()).collect();
            format!("there is no pass '{name}'; the passes are: {}", known.join(", "))
        })
    }
}

/// A bare name is a file here, or else a program on `PATH`.
pub fn locate_server(binary: &Path) -> Result<PathBuf> {
    if binary.is_file() {
        return absolute(binary);
    }
    which::which(binary)
        .ok()
        .with_context(|| format!("there is no pass binary {}", binary.display()))
}

fn describe(binary: &Path) -> Result<Manifest> {
    let name = binary.display();
    let output = Command::new(binary)
        .arg("describe")
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run the pass binary {name}"))?;
    // The binary's `main` may have printed something of its own first.
    let magic = Manifest::MAGIC;
    let start = output.stdout.windows(magic.len()).position(|window| window == magic);
    let start = start.with_context(|| {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let message = format!("{name} is not a pass binary: it lists no passes\n{complaint}");
        message.trim_end().to_owned()
    })?;
    let mut input = Reader::new(&output.stdout[start + magic.len()..]);
    let unreadable = || format!("cannot read the list of passes of {name}");
    let version: u64 = input.number().with_context(unreadable)?;
    ensure!(
        (1..=PROTOCOL_VERSION).contains(&version),
        "{name} was built for protocol version {version}, but this sidepass speaks version \
         {PROTOCOL_VERSION}; rebuild it against sidepass-sdk {}",
        env!("CARGO_PKG_VERSION")
    );
    input.version = version;
    input.get().with_context(unreadable)
}
