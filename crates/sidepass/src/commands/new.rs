//! `sidepass new`: writes a crate with a working pass and a test.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::output;

/// A template's manifest has another name, or `cargo package` would leave its folder out.
const TEMPLATE: [(&str, &str); 4] = [
    ("Cargo.toml", include_str!("../../template/Cargo.toml.in")),
    (".gitignore", include_str!("../../template/gitignore")),
    ("README.md", include_str!("../../template/README.md")),
    ("src/main.rs", include_str!("../../template/src/main.rs")),
];

/// What the template calls the crate and its pass.
const NAME_PLACEHOLDER: &str = "my-pass";
const SDK_PLACEHOLDER: &str = "SDK_SOURCE";

/// Where `cargo xtask dist` puts the SDK, from the folder above the program's.
const PACKAGED_SDK: &str = "share/sidepass/crates/sidepass-sdk";

/// Cargo keeps these for its own folders and for Rust's libraries.
const RESERVED_NAMES: [&str; 6] =
    ["build", "deps", "examples", "incremental", "sidepass-sdk", "test"];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make; if it exists, it must be empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The name of the crate and of its pass [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// The folder of the sidepass-sdk crate [default: where this sidepass came from]
    #[arg(long, value_name = "DIR")]
    sdk: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = &args.folder;
    let is_free = !folder.exists() || folder.read_dir().is_ok_and(|mut all| all.next().is_none());
    ensure!(is_free, "{} exists, and is not an empty folder", folder.display());
    let name = match args.name {
        Some(name) => name,
        None => std::path::absolute(folder)?.file_name().unwrap_or_default().display().to_string(),
    };
    check_name(&name)?;
    let Sdk { dependency: sdk, origin } = find_sdk(args.sdk.as_deref())?;

    fs::create_dir_all(folder.join("src"))
        .with_context(|| format!("cannot make {}", folder.display()))?;
    for (file, template) in TEMPLATE {
        let pieces =
            template.split(SDK_PLACEHOLDER).map(|text| text.replace(NAME_PLACEHOLDER, &name));
        output::write_file(&folder.join(file), pieces.collect::<Vec<_>>().join(&sdk).as_bytes())?;
    }
    writeln!(
        anstream::stdout(),
        "Made the pass '{name}'. Its SDK is {origin}.\n\
         To try it, with Rust (https://rustup.rs), in {}:\n\
         \x20   cargo build --release\n\
         \x20   sidepass cc --server target/release/{name} -p {name} gcc -O2 -c FILE.c",
        folder.display()
    )?;
    Ok(ExitCode::SUCCESS)
}

fn check_name(name: &str) -> Result<()> {
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_'),
        "'{name}' cannot name a crate: start with a letter, and use letters, digits, - and _; \
         choose another with --name"
    );
    ensure!(
        !RESERVED_NAMES.contains(&name),
        "the name '{name}' is taken; choose another with --name"
    );
    Ok(())
}

struct Sdk {
    /// As a manifest says it.
    dependency: String,
    /// As the user is told.
    origin: String,
}

/// The SDK that this program was built with, so that both speak one protocol.
fn find_sdk(chosen: Option<&Path>) -> Result<Sdk> {
    if let Some(folder) = chosen {
        return sdk_in(folder, "the one that --sdk names")?
            .with_context(|| format!("there is no crate in {}", folder.display()));
    }
    if option_env!("SIDEPASS_IS_PACKAGED").is_some() {
        let program = std::env::current_exe()?;
        let folder = program.ancestors().nth(2).unwrap_or(Path::new("/")).join(PACKAGED_SDK);
        return sdk_in(&folder, "the source that was installed with sidepass")?.with_context(
            || {
                format!(
                    "the SDK's source should be in {}; install the whole package, and not only its \
                 program, or name a copy with --sdk",
                    folder.display()
                )
            },
        );
    }
    let own_folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = own_folder.with_file_name("sidepass-sdk");
    if let Some(sdk) = sdk_in(&folder, "the source that sidepass was built from")? {
        return Ok(sdk);
    }
    // A packaged crate's folder has its version in its name.
    if own_folder.ends_with(env!("CARGO_PKG_NAME")) {
        output::warning(format_args!(
            "{} is gone, so the crate takes the SDK from the registry; --sdk names another copy",
            folder.display()
        ));
    }
    let version = env!("CARGO_PKG_VERSION");
    let origin = format!("sidepass-sdk {version}, from cargo's registry");
    Ok(Sdk { dependency: format!("\"={version}\""), origin })
}

fn sdk_in(folder: &Path, what: &str) -> Result<Option<Sdk>> {
    if !folder.join("Cargo.toml").is_file() {
        return Ok(None);
    }
    let folder = folder.canonicalize()?;
    let text = folder.to_str().with_context(|| format!("{folder:?} is not UTF-8"))?;
    let dependency = format!("{{ path = {} }}", toml::Value::from(text));
    Ok(Some(Sdk { dependency, origin: format!("{what}, in {text}") }))
}
