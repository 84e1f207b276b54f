//! Reading and writing text with no dialect described.

use expect_test::{Expect, expect};
use sidepass_ir::text::{self, Locations, PrintOptions};

fn reprint(source: &str, options: PrintOptions) -> String {
    let module = text::parse(source, "in.mlir").unwrap_or_else(|error| panic!("{error}"));
    sidepass_ir::verify(&module, module.root()).unwrap();
    text::print(&module, &options)
}

fn check(source: &str, expected: Expect) {
    let printed = reprint(source, PrintOptions::default());
    expected.assert_eq(&printed);
    assert_eq!(reprint(&printed, PrintOptions::default()), printed);
}

#[test]
fn generic_form_keeps_names_and_resolves_forward_references() {
    check(
        r#""a.f"() <{n = 1 : i8}> ({
           ^entry(%x: !host.opaque<"a>b">): "a.br"()[^def] : () -> ()
           ^use: "a.ret"(%p#1, %x) : (f32, !host.opaque<"a>b">) -> ()
           ^def: %p:2 = "a.pair"() {z, a = [1, 2.5, "s\n"]} : () -> (i1, f32) loc(#later)
                 "a.br"()[^use] : () -> ()
           }) : () -> ()
           #later = loc("x.c":1:2)"#,
        expect![[r##"
            #later = loc("x.c":1:2)
            module {
              "a.f"() <{n = 1 : i8}> ({
              ^entry(%x: !host.opaque<"a>b">):
                "a.br"()[^def] : () -> ()
              ^use:
                "a.ret"(%p#1, %x) : (f32, !host.opaque<"a>b">) -> ()
              ^def:
                %p:2 = "a.pair"() {a = [1, 2.500000e+00, "s\0A"], z} : () -> (i1, f32) loc(#later)
                "a.br"()[^use] : () -> ()
              }) : () -> ()
            }
        "##]],
    );
}

#[test]
fn unknown_custom_syntax_is_kept() {
    check(
        "#map = affine_map<(i) -> (i + 1)>
         my.func @f(%a: i32) attributes {m = #map} {
           %r:2 = my.loop (%i = %a)
               step %a { // why
             yield %i,%i
           } : i32
           my.br ^next(%r#0 : i32)
         ^next(%b: i32):
           my.return
         }",
        expect![[r#"
            #map = affine_map<(d0) -> (d0 + 1)>
            module {
              my.func @f(%a: i32) attributes {m = #map} {
                %r:2 = my.loop (%i = %a) step %a {
                  yield %i, %i
                } : i32
                my.br ^next(%r#0 : i32)
              ^next(%b: i32):
                my.return
              }
            }
        "#]],
    );
}

#[test]
fn positions_can_be_printed_as_locations() {
    let options = PrintOptions::default().locations(Locations::Positions);
    let printed = reprint("\n  \"a.b\"() : () -> ()", options);
    assert!(printed.contains(r#"() -> () loc("in.mlir":2:3)"#), "{printed}");
}
