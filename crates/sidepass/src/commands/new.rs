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
    let sdk = sdk_source(args.sdk.as_deref())?;

    fs::create_dir_all(folder.join("src"))
        .with_context(|| format!("cannot make {}", folder.display()))?;
    for (file, template) in TEMPLATE {
        let pieces =
            template.split(SDK_PLACEHOLDER).map(|text| text.replace(NAME_PLACEHOLDER, &name));
        output::write_file(&folder.join(file), pieces.collect::<Vec<_>>().join(&sdk).as_bytes())?;
    }
    writeln!(
        anstream::stdout(),
        "Made the pass '{name}'. To try it, in {}:\n\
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

/// The dependency on the SDK that this program was built with, so that both speak one protocol.
fn sdk_source(chosen: Option<&Path>) -> Result<String> {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let git = option_env!("SIDEPASS_GIT_URL").zip(option_env!("SIDEPASS_GIT_REVISION"));
    if let (None, Some((url, revision))) = (chosen, git) {
        return Ok(format!("{{ git = {}, rev = {} }}", quoted(url), quoted(revision)));
    }
    let own_folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = chosen.map_or_else(|| own_folder.with_file_name("sidepass-sdk"), Path::to_owned);
    if folder.join("Cargo.toml").is_file() {
        let folder = folder.canonicalize()?;
        let text = folder.to_str().with_context(|| format!("{folder:?} is not UTF-8"))?;
        return Ok(format!("{{ path = {} }}", quoted(text)));
    }
    ensure!(chosen.is_none(), "there is no crate in {}", folder.display());
    // A packaged crate's folder has its version in its name.
    if own_folder.ends_with(env!("CARGO_PKG_NAME")) {
        output::warning(format_args!(
            "{} is gone, so the crate takes the SDK from the registry; --sdk names another copy",
            folder.display()
        ));
    }
    Ok(quoted(concat!("=", env!("CARGO_PKG_VERSION"))))
}
