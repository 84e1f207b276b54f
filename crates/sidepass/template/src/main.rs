//! A compiler pass: it makes the program abort before any integer division by zero.

use sidepass_sdk::prelude::*;

const HANDLER: Opt<String> = Opt::text("handler", "abort", "The C function to call");

struct CheckDivisors;

impl Pass for CheckDivisors {
    const INFO: Info = Info::new("my-pass")
        .summary("Calls a function before any integer division by zero")
        .stage(Stage::Early)
        .instruments()
        .options(&[HANDLER.spec()]);

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let divisions = func.find::<host::IntDiv>();
        cx.note(
            Anchor::Here,
            format!("integer divisions: {}", divisions.len()),
        );
        for division in divisions {
            let divisor = division.divisor(func);
            if func.constant(divisor).is_some_and(|number| number != 0) {
                cx.missed(division, "the divisor is a constant, and needs no check");
                continue;
            }
            let handler = cx.declare(&cx.option(&HANDLER), &[], None)?;

            // head -> rest becomes head -> (on_zero ->) rest.
            let head = func
                .block_of(division.op())
                .ok_or("the division is in no block")?;
            let rest = func.split_block(division);
            let on_zero = func.create_block(&[]);
            let mut at = func.at_end(on_zero).located_at(division);
            at.call(&handler, &[]);
            at.br(rest, &[]);

            func.erase(func.terminator(head).ok_or("the block has no branch")?);
            let mut at = func.at_end(head).located_at(division);
            let is_zero = at.compare_const(Predicate::Eq, divisor, 0);
            at.cond_br(is_zero, (on_zero, &[]), (rest, &[]));
            cx.applied(division, "the divisor is checked");
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    Server::new().pass(CheckDivisors).run()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `sidepass cc --dump-ir DIR` writes such text for any C file. To test on a C program itself,
    /// see `sidepass_sdk::testing::CompileTest`.
    const DIVIDE: &str = r#"
        "host.func"() ({
        ^bb0(%a: i32, %b: i32):
          %q = "host.sdiv"(%a, %b) : (i32, i32) -> i32
          "host.return"(%q) : (i32) -> ()
        }) {sym_name = "divide", function_type = (i32, i32) -> i32} : () -> ()
    "#;

    #[test]
    fn calls_the_handler() -> Result<()> {
        let options = [("handler", "on_zero")];
        let outcome = sidepass_sdk::testing::run_on_ir(CheckDivisors, &options, DIVIDE)?;
        assert!(outcome.ir.contains("host.cond_br"), "{}", outcome.ir);
        assert!(outcome.ir.contains("on_zero"), "{}", outcome.ir);
        Ok(())
    }
}
