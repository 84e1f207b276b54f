//! The flow from facts to a plan to a second build, and `sidepass layout`.

use std::fs;
use std::process::{Command, Output};

use sidepass_harness::layout::{self, WHOLE_PROGRAM};
use sidepass_harness::{Behaviour, Compiler, Run, check_all, files_in, read_remarks};

use crate::support::{SIDEPASS, Scratch, cc, sidepass};

const HEADER: &str =
    "#include <stdio.h>\n#include <stdlib.h>\nstruct item { char a; long b; char c; };\n";
const SHOW: &str = "#include \"item.h\"\nvoid show(struct item *p) { printf(\"%d %ld %d\\n\", p->a, p->b, p->c); }\n";
const MAIN: &str = "#include \"item.h\"\nvoid show(struct item *);\n\
    int main(void) { struct item it = {1, 2, 3};\nshow(&it); printf(\"%zu\\n\", sizeof it); }\n";

/// A program in a folder, which the commands run in.
struct Program {
    folder: Scratch,
    sources: String,
}

impl Program {
    fn new(files: &[(&str, &str)]) -> Program {
        let folder = Scratch::new();
        folder.write("item.h", HEADER);
        files.iter().for_each(|(name, text)| drop(folder.write(name, text)));
        Program {
            folder,
            sources: files.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" "),
        }
    }

    fn simple() -> Program {
        Program::new(&[("main.c", MAIN), ("show.c", SHOW)]).planned()
    }

    fn run(&self, line: &str) -> Output {
        let mut words = line.split(' ');
        let program = words.next().unwrap();
        let mut command = if program == "sidepass" { sidepass() } else { Command::new(program) };
        command.args(words).current_dir(self.folder.root()).output().unwrap()
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn fails(&self, line: &str, saying: &str) {
        let output = self.run(line);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(saying), "{line}: {said}");
    }

    fn planned(self) -> Program {
        self.ok(&format!("sidepass cc -p struct-facts:dir=facts gcc-12 -c {}", self.sources));
        self.ok("sidepass layout plan facts -o plan");
        self
    }

    fn reordered(&self) -> String {
        self.ok(&format!(
            "sidepass cc -p struct-reorder:plan=plan gcc-12 -O2 {} -o program",
            self.sources
        ));
        self.ok("env ./program")
    }

    #[track_caller]
    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.folder.read(file);
        assert!(text.contains(old), "{text}");
        self.folder.write(file, text.replace(old, new));
    }

    #[track_caller]
    fn refuses(&self, reason: &str) {
        let plan = self.folder.read("plan");
        assert!(plan.contains(reason) && !plan.contains("\norder ="), "{plan}");
    }
}

#[test]
fn generated_programs_keep_their_results() {
    let compiler = cc("", "gcc-12");
    let counts =
        check_all(0..8, |seed| layout::check_generated(SIDEPASS.as_ref(), &compiler, *seed))
            .unwrap();
    assert!(counts.iter().sum::<usize>() > 5);
}

#[test]
fn everyday_idioms_keep_their_results_and_the_safe_ones_shrink() {
    let compiler = cc("", "gcc-12");
    check_all(layout::idioms().unwrap(), |idiom| idiom.check(&compiler, 0)).unwrap();
}

#[test]
fn units_agree_on_the_new_layout() {
    assert_eq!(Program::simple().reordered(), "1 2 3\n16\n");
}

#[test]
fn a_struct_that_escapes_in_one_unit_is_refused_in_all() {
    let show = "#include \"item.h\"\nstatic void put(void *p) {\nfwrite(p, 9, !stdout, stdout); }\nvoid show(struct item *p) { put(p); }\n";
    let program = Program::new(&[("main.c", MAIN), ("show.c", show)]).planned();
    program.refuses("I/O: 'fwrite' is given its bytes");
    program.refuses("show.c:3:");
    assert_eq!(program.reordered(), "24\n");
}

#[test]
fn a_tag_may_be_complete_in_only_some_units() {
    let holder = "struct holder { char a; struct item *item; char b; };\n";
    let main = format!(
        "#include \"item.h\"\n{holder}struct item *get(struct holder *);\nvoid show(struct item *);\n\
         int main(void) {{ struct item it = {{1, 2, 3}}; struct holder h = {{4, &it, 5}};\n\
         show(get(&h)); printf(\"%zu %zu\\n\", sizeof it, sizeof h); }}\n"
    );
    let get = format!(
        "{holder}struct item *get(struct holder *h) {{ return h->b == 5 ? h->item : 0; }}\n"
    );
    let program = Program::new(&[("main.c", &main), ("get.c", &get), ("show.c", SHOW)]).planned();
    assert_eq!(program.reordered(), "1 2 3\n16 16\n");

    program.edit("get.c", "h->b == 5", "((char *)h->item)[16] == 3");
    assert_eq!(program.planned().reordered(), "1 2 3\n24 16\n");
}

