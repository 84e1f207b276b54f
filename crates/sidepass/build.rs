//! Embeds every file under `shims/`, and the header `wire.h`, which it generates.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use sidepass_wire::Abilities;

fn main() -> io::Result<()> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=shims");
    // Each compile starts this program twice. At a fixed address, like GCC's own cc1, it need not
    // relocate fifty pages of tables first.
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    fs::write(out.join("wire.h"), sidepass_wire::cpp_header())?;

    let root = package.join("shims");
    let mut table = entry(Path::new("wire.h"), &out.join("wire.h"))?;
    for file in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let file = file?.into_path();
        if file.is_file() {
            table += &entry(file.strip_prefix(&root).expect("it was found there"), &file)?;
        }
    }
    fs::write(out.join("shim_sources.rs"), format!("&[{table}]"))
}

/// A `Source` of `compiler/shim.rs`. `shims/README.md` describes the lines that it reads.
fn entry(name: &Path, file: &Path) -> io::Result<String> {
    let text = fs::read_to_string(file)?;
    let mut hasher = DefaultHasher::new();
    (name, &text).hash(&mut hasher);
    let mut offers = Abilities::empty();
    for words in text.lines().filter_map(|line| line.strip_prefix("// OFFERS:")) {
        offers.extend(words.split_whitespace().map(|word| {
            Abilities::from_name(word)
                .unwrap_or_else(|| panic!("{name:?} offers an unknown {word}"))
        }));
    }
    let is_optional = text.lines().any(|line| line == "// BUILT: on first need");
    let mut entry = format!("Source {{ name: {name:?}, contents: include_bytes!({file:?}), ");
    let (digest, offers) = (hasher.finish(), offers.bits());
    writeln!(entry, "digest: {digest}, offers: {offers}, is_optional: {is_optional} }},")
        .expect("strings grow");
    Ok(entry)
}
