//! `diff`, `normalize` and `view` on LLVM IR, with LLVM's own tools as judges.

#[path = "../../../../fuzz/fuzz_targets/survive_llvm.rs"]
mod survive;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use expect_test::expect;
use sidepass_harness::llvm_ir::{Edit, check_file};
use sidepass_harness::{Run, check_all, files_in, root};

use crate::mlir::{run, run_in};
use crate::support::{SIDEPASS, Scratch, sidepass};

fn sample(name: &str) -> PathBuf {
    root().join("tests/llvm").join(name)
}

fn emit(scratch: &Scratch, command: &str, name: &str) -> PathBuf {
    let mut words = command.split(' ');
    let mut clang = Command::new(words.next().unwrap());
    clang.args(words).args(["-w", "-emit-llvm", "-o"]).arg(scratch.path(name));
    clang.arg(sample("program.cpp")).succeed().unwrap();
    scratch.path(name)
}

fn diff(old: &str, new: &str, flags: &str) -> (i32, String) {
    let (code, stdout, stderr) =
        run(&[("a.ll", old), ("b.ll", new)], &format!("diff a.ll b.ll {flags}"));
    assert_eq!(stderr, "");
    (code, stdout)
}

fn function(body: &str) -> String {
    let body = body.replace("; ", "\n  ");
    format!(
        "declare void @use(...)\ndefine void @f(i32 %a, i32 %b, ptr %p, i1 %c) {{\n  {body}\n  ret void\n}}\n"
    )
}

#[test]
fn a_program_equals_its_twin_and_its_normal_form_which_does_the_same() {
    check_all(["clang++-22 -O0", "clang++-22 -O2 -g", "clang++-19 -O2 -g"], |command| {
        let scratch = Scratch::new();
        let plain = emit(&scratch, &format!("{command} -S"), "plain.ll");
        let twin = emit(&scratch, &format!("{command} -S -fno-discard-value-names"), "twin.ll");
        check_file(SIDEPASS.as_ref(), &plain, &twin, &scratch.path("normal.ll"))?;
        let [expected, found] = ["plain.ll", "normal.ll"].map(|name| {
            Command::new("clang++-22")
                .args([name, "-w"])
                .current_dir(scratch.root())
                .succeed()
                .unwrap();
            Command::new(scratch.path("a.out")).text().unwrap()
        });
        assert_eq!(expected, found);
        let normal = |name| run_in(&scratch, &format!("opt -pnormalize --no-locations {name}")).1;
        assert_eq!(normal("plain.ll"), normal("twin.ll"));
        Ok(())
    })
    .unwrap();
}

#[test]
fn debug_info_counts_only_with_locations() {
    let scratch = Scratch::new();
    emit(&scratch, "clang++-22 -O0 -S", "plain.ll");
    emit(&scratch, "clang++-22 -O0 -S -g", "debug.ll");
    assert_eq!(run_in(&scratch, "diff plain.ll debug.ll"), (0, String::new(), String::new()));
    scratch.write(
        "moved.ll",
        scratch.read("debug.ll").replacen("!DILocation(line: ", "!DILocation(line: 9", 1),
    );
    scratch
        .write("renamed.ll", scratch.read("debug.ll").replace("name: \"blend\"", "name: \"mix\""));
    for other in ["plain.ll", "moved.ll", "renamed.ll"] {
        assert_eq!(run_in(&scratch, &format!("diff debug.ll {other}")).0, 0, "{other}");
        assert_eq!(run_in(&scratch, &format!("diff debug.ll {other} --locations")).0, 1, "{other}");
    }
}

#[test]
fn rare_syntax_means_to_llvm_what_it_meant_before() {
    let (scratch, file) = (Scratch::new(), sample("rare.ll"));
    let printed = |path: &PathBuf| {
        Command::new("opt-22").arg("-S").stdin(fs::File::open(path).unwrap()).text().unwrap()
    };
    sidepass().args(["opt", "-o"]).args([&scratch.path("copy.ll"), &file]).succeed().unwrap();
    assert_eq!(printed(&scratch.path("copy.ll")), printed(&file));
    let respaced =
        fs::read_to_string(&file).unwrap().replace(", ", " ,\t").replace("a ,\tb", "a, b");
    let twin = scratch.write("twin.ll", format!("\u{feff}{}", respaced.replace('\n', "\r\n")));
    check_file(SIDEPASS.as_ref(), &file, &twin, &scratch.path("normal.ll")).unwrap();
    // Numbers must ascend even if nothing is renamed.
    let reordered = sidepass().args(["opt", "-pnormalize:rename=false"]).arg(&file).text().unwrap();
    printed(&scratch.write("reordered.ll", reordered));
}

