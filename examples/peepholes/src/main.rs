//! Simplifies integer arithmetic by ten rules.

use sidepass_sdk::pattern::{C, Rule, X, Y, computed};
use sidepass_sdk::prelude::*;

options! {
    struct Options {
        /// The most ops to replace in one function
        budget: i64 = 10_000,
    }
}

fn rules() -> [Rule; 10] {
    [
        Rule::new((X + Y) - Y, X),
        Rule::new((X - Y) + Y, X),
        Rule::new((X ^ Y) ^ Y, X),
        Rule::new(X & (X | Y), X),
        Rule::new(X | (X & Y), X),
        Rule::new((X & Y) + (X | Y), X + Y),
        Rule::new((X | Y) - (X & Y), X ^ Y),
        Rule::new(!X + 1, -X),
        Rule::new(X * C, X << computed(|it| it.unsigned(C).ilog2().into()))
            .when(|it| it.unsigned(C).is_power_of_two()),
        Rule::new((X >> C) << C, X & computed(|it| -1 << it.unsigned(C)))
            .when(|it| it.unsigned(C) < it.bits(X).into()),
    ]
}

struct Peepholes([Rule; 10]);

impl Pass for Peepholes {
    const INFO: Info =
        Info::new("peepholes").summary("Simplifies integer arithmetic").options(Options::ALL);

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let outcome = func.rewrite(&self.0, Options::of(cx).budget.try_into()?);
        for (op, rule) in outcome.applied {
            cx.applied(op, rule);
        }
        for op in outcome.folded {
            cx.applied(op, "folded constants");
        }
        if !outcome.is_settled {
            cx.missed(Anchor::Here, "the budget ran out");
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    Server::new().pass(Peepholes(rules())).run()
}