#[test]
fn two_structs_may_have_one_name() {
    let other = "struct item { short x; double y; int z; long w; };\n\
        int sum(struct item *p) { return p->x + p->y + p->z + p->w; }\n\
        int printf(const char *, ...);\n\
        void other(void) { struct item it = {1, 2, 3, 4}; printf(\"%d %zu \", sum(&it), sizeof it); }\n";
    let main = MAIN.replace("show(&it);", "show(&it); void other(void); other();");
    let program = Program::new(&[("main.c", &main), ("show.c", SHOW), ("other.c", other)]);
    assert_eq!(program.planned().reordered(), "1 2 3\n10 24 16\n");
}

#[test]
fn namesakes_that_meet_through_an_incomplete_tag_are_refused() {
    let relay = "struct item; void peek(struct item *); void show(struct item *p) { peek(p); }\n";
    let peek = "#include <stdio.h>\nstruct item { char a; long b; };\nvoid peek(struct item *p) { printf(\"%ld\\n\", p->b); }\n";
    let program = Program::new(&[("main.c", MAIN), ("relay.c", relay), ("peek.c", peek)]).planned();
    assert_eq!(program.reordered(), "2\n24\n");
}

#[test]
fn code_outside_the_program_is_feared() {
    Program::new(&[("main.c", MAIN)]).planned().refuses("no unit defines 'show'");
    Program::new(&[("show.c", SHOW)]).planned().refuses("no unit defines `main`");
    let untyped = "int show(long *p) { return p[1]; }\n";
    Program::new(&[("main.c", MAIN), ("show.c", untyped)]).planned().refuses("byte-wise access");
    Program::new(&[("main.c", MAIN), ("show.c", SHOW), ("more.cpp", "int more;")])
        .planned()
        .refuses("more.cpp is not C");
}

#[test]
fn an_unknown_function_may_reach_the_struct_around_a_field() {
    let main = "void draw(float *);\n\
        int main(void) { struct { char a; long b; float x, y; char c; } point; draw(&point.x); }\n";
    Program::new(&[("main.c", main)]).planned().refuses("no unit defines 'draw'");
}

#[test]
fn an_edit_needs_a_new_plan_only_if_it_breaks_the_proof() {
    let program = Program::simple();
    let compile = |file| format!("sidepass cc -p struct-reorder:plan=plan gcc-12 -c {file}");
    program.edit("show.c", "p->b,", "p->b + 1,");
    assert_eq!(program.reordered(), "1 3 3\n16\n");
    // Each of these two is safe alone.
    program.edit("main.c", "show(&it);", "seen = &it; show(&it);");
    program.edit("main.c", "int main", "void *seen;\nint main");
    program.ok(&compile("main.c"));
    program.edit(
        "show.c",
        "void show",
        "extern long *seen;\nlong peek(void) { return seen ? seen[1] : 0; }\nvoid show",
    );
    program.fails(
        &compile("show.c"),
        "struct item: it has an order, but it is refused for byte-wise access",
    );
    program.edit("item.h", "char c;", "char c, d;");
    program.fails(&compile("main.c"), "item.h:3:8 is new or has changed");
    program.folder.write("new.c", "int fresh;\n");
    program.fails(&compile("new.c"), "has not seen");
}

#[test]
fn the_facts_are_needed_only_for_an_edit() {
    let program = Program::simple();
    program.ok("rm -r facts");
    program.edit("show.c", "void show", "// A comment changes nothing.\nvoid show");
    assert_eq!(program.reordered(), "1 2 3\n16\n");
    program.edit("show.c", "p->b,", "p->b + 1,");
    program.fails("sidepass cc -p struct-reorder:plan=plan gcc-12 -c show.c", "are gone");
}

