//! Files as projects keep them: in parts, in git, and in dialects that are not read natively.

use std::process::Command;

use expect_test::expect;
use sidepass_harness::Run;
use sidepass_harness::mlir::mlir_opt;

use super::{function, opt, run};
use crate::support::{SIDEPASS, Scratch};

fn is_same(old: &str, new: &str) -> bool {
    let (code, _, stderr) = run(&[("a.mlir", old), ("b.mlir", new)], "diff a.mlir b.mlir");
    assert!(code < 2, "{stderr}");
    code == 0
}

#[test]
fn the_number_of_a_distinct_attribute_is_a_name_but_sharing_one_counts() {
    let forms = [
        "\"my.op\"() {id = distinct[N]<>} : () -> ()",
        "my.op {id = distinct[N]<1>}",
        "my.op #my.scope<id = distinct[N]<>>",
    ];
    for form in forms {
        let text = |ids: [u32; 3]| ids.map(|id| form.replace('N', &id.to_string())).join("\n");
        assert!(is_same(&text([0, 1, 0]), &text([7, 3, 7])), "{form}");
        assert!(!is_same(&text([0, 1, 0]), &text([0, 1, 1])), "{form}");
        assert!(!is_same(&text([0, 0, 0]), &text([0, 0, 1])), "{form}");
        assert_eq!(opt(&text([0, 1, 0]), "-pnormalize"), opt(&text([7, 3, 7]), "-pnormalize"));
    }
    let functions = |id| {
        format!(
            "func.func private @f() attributes {{k = distinct[0]<>}}\nfunc.func private @g() attributes {{k = distinct[{id}]<>}}"
        )
    };
    assert!(!is_same(&functions(0), &functions(1)));
}

#[test]
fn names_in_the_text_of_an_unknown_op_are_only_names() {
    let declaration = |name, ty| format!("tt.func private @f(%{name}: {ty}, %n: i32)");
    assert!(is_same(&declaration("p", "f32"), &declaration("arg0", "f32")));
    assert!(!is_same(&declaration("p", "f32"), &declaration("p", "f64")));
    assert_eq!(
        opt(&declaration("p", "f32"), "-pnormalize"),
        opt(&declaration("q", "f32"), "-pnormalize")
    );
    for header in ["(%N: i32)", "(%N = %a)", "%N"] {
        let region =
            |name| format!("{} {{\n%v = my.use %{name}\nmy.end %v\n}}", header.replace('N', name));
        let siblings =
            |second| function(&format!("my.op first {} second {}", region("x"), region(second)));
        assert!(is_same(&siblings("x"), &siblings("y")), "{header}");
    }
}