#[test]
fn each_edit_of_one_token_is_reported_as_its_instruction() {
    let scratch = Scratch::new();
    let file = emit(&scratch, "clang++-22 -O2 -S", "plain.ll");
    check_all(0..16, |&seed| {
        let copy = scratch.path(&format!("{seed}.ll"));
        Edit::make(&file, &copy, seed)?.check(SIDEPASS.as_ref(), &file, &copy)
    })
    .unwrap();
}

#[test]
fn what_may_change_places_and_what_may_not() {
    let uses = "call void (...) @use(i32 %x, i32 %y)";
    let pairs = [
        ("%x = add i32 %a, 1", "%y = mul i32 %b, %a", true),
        ("%x = load i32, ptr %p", "%y = sdiv i32 %a, %b", true),
        ("%x = call i32 @llvm.abs.i32(i32 %a, i1 true)", "%y = call i32 %p()", true),
        ("%x = sdiv i32 %a, %b", "%y = call i32 %p()", false),
        ("%x = load volatile i32, ptr %p", "%y = load i32, ptr %p", false),
        ("%x = load atomic i32, ptr %p acquire, align 4", "%y = load i32, ptr %p", false),
        ("%x = brandnew i32 %a", "%y = load i32, ptr %p", false),
    ];
    for (first, second, is_same) in pairs {
        let [old, new] =
            [[first, second], [second, first]].map(|[x, y]| function(&format!("{x}; {y}; {uses}")));
        assert_eq!(diff(&old, &new, "").0 == 0, is_same, "{first} and {second}");
    }
    let swaps = [
        ("add nsw i32 L, R", true),
        ("icmp ne i32 L, R", true),
        ("call i32 @llvm.smax.i32(i32 L, i32 R)", true),
        ("call i32 @llvm.smax.i32(i32 noundef L, i32 R)", false),
        ("sub i32 L, R", false),
        ("icmp slt i32 L, R", false),
    ];
    let nested = "zext (i1 icmp eq (ptr @f, ptr @use) to i32)";
    let [old, new] = [["%a", nested], [nested, "%a"]]
        .map(|[x, y]| function(&format!("%x = icmp ult i32 {x}, {y}")));
    assert_eq!(diff(&old, &new, "").0, 1);
    for ((op, is_same), other) in swaps.into_iter().flat_map(|swap| [(swap, "%b"), (swap, "7")]) {
        let text =
            |left, right| function(&format!("%x = {}", op.replace('L', left).replace('R', right)));
        assert_eq!(diff(&text("%a", other), &text(other, "%a"), "").0 == 0, is_same, "{op}");
    }
    let merge = |phis: &str| {
        function(&format!(
            "br i1 %c, label %l, label %r; l: br label %m; r: br label %m; m: {phis}; {uses}"
        ))
    };
    let old = merge("%x = phi i32 [ 1, %l ], [ %a, %r ]; %y = phi i32 [ 1, %l ], [ 2, %r ]");
    let [same, other] = ["[ 2, %r ], [ 1, %l ]", "[ 1, %r ], [ 2, %l ]"].map(|entries| {
        merge(&format!("%y = phi i32 {entries}; %x = phi i32 [ %a, %r ], [ 1, %l ]"))
    });
    assert_eq!([diff(&old, &same, "").0, diff(&old, &other, "").0], [0, 1]);
}