/// A plan for `Program::simple`, as the first release wrote it.
fn first_plan(program: &Program) -> String {
    let root = program.folder.root().canonicalize().unwrap();
    format!(
        r#"format = 1
[[struct]]
name = "item"
id = "item#c553b209d5647d06"
at = "{0}/item.h:3:8"
size = 24
new_size = 16
fields = ["a", "b", "c"]
order = ["b", "a", "c"]
[program]
units = [
    {{ facts = "0", main = true, needs = [1], source = "{0}/main.c" }},
    {{ facts = "1", needs = [], source = "{0}/show.c" }},
]
shapes = [{{ at = ["{0}/item.h:3:8"], id = "item#c553b209d5647d06", parts = [{{ name = "a" }}, {{ name = "b" }}, {{ name = "c" }}] }}]
initializers = []
"#,
        root.display()
    )
}

#[test]
fn a_plan_of_the_first_format_is_proved_again() {
    let program = Program::new(&[("main.c", MAIN), ("show.c", SHOW)]);
    program.folder.write("plan", first_plan(&program));
    assert_eq!(program.reordered(), "1 2 3\n16\n");
    program.edit("show.c", "p->a,", "(free(&p->a), 1),");
    let build = "sidepass cc -p struct-reorder:plan=plan gcc-12 -w main.c show.c";
    program.fails(build, "struct item: 'a' must stay first; 'a' stays first, as its address");
}

#[test]
fn a_plan_has_a_size_limit() {
    let program = Program::new(&[]);
    program.fails("sidepass layout patch /dev/zero", "larger than the limit of 64 MiB");
}

#[test]
fn a_header_gets_one_remark_and_another_language_a_note() {
    let program = Program::new(&[("main.c", MAIN), ("show.c", SHOW)]).planned();
    program.ok("sidepass cc -p struct-reorder:plan=plan --remarks remarks gcc-12 main.c show.c");
    assert_eq!(program.folder.read("remarks").lines().count(), 1);
    let output = program.run("sidepass cc -p struct-reorder:whole-program=true g++-12 -c show.c");
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("'struct-reorder' did nothing in show.c")
    );
}

#[test]
fn named_allocators_are_trusted() {
    let main = "#include \"item.h\"\nvoid show(struct item *);\n\
        struct arena { char *next; };\n\
        static void *take(struct arena *from, size_t size) { return (from->next += (size + 15) & ~15) - 32; }\n\
        int main(void) { struct arena arena = {(char *)malloc(999) + 32};\n\
        struct item *it = take(&arena, sizeof *it); char *text = take(&arena, 20);\n\
        *it = (struct item){1, 2, 3}; text[19] = 0; show(it); printf(\"%zu\\n\", sizeof *it); }\n";
    let program = Program::new(&[("main.c", main), ("show.c", SHOW)]).planned();
    program.refuses("its size moves a pointer by other than whole elements");
    program.folder.write("sidepass.toml", "[layout]\nallocators = [\"take\"]\n");
    assert_eq!(program.planned().reordered(), "1 2 3\n16\n");
}

#[test]
fn a_precompiled_header_is_never_mixed_in() {
    let program = Program::simple();
    program.ok("gcc-12 item.h");
    program.ok("sidepass cc -p struct-reorder:plan=plan gcc-12 -save-temps main.c show.c");
    assert_eq!(program.ok("env ./a.out"), "1 2 3\n16\n");
}

#[test]
fn a_link_turns_down_objects_with_no_plan() {
    let plugin = "#include \"item.h\"\nvoid show(struct item *);\n\
        __attribute__((constructor)) static void start(void) { show(&(struct item){4, 5, 6}); }\n";
    let program =
        Program::new(&[("main.c", MAIN), ("show.c", SHOW), ("plugin.c", plugin)]).planned();
    program.folder.write("other.c", "int unrelated;\n");
    for flags in ["-fPIC", "-flto"] {
        let planned = format!("sidepass cc -p struct-reorder:plan=plan gcc-12 {flags}");
        program.ok(&format!("{planned} -c main.c show.c"));
        program.ok(&format!("gcc-12 {flags} -c plugin.c other.c"));
        program.ok("ar rc libplugin.a plugin.o");
        program.ok(&format!("{planned} main.o show.o other.o -L. -lplugin"));
        program.fails(
            &format!("{planned} main.o show.o plugin.o"),
            "plugin.o was not built under the layout plan",
        );
        let whole = "-L. -Wl,--whole-archive -lplugin -Wl,--no-whole-archive";
        program.fails(
            &format!("{planned} main.o show.o {whole}"),
            "libplugin.a(plugin.o) was not built",
        );
    }
    let whole_program = "sidepass cc -p struct-reorder:whole-program=true gcc-12 main.c show.c";
    program.fails(&format!("{whole_program} plugin.o"), "shares 'show'");
}

