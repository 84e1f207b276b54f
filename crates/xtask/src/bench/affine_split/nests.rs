//! Guarded nests, tiled in several ways, under `mlir-runner-22 -O3` before and after
//! `affine-split`. The runner compiles for this very processor, with all of its vector ops.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use sidepass_harness::Run;
use sidepass_harness::affine::passes::{mlir_opt, opt, run_at};

const MATRIX: &str = "memref<256x256xf32>";

/// The flags of `mlir-opt-22` for each column, after a tile size.
const TILINGS: [(u32, &str); 9] = [
    (0, ""),
    (2, ""),
    (5, ""),
    (8, ""),
    (32, ""),
    (32, "--canonicalize"),
    (32, "--affine-loop-normalize"),
    (32, "--affine-loop-tile=tile-size=4"),
    (100, ""),
];

struct Nest {
    name: &'static str,
    /// The ends of the indices `i`, `j`, `p` and `q`.
    ends: &'static [u32],
    guard: &'static str,
    /// The element that is added to `out[i, j]` where the guard holds.
    source: &'static str,
    /// Whether zero is added elsewhere. If not, nothing happens there.
    pads: bool,
}

const PADDED_3X3: Nest = Nest {
    name: "3 x 3, padded",
    ends: &[256, 256, 3, 3],
    guard: "i + p >= 1, i + p <= 256, j + q >= 1, j + q <= 256",
    source: "%i + %p - 1, %j + %q - 1",
    pads: true,
};
const TRIANGLE: Nest =
    Nest { name: "triangle", ends: &[256, 256], guard: "j <= i", source: "%i, %j", pads: false };

const NESTS: [Nest; 10] = [
    PADDED_3X3,
    Nest { name: "3 x 3, skipped", pads: false, ..PADDED_3X3 },
    Nest {
        name: "5 x 5, padded",
        ends: &[256, 256, 5, 5],
        guard: "i + p >= 2, i + p <= 257, j + q >= 2, j + q <= 257",
        source: "%i + %p - 2, %j + %q - 2",
        pads: true,
    },
    Nest {
        name: "9 taps, skipped",
        ends: &[256, 256, 9],
        guard: "j + p >= 4, j + p <= 259",
        source: "%i, %j + %p - 4",
        pads: false,
    },
    Nest {
        name: "3 x 3, stride 2",
        ends: &[128, 128, 3, 3],
        guard: "2 * i + p >= 1, 2 * j + q >= 1",
        source: "%i * 2 + %p - 1, %j * 2 + %q - 1",
        pads: true,
    },
    Nest { name: "frame", guard: "i >= 2, i <= 253, j >= 2, j <= 253", pads: true, ..TRIANGLE },
    Nest { name: "right half", guard: "j >= 128", ..TRIANGLE },
    TRIANGLE,
    Nest { name: "band", guard: "j - i + 8 >= 0, i - j + 8 >= 0", ..TRIANGLE },
    Nest { name: "diagonal", guard: "i == j", ..TRIANGLE },
];

pub fn run(sidepass: &Path, folder: &Path) -> Result<()> {
    let titles = TILINGS.map(|(size, flag)| format!("{size} {flag}").trim().to_owned());
    println!("times as fast, or = if unchanged, at tile sizes {}", titles.join("; "));
    let [source, before, after] = ["source", "before", "after"].map(|name| folder.join(name));
    for nest in &NESTS {
        fs::write(&source, nest.text())?;
        print!("{:16}", nest.name);
        for (size, flag) in TILINGS {
            let mut tile = mlir_opt(&source);
            tile.args((size > 0).then(|| format!("--affine-loop-tile=tile-size={size}")));
            tile.args(flag.split_whitespace()).arg("-o").arg(&before).succeed()?;
            opt(sidepass, &["affine-split"], &before, &after)?;
            let (before, after) = (function_in(&before)?, function_in(&after)?);
            if before == after {
                print!("{:>7}", "=");
            } else {
                print!("{:7.2}", speed_up(&before, &after, folder)?);
            }
        }
        println!();
    }
    Ok(())
}

impl Nest {
    fn text(&self) -> String {
        let Nest { ends, guard, source, .. } = self;
        let dims = &["i", "j", "p", "q"][..ends.len()];
        let open =
            dims.iter().zip(*ends).map(|(dim, end)| format!("affine.for %{dim} = 0 to {end} {{\n"));
        let test = format!(
            "affine.if affine_set<({}) : ({guard})>(%{})",
            dims.join(", "),
            dims.join(", %")
        );
        let load = |name| format!("%{name} = affine.load %in[{source}] : {MATRIX}");
        let add = format!(
            "%old = affine.load %out[%i, %j] : {MATRIX}
             %new = arith.addf %v, %old : f32
             affine.store %new, %out[%i, %j] : {MATRIX}"
        );
        let body = if self.pads {
            let value = load("a");
            format!(
                "%v = {test} -> f32 {{ {value} affine.yield %a : f32 }} else {{ affine.yield %zero : f32 }} {add}"
            )
        } else {
            format!("{test} {{ {} {add} }}", load("v"))
        };
        format!(
            "func.func @nest(%in: {MATRIX}, %out: {MATRIX}) {{
               %zero = arith.constant 0.0 : f32
               {} {body} {} return }}",
            open.collect::<String>(),
            "}".repeat(ends.len())
        )
    }
}

/// The function of a file, with no module around it and no alias in it.
fn function_in(file: &Path) -> Result<String> {
    let text = mlir_opt(file).arg("--mlir-print-local-scope").text()?;
    let inside = text.trim().strip_prefix("module {").and_then(|rest| rest.strip_suffix('}'));
    Ok(inside.context("mlir-opt printed no module")?.into())
}

/// The median ratio of the CPU times of two versions, which take turns in one process.
fn speed_up(before: &str, after: &str, folder: &Path) -> Result<f64> {
    let versions = before.replace("@nest", "@before") + &after.replace("@nest", "@after");
    let program = folder.join("race");
    fs::write(&program, versions + include_str!("race.mlir"))?;
    let times =
        run_at("-O3", &program, true)?.lines().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    let mut ratios: Vec<_> = times.chunks(2).map(|pair| pair[0] / pair[1].max(1.0)).collect();
    ratios.sort_by(f64::total_cmp);
    Ok(ratios[ratios.len() / 2])
}
