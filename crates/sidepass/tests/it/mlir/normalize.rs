//! What `-p normalize` moves and renames, and what it must leave alone.

use std::process::Command;

use expect_test::expect;
use sidepass_harness::affine::passes::mlir_opt;
use sidepass_harness::mlir::{Checker, generator};
use sidepass_harness::{Run, check_all, files_in};

use super::{function, opt, run};
use crate::support::{HOSTS, SIDEPASS, Scratch, sidepass};

/// The names of the ops in a function, in their order after normalize.
fn order(ops: &str) -> String {
    names_in(&opt(&function(ops), "-pnormalize"))
}

fn names_in(text: &str) -> String {
    let names = text.lines().skip(2).filter_map(|line| {
        line.split_whitespace().find(|word| word.contains('.') && !word.starts_with('%'))
    });
    names.collect::<Vec<_>>().join(" ")
}

const SAMPLE: &str = "%two = arith.constant 2 : i32
    %0 = arith.muli %two, %a : i32
    %dead = arith.subi %a, %a : i32
    %1 = memref.load %m[%i] : memref<4xf32>
    memref.store %f, %m[%i] : memref<4xf32>
    cf.br ^bb2
    ^bb1: my.use %0, %1
    return
    ^bb2: cf.br ^bb1
    ^unreachable:";