#[test]
fn a_shared_library_links_alone_and_only_with_a_planned_program() {
    let program = Program::simple();
    let planned = "sidepass cc -p struct-reorder:plan=plan gcc-12 -fPIC";
    program.ok(&format!("{planned} -shared -Wl,-z,defs show.c -o libshow.so"));
    program.ok(&format!("{planned} main.c ./libshow.so"));
    assert_eq!(program.ok("env ./a.out"), "1 2 3\n16\n");
    program.ok(&format!("{planned} -c show.c"));
    program.fails("gcc-12 -fPIC main.c show.o", "main_built_under_this_layout_plan");
}

#[test]
fn objects_of_different_plans_do_not_link() {
    let program = Program::simple();
    program.ok("cp plan pinned");
    program.edit("pinned", "\norder =", "\npin = true\norder =");
    for flags in ["-O1", "-flto", "-Wl,--gc-sections"] {
        for (plan, unit) in [("plan", "main"), ("plan", "show"), ("pinned", "show")] {
            program.ok(&format!("sidepass cc -p struct-reorder:plan={plan} gcc-12 {flags} -c {unit}.c -o {unit}-{plan}.o"));
        }
        program.ok(&format!("gcc-12 {flags} main-plan.o show-plan.o"));
        program
            .fails(&format!("gcc-12 {flags} main-plan.o show-pinned.o"), "different_layout_plans");
        program.fails(
            &format!("gcc-12 {flags} main-plan.o show.o"),
            "show_c_built_under_this_layout_plan",
        );
        program.fails(
            &format!("gcc-12 {flags} main.o show-plan.o"),
            "main_built_under_this_layout_plan",
        );
    }
}

#[test]
fn a_user_may_set_or_pin_an_order() {
    let program = Program::simple();
    program.edit("main.c", "sizeof it", "__builtin_offsetof(struct item, c)");
    program.edit(
        "plan",
        r#"order = ["b", "a", "c"]"#,
        "keep_order = true\norder = [\"c\", \"a\", \"b\"]",
    );
    let program = program.planned();
    assert_eq!(program.reordered(), "1 2 3\n0\n");
    program.edit("plan", "\nkeep_order", "\npin");
    let program = program.planned();
    assert_eq!(program.reordered(), "1 2 3\n16\n");
    program.edit("plan", "\npin = true", "\norder = [\"a\", \"b\"]");
    program.fails("sidepass layout patch plan", "struct item: its order lacks the field 'c'");
}

#[test]
fn a_plan_may_be_saved_with_crlf_and_a_byte_order_mark() {
    let program = Program::simple();
    program
        .folder
        .write("plan", format!("\u{feff}{}", program.folder.read("plan").replace('\n', "\r\n")));
    assert_eq!(program.reordered(), "1 2 3\n16\n");
    program.folder.write("plan", "format = 1\n[[struct]\n");
    program.fails("sidepass layout patch plan", "line 2");
    program.fails("sidepass layout plan facts -o plan", "mend it or delete it");
}

/// 1,000 nodes that each have a block and 500 in a growing array are live at the peak, and 300 others
/// are freed before it. Two threads and a child count too.
const PROFILED: &str = r#"#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
struct node { char kind; struct node *next; char seen; long key; short spare; };
struct saved { char kind; long key; char seen; };
struct wide { long hot; long cold[20]; long also_hot; };
static void *chain(void *count) {
    struct node *head = NULL;
    for (long i = 0; i < (long)count; i++) {
        struct node *n = malloc(sizeof *n);
        n->next = head, n->key = i, n->kind = 0, n->seen = 0, n->spare = 0, head = n;
    }
    return head;
}
int main(void) {
    static struct wide wide;
    for (struct node *n = chain((void *)300), *next; n; n = next) next = n->next, free(n);
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(threads + i, NULL, chain, (void *)500);
    struct node *last;
    for (int i = 0; i < 2; i++) pthread_join(threads[i], (void **)&last);
    struct saved *all = NULL;
    for (int i = 0; i < 500; i++) all = realloc(all, (i + 1) * sizeof *all), all[i].key = i;
    fwrite(all, sizeof *all, getpid() == 0, stdout);
    if (fork() == 0) exit(last->kind);
    wait(NULL);
    for (int i = 0; i < 99; i++) wide.hot += wide.also_hot + last->key;
    return last->kind + wide.cold[3] + (getpid() ? 0 : last->seen);
}
"#;

