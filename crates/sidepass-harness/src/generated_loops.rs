//! What the generators of loops share: one program holds many loops, each in its own function, and
//! must print the same with the passes as without.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use crate::{Behaviour, Compiler, Remark, c_file};

/// Declares an enum whose variants are all equally likely.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$note])* $variant,)+ }

        impl $name {
            fn pick(rng: &mut Rng) -> $name {
                pick(rng, &[$($name::$variant,)+])
            }
        }
    };
}

pub(crate) use choice;

pub(crate) fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// What the pass made of one loop that has no planted obstacle.
pub struct Verdict {
    /// Which kind of loop it is.
    pub kind: String,
    /// Where the loop is, how it was compiled and how it is spelt.
    pub description: String,
    /// Whether it got an `applied` remark.
    pub widened: bool,
    /// The first `missed` remark about it.
    pub reason: Option<String>,
}

pub(crate) struct Loop {
    pub functions: String,
    pub table_row: String,
    pub description: String,
    /// `None` if it has a planted obstacle.
    pub kind: Option<String>,
    /// Whether it is an error to widen it.
    pub must_stay: bool,
}

pub(crate) struct Generator {
    pub pass: &'static str,
    /// A file of the `c` folder that defines `struct loop` and `drive`.
    pub driver: &'static str,
    pub flag_sets: Vec<&'static str>,
    pub generate: fn(&mut Rng, usize) -> Loop,
}

impl Generator {
    pub fn check(&self, compiler: &Compiler, seed: u64, count: usize) -> Result<Vec<Verdict>> {
        let (path, loops) = self.write_program(seed, count)?;
        let flags = self.flag_sets[seed as usize % self.flag_sets.len()];
        let place = format!("{} {flags}", path.display());
        let compiler = compiler.flags(flags).flags("-Wall -Wextra");
        let plain = Behaviour::plain(&compiler, &path)?;
        ensure!(
            plain.exit == 0,
            "{place}: the program fails without the passes:\n{}",
            plain.stdout
        );
        let remarks = plain.check(&compiler, &path).context(place.clone())?;

        let mut verdicts = Vec::new();
        for (number, (generated, lines)) in loops.into_iter().enumerate() {
            let function = format!("loop_{number}");
            let find = |kind: &str| {
                let is_in_loop = |it: &Remark| {
                    it.line.is_some_and(|line| lines.contains(&line))
                        || it.function.as_ref() == Some(&function)
                };
                remarks.iter().find(|it| it.pass == self.pass && it.kind == kind && is_in_loop(it))
            };
            let (widened, reason) =
                (find("applied").is_some(), find("missed").map(|it| it.message.clone()));
            let description = format!("{place}, loop {number}: {}", generated.description);
            ensure!(!(widened && generated.must_stay), "widened {description}");
            verdicts.extend(generated.kind.map(|kind| Verdict {
                kind,
                description,
                widened,
                reason,
            }));
        }
        Ok(verdicts)
    }

    /// It stays under `target/` for a look after a failure. Each loop comes with its lines.
    fn write_program(&self, seed: u64, count: usize) -> Result<(PathBuf, Vec<Placed>)> {
        let mut rng = Rng::with_seed(seed);
        let mut text = fs::read_to_string(c_file(self.driver))?;
        let mut next_line = text.lines().count() as u32 + 1;
        let (mut loops, mut table) = (Vec::new(), String::new());
        for number in 0..count {
            let (generated, first_line) = ((self.generate)(&mut rng, number), next_line);
            next_line += generated.functions.lines().count() as u32;
            text += &generated.functions;
            table += &generated.table_row;
            loops.push((generated, first_line..next_line));
        }
        text += &format!("static const struct loop loops[] = {{\n{table}}};\n");
        text += &format!("int main(void) {{ return drive(loops, {count}); }}\n");

        let path = crate::work_folder(self.pass)?.join(format!("{seed}-{count}.c"));
        crate::write_atomically(&path, text.as_bytes())?;
        Ok((path, loops))
    }
}

type Placed = (Loop, Range<u32>);