#[test]
fn the_normal_form_is_the_same_on_every_machine() {
    expect![[r#"
        module {
          func.func @f(%arg0: index, %arg1: i32, %arg2: f32, %arg3: i1, %arg4: memref<4xf32>) {
            %load_3pz = memref.load %arg4[%arg0] : memref<4xf32>
            memref.store %arg2, %arg4[%arg0] : memref<4xf32>
            %subi_juv = arith.subi %arg1, %arg1 : i32
            %c2_i32 = arith.constant 2 : i32
            %muli_phg = arith.muli %arg1, %c2_i32 : i32
            cf.br ^bb_ldo
          ^bb_ldo:
            cf.br ^bb_jit
          ^bb_jit:
            my.use %muli_phg, %load_3pz
            return
          ^bb_bag:
            return
          }
        }
    "#]]
    .assert_eq(&opt(&function(SAMPLE), "-pnormalize"));
}

#[test]
fn each_step_can_be_turned_off() {
    let (source, plain) = (function(SAMPLE), opt(&function(SAMPLE), ""));
    assert_eq!(opt(&source, "-pnormalize:reorder=false,sort-operands=false,rename=false"), plain);
    assert_eq!(names_in(&opt(&source, "-pnormalize:reorder=false")), names_in(&plain));
    assert!(opt(&source, "-pnormalize:rename=false").contains("%0 = arith.muli %a, %two"));
    assert!(opt(&source, "-pnormalize:rename=false,sort-operands=false").contains("muli %two, %a"));
    let kept = opt(&source, "-pnormalize:keep-names");
    assert!(
        kept.contains("%dead = ") && kept.contains("^unreachable") && !kept.contains("%0"),
        "{kept}"
    );
}

#[test]
fn a_pure_op_sinks_to_its_user_but_a_division_stays_between_its_effects() {
    let around = |op| format!("my.first\n%x = {op} %a, %a : i32\nmy.second\nmy.use %x");
    assert_eq!(order(&around("arith.subi")), "my.first my.second arith.subi my.use");
    for op in ["arith.divsi", "arith.remui", "llvm.sdiv", "my.unknown"] {
        assert_eq!(order(&around(op)), format!("my.first {op} my.second my.use"));
    }
}

#[test]
fn no_op_enters_or_leaves_a_region() {
    let ops =
        "%x = arith.negf %f : f32\nmy.first\nscf.if %c {\n%y = math.sin %f : f32\nmy.use %x\n}";
    assert_eq!(order(ops), "my.first arith.negf scf.if my.use math.sin");
}

#[test]
fn linalg_moves_on_tensors_and_not_on_memrefs() {
    let around =
        |ty| format!("%x = linalg.copy ins(%m : {ty}) outs(%m : {ty})\nmy.effect\nmy.use %x");
    assert_eq!(order(&around("tensor<4xf32>")), "my.effect linalg.copy my.use");
    assert_eq!(order(&around("memref<4xf32>")), "linalg.copy my.effect my.use");
}

#[test]
fn an_op_is_as_pure_as_its_regions() {
    let around = |inner| {
        format!("%x = tensor.generate {{\n{inner}\ntensor.yield %f : f32\n}}\nmy.effect\nmy.use %x")
    };
    assert!(order(&around("")).starts_with("my.effect"));
    assert!(order(&around("my.inner")).starts_with("tensor.generate"));
}

/// Checks that `diff` tells two orders of ops apart exactly if `normalize` does, and says which.
fn order_counts(one: &str, other: &str) -> bool {
    let table = "[my]\npure = ['map']";
    let files = [("1.mlir", one), ("2.mlir", other), ("t.toml", table)];
    let [first, second] = ["1", "2"].map(|name| {
        let (code, text, error) = run(&files, &format!("opt {name}.mlir -pnormalize:table=t.toml"));
        assert_eq!(code, 0, "{error}");
        text
    });
    let code = run(&files, "diff 1.mlir 2.mlir --table t.toml").0;
    assert_eq!(code, i32::from(first != second), "{one}");
    code == 1
}

#[test]
fn an_op_is_as_pure_as_the_payload_that_it_names() {
    let tensors = "ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)";
    for (op, is_pure) in [
        (format!("linalg.map {{ math.sin }} {tensors}"), true),
        (format!("linalg.map {{ llvm.fneg }} {tensors} {{a.b = \"c.d @e\", f.g}}"), true),
        (format!("linalg.map {{ arith.divsi }} {tensors}"), false),
        (format!("linalg.map {{ func.call {{callee = @g}} }} {tensors}"), false),
        (format!("linalg.map {{call {{callee = @g}}}} {tensors}"), false),
        (format!("linalg.reduce {{my.sum}} {tensors} dimensions = [0]"), false),
        (format!("linalg.reduce {{ sum }} {tensors} dimensions = [0]"), false),
        (
            "stablehlo.reduce(%t init: %f) applies stablehlo.add across dimensions = [0]".into(),
            true,
        ),
        ("stablehlo.reduce(%t init: %f) applies my.add across dimensions = [0]".into(), false),
        ("stablehlo.abs %t {s = #sdy.sharding<@mesh, [a.b]>} : tensor<4x!q.u<i8>>".into(), true),
        ("llvm.mlir.addressof @g : !llvm.ptr".into(), true),
        ("my.map %t".into(), true),
        ("my.map @g(%t)".into(), false),
        ("\"my.map\"(%f) <{with = [@g]}> : (f32) -> f32".into(), false),
    ] {
        let program = |ops| function(&format!("%t = my.tensor\n{ops}\nmy.use %x"));
        let (first, last) = (format!("%x = {op}\nmy.effect"), format!("my.effect\n%x = {op}"));
        assert_eq!(order_counts(&program(first), &program(last)), !is_pure, "{op}");
    }
}

#[test]
fn nothing_comes_between_a_tail_call_and_its_return() {
    let spare = "%spare = llvm.mul %n, %n : i64";
    let program = |ops: String| {
        format!(
            "llvm.func @llvm.experimental.deoptimize.i64(...) -> i64\n\
             llvm.func @g(i64) -> i64\n\
             llvm.func @f(%n: i64) -> i64 {{\n{ops}\nllvm.return %r : i64\n}}"
        )
    };
    for (call, is_tied) in [
        ("llvm.call musttail @g(%n) : (i64)", true),
        (
            "llvm.call @llvm.experimental.deoptimize.i64() vararg(!llvm.func<i64 (...)>) [\"deopt\"()] : ()",
            true,
        ),
        ("llvm.call tail @g(%n) : (i64)", false),
    ] {
        let call = format!("%r = {call} -> i64");
        let [valid, spoiled] =
            [format!("{spare}\n{call}"), format!("{call}\n{spare}")].map(program);
        assert_eq!(order_counts(&valid, &spoiled), is_tied, "{call}");
        let scratch = Scratch::new();
        let custom = scratch.write("in.mlir", &valid);
        let generic = mlir_opt(&custom).arg("--mlir-print-op-generic").text().unwrap();
        for source in [valid, generic] {
            let normal = scratch.write("out.mlir", opt(&source, "-pnormalize"));
            Command::new("mlir-translate-22")
                .arg("--mlir-to-llvmir")
                .arg(normal)
                .succeed()
                .unwrap();
        }
    }
}

#[test]
fn a_call_with_a_handler_still_ends_its_block_in_a_compilers_dump() {
    let source = "int risky(int);
        int f(int a, int b) { int x = a * b + 3; try { return risky(a) + x; } catch (...) { return x; } }";
    for host in HOSTS {
        let scratch = Scratch::new();
        let mut compile = sidepass();
        compile.args(["cc", "-p", "identity", "--dump-ir", "dumps", host, "-O2", "-c"]);
        compile.arg(scratch.write("f.cpp", source)).current_dir(scratch.root()).succeed().unwrap();
        let dump = &files_in(&scratch.path("dumps"), &["mlir"]).unwrap()[0];
        let normal = sidepass().args(["opt", "-p", "normalize"]).arg(dump).text().unwrap();
        assert!(normal.contains("ends_block"), "{normal}");
        sidepass()
            .arg("diff")
            .arg(dump)
            .arg(scratch.write("normal.mlir", normal))
            .succeed()
            .unwrap();
    }
}

#[test]
fn the_blocks_of_an_unknown_op_keep_their_order() {
    let source = "spirv.func @f(%done: i1) \"None\" {
        spirv.mlir.loop {
          spirv.Branch ^header
        ^header: spirv.BranchConditional %done, ^merge, ^body
        ^body: spirv.Branch ^continue
        ^continue: spirv.Branch ^header
        ^merge: spirv.mlir.merge
        }
        spirv.Return
      }";
    let scratch = Scratch::new();
    mlir_opt(&scratch.write("out.mlir", opt(source, "-pnormalize"))).succeed().unwrap();
}

#[test]
fn a_table_adds_ops_and_overrides_them() {
    let source = function("%x = my.mix %f, %a\n%y = index.sub %i, %i\nmy.effect\nmy.use %x, %y");
    let table = "[my]\npure = ['mi*']\ncommutative = ['mix']\n[index]\neffects = ['sub']";
    let files = [("in.mlir", &*source), ("t.toml", table), ("bad.toml", "[my]\npur = []")];
    let (_, stdout, _) = run(&files, "opt in.mlir -pnormalize:table=t.toml,rename=false");
    assert_eq!(names_in(&stdout), "index.sub my.effect my.mix my.use");
    assert!(stdout.contains("my.mix %a, %f"), "{stdout}");
    let (code, _, stderr) = run(&files, "opt in.mlir -pnormalize:table=bad.toml");
    assert!(code == 2 && stderr.contains("line 2") && stderr.contains("`pur`"), "{stderr}");
}

#[test]
fn aliases_and_spacing_do_not_show_in_the_normal_form() {
    let inline =
        function("%x = my.op [affine_map<(i) -> (i)>,1] ( %a )\n\"my.use\"() {k = [1]} : () -> ()");
    let aliased = function("%y = my.op [#m, 1] (%a)\n\"my.use\"() {k = #k} : () -> ()");
    let aliases = "#unused = 2\n#k = [1]\n#m = affine_map<(d0) -> (d0)>\n";
    assert_eq!(opt(&inline, "-pnormalize"), opt(&format!("{aliases}{aliased}"), "-pnormalize"));
}

#[test]
fn an_op_with_an_optional_operand_does_not_swallow_the_next_result() {
    let checker = Checker::new(SIDEPASS.as_ref()).unwrap();
    let source = function("%x = arith.negf %f : f32\nvector.print\n\"my.use\"(%x) : (f32) -> ()");
    checker.check_file(&checker.save("in.mlir", source).unwrap()).unwrap();
}

#[test]
fn a_long_chain_needs_no_stack() {
    const LENGTH: usize = 100_000;
    let links: String =
        (1..LENGTH).map(|n| format!("%{n} = arith.subi %{}, %a : i32\n", n - 1)).collect();
    let text = opt(&function(&format!("%0 = arith.constant 0 : i32\n{links}")), "-pnormalize");
    assert_eq!(text.matches("arith.").count(), LENGTH);
}

#[test]
#[ignore = "reads ../shared"]
fn shared_generated_twins_have_one_normal_form_and_result() {
    check_all(0..5, |&seed| {
        let checker = Checker::new(SIDEPASS.as_ref())?;
        checker.check_result(&generator(500, seed).args(["--runnable", "--shuffle=1"]).text()?)?;
        checker.check_twins(1000, seed)
    })
    .unwrap();
}