#[test]
fn metadata_counts_by_what_it_says_and_by_who_shares_it() {
    let text = |scopes: [u32; 3], name: &str, count: u32| {
        let loads = scopes.map(|scope| format!("load volatile i32, ptr %p, !noalias !{scope}"));
        function(&format!(
            "{}; store i32 0, ptr %p, !note !5; br label %l; l: br i1 %c, label %l, label %e, !llvm.loop !7; e:",
            loads.join("; ")
        )) + &format!(
            "!0 = !{{!2}}\n!1 = !{{!3}}\n!2 = distinct !{{!2, !4, !\"f: %p\"}}\n!3 = distinct !{{!3, !4}}\n\
                 !4 = distinct !{{!4}}\n!5 = !{{!6}}\n!6 = !{{!\"{name}\"}}\n!7 = distinct !{{!7, !8}}\n\
                 !8 = !{{!\"llvm.loop.unroll.count\", i32 {count}}}\n"
        )
    };
    assert_eq!(diff(&text([0, 0, 0], "int", 4), &text([1, 1, 1], "int", 4), "").0, 0);
    assert_eq!(
        diff(&text([0, 0, 0], "int", 4), &text([0, 0, 0], "long", 4), "--ignore-attr note").0,
        0
    );
    expect![[r#"
        --- a.ll
        +++ b.ll
        @@ metadata
        -    19: !7 = distinct !{!7, !8}
        +    19: !7 = distinct !{!7, !8}
        -    20:   !8 = !{!"llvm.loop.unroll.count", i32 4}
        +    20:   !8 = !{!"llvm.loop.unroll.count", i32 8}
                                                         ^
        @@ @f
        -     3: %1 = load volatile i32, ptr %p, !noalias !0
        +     3: %1 = load volatile i32, ptr %p, !noalias !0
        -     6: store i32 0, ptr %p, !note !5
        +     6: store i32 0, ptr %p, !note !5
                                            ^^
        -    18:   !6 = !{!"int"}
        +    18:   !6 = !{!"long"}
                          ^^^^^^^
    "#]]
    .assert_eq(&diff(&text([0, 0, 0], "int", 4), &text([0, 1, 1], "long", 8), "").1);
}

#[test]
fn a_group_that_changed_is_reported_once_and_a_new_string_renames_no_other() {
    let text = |strings: &[&str], attribute| {
        let name =
            |text: &str| format!("@.str.{}", strings.iter().position(|it| *it == text).unwrap());
        let globals = strings
            .iter()
            .map(|it| format!("{} = private constant [1 x i8] c\"{it}\"\n", name(it)));
        let calls = ["a", "b"].map(|it| format!("call void (...) @use(ptr {}) #0", name(it)));
        format!(
            "{}{}attributes #0 = {{ {attribute} }}\n",
            globals.collect::<String>(),
            function(&calls.join("; "))
        )
    };
    expect![[r#"
        --- a.ll
        +++ b.ll
        @@ metadata
        -     9: #0 = { nounwind }
        +    10: #0 = { cold nounwind }
                        ^^^^
                   2 uses differ only in this
        @@ @.str.0, added
        +     1: @.str.0 = private constant [1 x i8] c"c"
    "#]]
    .assert_eq(
        &diff(&text(&["a", "b"], "nounwind"), &text(&["c", "a", "b"], "cold nounwind"), "").1,
    );
}

#[test]
fn an_edit_that_makes_a_duplicate_is_reported_where_it_is() {
    let text = |base: &str| {
        function(&format!(
            "%x = load ptr, ptr %p; %y = load ptr, ptr %p; %u = getelementptr i8, ptr %x, i64 8; \
             %v = getelementptr i8, ptr {base}, i64 8; call void (...) @use(ptr %u, ptr %v)"
        ))
    };
    let report = diff(&text("%y"), &text("%x"), "").1;
    assert!(report.contains("%v = ") && !report.contains("%u = "), "{report}");
}

#[test]
fn a_comment_ends_at_any_line_end() {
    let text = |value, end| {
        format!("; x.c\n{}", function(&format!("store i8 {value}, ptr %p"))).replace('\n', end)
    };
    assert_eq!([1, 2].map(|value| diff(&text(1, "\n"), &text(value, "\r"), "").0), [0, 1]);
}

#[test]
fn the_addresses_of_blocks_count_by_their_blocks() {
    let text = |[x, y]: [&str; 2], [first, second]: [&str; 2]| {
        format!(
            "@t = global [2 x ptr] [ptr blockaddress(@f, %{first}), ptr blockaddress(@f, %{second})]\n"
        ) + &function(&format!(
            "indirectbr ptr %p, [label %{x}, label %{y}]; {x}: unreachable; {y}:"
        ))
    };
    let old = text(["x", "y"], ["x", "y"]);
    assert_eq!(diff(&old, &text(["y", "x"], ["y", "x"]), "").0, 0);
    assert_eq!(diff(&old, &text(["x", "y"], ["y", "x"]), "").0, 1);
    assert_eq!(diff(&text(["x", "y"], ["x", "x"]), &text(["x", "y"], ["y", "y"]), "").0, 1);
}

#[test]
fn bitcode_goes_through_llvm_dis_if_there_is_one() {
    let scratch = Scratch::new();
    let code = emit(&scratch, "clang++-22 -O1 -c", "code.bc");
    // Clang's own text differs: LLVM resets the attributes of intrinsics when it reads them.
    scratch.write("text.ll", Command::new("opt-22").arg("-S").arg(code).text().unwrap());
    assert_eq!(run_in(&scratch, "diff text.ll code.bc"), (0, String::new(), String::new()));
    let mut alone = sidepass();
    let output = alone
        .args(["opt", "code.bc"])
        .env("PATH", scratch.root())
        .current_dir(scratch.root())
        .output()
        .unwrap();
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .contains("is LLVM bitcode, and there is no llvm-dis")
    );
    let (code, page, _) = run_in(&scratch, "view text.ll");
    assert!(code == 0 && page.contains("<html"));
}

#[test]
fn two_compiles_of_one_source() {
    let scratch = Scratch::new();
    let source = scratch.write(
        "x.c",
        "int table[] = {1, N};\nint grows(int x) { return x + 1 > x; }\nint same(int x) { return x & 3; }\n",
    );
    for compiler in ["gcc-12", "clang-22"] {
        let compare = |flag: &str| {
            let commands =
                [format!("--cc={compiler} -O2 -DN=2"), format!("--cc={compiler} -O2 -DN=2 {flag}")];
            let output = sidepass()
                .args(["diff", "--summary"])
                .args(commands)
                .arg(&source)
                .output()
                .unwrap();
            (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
        };
        let (code, summary) = compare("-fwrapv");
        assert!(code == 1 && summary.contains("@grows") && !summary.contains("@same"), "{summary}");
        assert_eq!(["-Wall", "-UN -DN=3", "-fno-such-flag"].map(|it| compare(it).0), [0, 1, 2]);
    }
}

#[test]
fn bad_input_gets_its_place() {
    let deep = format!("@g = global {}", "[1 x ".repeat(300));
    let sources = [
        function("%x = add i32 %a, %y"),
        function("br label %nowhere; l:"),
        function("%a = add i32 1, 2"),
        function("%x = add i32 1, 2; l:"),
        function("call void @use(i32 1]"),
        "@s = constant [1 x i8] c\"".into(),
        "define void @f()".into(),
        "@g = global i8 0\nwarning: stray text".into(),
        deep,
    ];
    let first_line = |source: &String| {
        let (code, _, error) = run(&[("a.ll", source)], "opt a.ll");
        assert_eq!(code, 2, "{source}");
        format!("{}\n", error.lines().next().unwrap())
    };
    expect![[r#"
        sidepass: error: a.ll:3:20: '%y' is not defined
        sidepass: error: a.ll:3:12: '%nowhere' is not defined
        sidepass: error: a.ll:3:3: this value is defined twice
        sidepass: error: a.ll:3:3: this block does not end in a terminator
        sidepass: error: a.ll:3:23: unbalanced ']'
        sidepass: error: a.ll:1:25: this string is never closed
        sidepass: error: a.ll:1:1: this function has no body
        sidepass: error: a.ll:2:1: expected a definition, found 'warning:'
        sidepass: error: a.ll:1:1013: this is nested more than 200 levels deep
    "#]]
    .assert_eq(&sources.iter().map(first_line).collect::<String>());
    for flags in ["-p licm", "--to mlir", "--generic"] {
        let (code, _, error) =
            run(&[("a.ll", &function("fence acquire"))], &format!("opt a.ll {flags}"));
        assert!(code == 2 && error.contains("LLVM IR"), "{error}");
    }
    let (code, _, warning) =
        run(&[("a.ll", &function("fence acquire, !note !7"))], "diff a.ll a.ll");
    assert!(code == 0 && warning.contains("does not define !7"), "{warning}");
}

#[test]
fn damaged_text_never_panics() {
    let source = fs::read_to_string(sample("rare.ll")).unwrap();
    let tokens: Vec<_> = source.split_inclusive([' ', '\n', ',', '(']).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..150 {
        let mut damaged = tokens.clone();
        damaged[rng.usize(..tokens.len())] =
            if rng.bool() { "" } else { tokens[rng.usize(..tokens.len())] };
        survive::survive(&damaged.concat());
    }
    for file in files_in(&root().join("fuzz/findings"), &["ll"]).unwrap() {
        survive::survive(&fs::read_to_string(file).unwrap());
    }
}