#[test]
fn a_report_ranks_structs_by_their_bytes_at_the_peak() {
    let program = Program::new(&[("main.c", PROFILED)]);
    for flags in ["-O0", "-O2 -flto"] {
        let passes = "-p struct-facts:dir=facts -p struct-profile";
        program.ok(&format!("sidepass cc {passes} gcc-12 {flags} -pthread main.c"));
        program.ok("rm -f counts");
        program.ok("env SIDEPASS_STRUCT_PROFILE=counts ./a.out");
        let report = program.ok("sidepass layout report facts --profile counts");
        let words = Vec::from_iter(report.split_whitespace()).join(" ");
        for expected in [
            // From a chunk of 48 bytes to one of 32.
            "struct node 40 -> 24 1000 16000 accepted struct saved 24 -> 16 500 4000 refused",
            "0 # kind 2 1300 0 ######## next 1 ....... (7 unused)",
            "24 ######## key 99 1300",
            "never read: spare not read in the profile: seen",
            "I/O: 'fwrite' is given its bytes",
            "26 | fwrite(all,",
        ] {
            assert!(words.contains(expected), "{expected}: {report}");
        }
    }
    assert!(!program.ok("sidepass layout plan facts").contains(r#"order = ["hot""#));
    let plan = program.ok("sidepass layout plan facts --profile counts");
    assert!(plan.contains(r#"order = ["hot", "also_hot", "cold"]"#), "{plan}");
    assert!(program.ok("sidepass layout report facts").contains("one object saves"));

    let counts = program.folder.read("counts");
    program.folder.write("counts", format!("\u{feff}{}", counts.replace('\n', "\r\n\r\n")));
    assert_eq!(program.ok("sidepass layout plan facts --profile counts"), plan);
    program.folder.write("counts", counts.replace("node#", "knot#"));
    let said = program.run("sidepass layout report facts --profile counts").stderr;
    assert!(String::from_utf8_lossy(&said).contains("are gone or have changed: knot"));
    program.folder.write("counts", &counts[..counts.len() - 9]);
    program.fails("sidepass layout report facts --profile counts", "line 2");
}

#[test]
fn gdb_prints_the_fields() {
    let program = Program::simple();
    program.ok("sidepass cc -p struct-reorder:plan=plan gcc-12 -g main.c show.c");
    program.folder.write("script", "break show\nrun\nprint *p\nprint sizeof *p\n");
    let said = program.ok("gdb -nx -batch -x script a.out");
    assert!(
        said.contains(r"$1 = {a = 1 '\001', b = 2, c = 3 '\003'}") && said.contains("$2 = 16"),
        "{said}"
    );
}

#[test]
fn check_fails_when_a_struct_grows() {
    let program = Program::simple();
    program.ok("sidepass layout check facts --baseline sizes --save");
    program.ok("sidepass layout check facts --baseline sizes");
    program.edit("item.h", "char c;", "char c; long d;");
    program.planned().fails(
        "sidepass layout check facts --baseline sizes",
        "struct item has grown from 24 to 32 bytes",
    );
}

#[test]
fn a_patch_moves_comments_and_names_values() {
    let source = "struct s {\n    // The kind.\n    char kind; // small\n    long total, *more; /* large */\n    char x, name[2];\n    int count;\n};\n\
        struct s all[2] = {{1, 2, 0, 3, \"a\", 4}, 5, 6}, none = {0};\n\
        struct s two[2] = {[0].count = 1, {.x = 2}};\nint main(void) { return 0; }\n";
    let expected = "struct s {\n    long total, *more; /* large */\n    int count;\n    // The kind.\n    char kind; // small\n    char x, name[2];\n};\n\
        struct s all[2] = {{.kind = 1, .total = 2, .more = 0, .x = 3, .name = \"a\", .count = 4}, [1].kind = 5, [1].total = 6}, none = {0};\n\
        struct s two[2] = {[0].count = 1, [1] = {.x = 2}};\n\
        int main(void) { return 0; }\n";
    for line_end in ["\n", "\r\n"] {
        let folder = Scratch::new();
        folder.write("main.c", source.replace('\n', line_end));
        assert_eq!(
            layout::patch_in_place(SIDEPASS.as_ref(), &cc("", "gcc-12"), folder.root(), "main.c")
                .unwrap(),
            ""
        );
        assert_eq!(folder.read("main.c"), expected.replace('\n', line_end));
    }
}

#[test]
fn a_patch_leaves_out_what_a_macro_hides() {
    let main =
        MAIN.replace("{1, 2, 3}", "{ALL}").replace("void show", "#define ALL 1, 2, 3\nvoid show");
    let program = Program::new(&[("main.c", &main), ("show.c", SHOW)]).planned();
    program.fails("sidepass layout patch plan", "struct item is not patched");
}

#[test]
fn a_patch_leaves_out_a_designator_from_a_macro_and_a_continued_comment() {
    for (old, new) in
        [("{1, 2, 3}", "{LAST 3, .a = 1, 2}"), ("{1, 2, 3}", "{1, // one \\\n9,\n2, 3}")]
    {
        let main = MAIN.replace(old, new).replace("void show", "#define LAST .c =\nvoid show");
        let program = Program::new(&[("main.c", &main), ("show.c", SHOW)]).planned();
        program.fails("sidepass layout patch plan", "struct item is not patched");
    }
}

#[test]
fn a_patch_may_take_a_refused_struct() {
    let program = Program::new(&[("main.c", MAIN)]).planned();
    assert_eq!(program.ok("sidepass layout patch plan"), "");
    let patch = program.ok("sidepass layout patch plan --also item");
    assert!(
        patch.contains("{ long b; char a; char c; }") && patch.contains("{.a = 1, .b = 2, .c = 3}"),
        "{patch}"
    );
    program.fails("sidepass layout patch plan --also other", "the plan has no struct other");
}

#[test]
fn a_patch_leaves_out_braces_that_serve_two_types() {
    let main = MAIN
        .replace(
            "{1, 2, 3}",
            "MAKE(struct item); struct other { int c, b, a; } other = MAKE(struct other)",
        )
        .replace("void show", "#define MAKE(T) (T){1, 2, 3}\nvoid show");
    let program = Program::new(&[("main.c", &main), ("show.c", SHOW)]).planned();
    program.fails("sidepass layout patch plan", "gives this initialiser its type");
}

#[test]
fn the_summary_agrees_with_pahole() {
    let folder = Scratch::new();
    let (program, remarks) = (folder.path("program"), folder.path("remarks"));
    let source = sidepass_harness::root().join("tests/files/struct-reorder/follows.c");
    cc("-p struct-summary", "gcc-12 -g").remarks_to(&remarks).build(&source, &program).unwrap();
    let remarks = read_remarks(&remarks).unwrap();
    assert!(layout::check_against_pahole(&program, &remarks).unwrap() >= 7);
    assert_eq!(
        remarks.iter().find(|remark| remark.data["struct"] == "item").unwrap().data["best_size"],
        24
    );
}

#[test]
#[ignore = "reads ../shared"]
fn shared_cases_shrink_or_are_refused() {
    let cases = sidepass_harness::shared().join("cases");
    let (gcc, clang): (_, Compiler) = (cc("", "gcc-12 -O2"), "clang-22".parse().unwrap());
    for path in files_in(&cases, &["c"]).unwrap() {
        let (name, text) =
            (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        if !name.starts_with("layout_") {
            continue;
        }
        let plain = Behaviour::plain(&gcc, &path).unwrap();
        let remarks = plain.check(&gcc.options(WHOLE_PROGRAM), &path).unwrap();
        let remark = remarks.iter().find(|remark| remark.data["struct"] == "subject").unwrap();
        if name.starts_with("layout_no_") {
            let reason = text.split(['(', ')']).nth(1).unwrap();
            assert!(
                remark.message.contains(&format!("refused: {reason}:")),
                "{name}: {}",
                remark.message
            );
            continue;
        }
        assert!(
            remark.data["new_size"].as_u64() < remark.data["size"].as_u64(),
            "{name}: {}",
            remark.message
        );
        let folder = Scratch::new();
        let source = folder.write(name, text);
        fs::copy(cases.join("check.h"), folder.path("check.h")).unwrap();
        assert_eq!(
            layout::patch_in_place(SIDEPASS.as_ref(), &gcc, folder.root(), name).unwrap(),
            ""
        );
        for compiler in [gcc.plain(), clang.clone()] {
            compiler.build(&source, &folder.path("program")).unwrap();
            let output = compiler.run(&folder.path("program")).succeed().unwrap();
            assert_eq!(output.stdout, plain.stdout.as_bytes(), "{name}");
            assert_eq!(
                output.stderr,
                format!("sizeof={}\n", remark.data["new_size"]).as_bytes(),
                "{name}"
            );
        }
    }
}
