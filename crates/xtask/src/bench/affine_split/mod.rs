//! Two guarded kernels, compiled through `mlir-opt-22` and LLVM at -O3, before and after
//! `affine-split`. Then the nests of `nests.rs`.

mod nests;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use sidepass_harness::affine::passes::{TO_LLVM, mlir_opt, opt};
use sidepass_harness::{Run, in_turns};

use crate::binaries;

const KERNELS: [(&str, &str); 2] = [
    ("2-D stencil", include_str!("stencil.mlir")),
    ("padded convolution", include_str!("convolution.mlir")),
];

const RUNS: usize = 9;

pub fn run() -> Result<()> {
    let sidepass = binaries::sidepass()?;
    let folder = tempfile::tempdir()?;
    let [before, after] = ["before.mlir", "after.mlir"].map(|name| folder.path().join(name));
    for (name, source) in KERNELS {
        fs::write(&before, source)?;
        opt(&sidepass, &["affine-split"], &before, &after)?;
        let (mut guarded, mut split) = (compile(&before)?, compile(&after)?);
        ensure!(guarded.text()? == split.text()?, "affine-split changed the {name}'s result");
        let rounds = in_turns([guarded, split], RUNS)?;
        let ([slow, fast], ratio) = (rounds.usages().map(|usage| usage.cpu), rounds.speedup(1));
        println!("{name}: {slow:.0?} before, {fast:.0?} after, {ratio:.2} times as fast");
    }
    nests::run(&sidepass, folder.path())
}

/// Links a kernel with the driver, and returns the command that runs it.
fn compile(kernel: &Path) -> Result<Command> {
    let [dialect, bitcode, driver, program] =
        ["llvm.mlir", "ll", "c", "out"].map(|extension| kernel.with_extension(extension));
    let mut lower = mlir_opt(kernel);
    lower.args(["--lower-affine", "--convert-func-to-llvm=use-bare-ptr-memref-call-conv"]);
    lower.args(TO_LLVM).arg("-o").arg(&dialect).succeed()?;
    let mut translate = Command::new("mlir-translate-22");
    translate.arg("--mlir-to-llvmir").arg(dialect).arg("-o").arg(&bitcode).succeed()?;
    fs::write(&driver, include_str!("driver.c"))?;
    Command::new("clang-22")
        .arg("-O3")
        .args([bitcode, driver])
        .arg("-o")
        .arg(&program)
        .succeed()?;
    Ok(Command::new(program))
}