#[test]
fn files_in_parts_are_compared_part_by_part() {
    let part = |name, value| format!("func.func @{name}() {{\nmy.op {value}\nreturn\n}}\n");
    let invalid = "// expected-error\nfunc.func @bad(\n".to_owned();
    let old = [part("f", 1), invalid.clone(), part("f", 2), part("g", 3)].join("// -----\n");
    let new =
        [part("new", 0), part("f", 1), invalid, part("f", 5), part("g", 3)].join("// -----\n");
    assert!(is_same(&old, &old));
    expect![[r#"
        --- a.mlir
        +++ b.mlir
        @@ part 1: @new, added
        +     1: func.func @new() {…}
        @@ part 4: @f
        -    10: my.op 2
        +    15: my.op 5
                       ^
    "#]]
    .assert_eq(&run(&[("a.mlir", &old), ("b.mlir", &new)], "diff a.mlir b.mlir").1);
    let linked = |value| format!("#k = 1\n// -----\nmy.op #k, {value}");
    assert!(!is_same(&linked(1), &linked(2)));
}

#[test]
fn a_folder_diff_takes_the_files_of_other_tools_and_names_those_that_it_skips() {
    let names = [
        "a/k.ttir",
        "b/k.ttir",
        "a/k.ttgir",
        "b/k.ttgir",
        "a/k.pto",
        "b/k.pto",
        "a/k.ll",
        "b/k.ll",
        "a/k.ptx",
    ];
    let texts = names.map(|name| match name.ends_with(".ll") {
        true => format!("@g = global i8 {}", name.as_bytes()[0]),
        false => format!("my.op {}", &name[..1]),
    });
    let files: Vec<_> = names.into_iter().zip(texts.iter().map(String::as_str)).collect();
    let (code, stdout, stderr) = run(&files, "diff a b");
    assert_eq!((code, stdout.matches("+++ ").count()), (1, 4));
    assert!(stderr.contains("not compared") && stderr.contains("k.ptx"), "{stderr}");
}

#[test]
fn the_tables_let_independent_ops_change_places_and_no_others() {
    let vtensor = "!torch.vtensor<[2],f32>";
    let [relu, tanh] =
        ["relu", "tanh"].map(|op| format!("torch.aten.{op} %f : {vtensor} -> {vtensor}"));
    let load = "tt.load %a : !tt.ptr<f32>";
    let pairs = [
        (&*relu, &*tanh, true),
        (&relu, "torch.constant.int 1", true),
        (&relu, "torch.aten.relu_ %f : !torch.tensor -> !torch.tensor", false),
        (&relu, "torch.aten.dropout %f, %a, %c : !torch.vtensor", false),
        (&relu, "torch.aten.batch_norm %f, %f : !torch.vtensor", true),
        (&relu, "torch.aten.batch_norm %f, %f : !torch.tensor", false),
        (&relu, "torch.operator \"onnx.Relu\"(%f) : (f32) -> f32", true),
        (&relu, "torch.operator \"my.print\"(%f) : (f32) -> f32", false),
        ("\"onnx.Relu\"(%f) : (f32) -> f32", "onnx.Constant dense<1.0> : tensor<f32>", true),
        ("\"onnx.Bernoulli\"(%f) : (f32) -> f32", "\"onnx.RandomNormal\"() : () -> f32", false),
        (load, "tt.splat %a : i32 -> tensor<4xi32>", true),
        (load, "tt.load %i {isVolatile = false} : !tt.ptr<f32>", true),
        (load, "tt.load %i {isVolatile = true} : !tt.ptr<f32>", false),
        (load, "tt.atomic_rmw add, acq_rel, gpu, %i, %a : (i32) -> i32", false),
        ("comb.xor bin %a, %a : i32", "comb.icmp eq %a, %a : i32", true),
        ("flow.tensor.splat %f : tensor<4xf32>", "hal.interface.workgroup.id[0] : index", true),
    ];
    for (first, second, is_quiet) in pairs {
        let [x, y] = [format!("%x = {first}\n"), format!("%y = {second}\n")];
        let [old, new] =
            [x.clone() + &y, y + &x].map(|ops| function(&format!("{ops}my.use %x, %y")));
        assert_eq!(is_same(&old, &new), is_quiet, "{first} and {second}");
    }
    let sum =
        |operands| function(&format!("%b = my.make\n%x = comb.add {operands} : i32\nmy.use %x"));
    assert!(is_same(&sum("%a, %b"), &sum("%b, %a")));
}

#[test]
fn a_changed_constant_changes_only_its_line_and_those_of_its_users() {
    let scratch = Scratch::new();
    let source = function(
        "%one = arith.constant 1 : index\n%end = arith.constant 8 : index
         scf.for %j = %i to %end step %one { scf.for %k = %i to %end step %one {
           memref.store %f, %m[%k] : memref<4xf32>
         } }",
    );
    let old =
        mlir_opt().arg("--convert-scf-to-cf").arg(scratch.write("in.mlir", source)).text().unwrap();
    let [old, new] =
        [old.clone(), old.replace("constant 8", "constant 9")].map(|it| opt(&it, "-pnormalize"));
    let changed: Vec<_> = new.lines().filter(|line| !old.contains(line)).collect();
    assert!(changed.len() == 3 && changed.iter().all(|line| line.contains("%c9")), "{changed:#?}");
}

#[test]
fn git_shows_changed_comments_and_goes_on_past_any_file() {
    let scratch = Scratch::new();
    let git = |args: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=t", "-c", "user.email=t@example.org", "-c"]);
        git.arg(format!("diff.sidepass.textconv={SIDEPASS} textconv"));
        git.args(args.split(' ')).current_dir(scratch.root()).text().unwrap()
    };
    git("init -q");
    scratch.write(".gitattributes", "*.mlir diff=sidepass\n*.ll diff=sidepass\n");
    for (name, word) in [("x", "old"), ("y", "new")] {
        let part = format!(
            "func.func @f(%{name}: i8) {{\n  my.op \"// no\" %{name} // CHECK: {word}\n  return\n}}\n"
        );
        scratch.write("parts.mlir", format!("{part}// -----\nfunc.func @f({word}\n"));
        scratch.write("bytes.mlir", [b"\xff", word.as_bytes(), b"\n"].concat());
        scratch.write(
            "ir.ll",
            format!("; CHECK: {word}\ndefine i8 @f(i8 %{name}) {{\n  ret i8 %{name}\n}}\n"),
        );
        git("add -A");
        git("commit -qm change");
    }
    let log = git("log -p -1 --format= -- parts.mlir ir.ll");
    let changed: Vec<_> =
        log.lines().filter(|it| it.starts_with('+') && !it.starts_with("+++")).collect();
    assert_eq!(changed, ["+; CHECK: new", "+// CHECK: new", "+func.func @f(new"]);
    git("log -p --output=all");
}
