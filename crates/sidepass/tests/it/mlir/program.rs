//! Random programs with many duplicates, their twins, and an interpreter to tell them apart.

use fastrand::Rng;

const CELLS: u64 = 2;
/// The values below this are the arguments.
const FIRST_RESULT: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Constant(u64),
    Add,
    Mul,
    Sub,
    Load(u64),
    Store(u64),
}

#[derive(Clone, Debug)]
pub struct Op {
    pub id: usize,
    pub kind: Kind,
    pub operands: Vec<usize>,
    /// Text after the operands, such as flags.
    pub extra: &'static str,
}

impl Op {
    fn touches_memory(&self) -> bool {
        matches!(self.kind, Kind::Load(_) | Kind::Store(_))
    }
}

/// An entry block that branches to one of two arms, each of which returns its last value.
#[derive(Clone)]
pub struct Program {
    pub blocks: [Vec<Op>; 3],
    pub arms: [usize; 2],
    results: [usize; 3],
    names: Vec<usize>,
}

impl Program {
    pub fn new(rng: &mut Rng) -> Self {
        let (mut values, mut count, mut results) =
            (Vec::from_iter(0..FIRST_RESULT), FIRST_RESULT, [0; 3]);
        let blocks = [0, 1, 2].map(|block| {
            let outer = values.len();
            let ops = (0..rng.usize(4..20)).map(|_| {
                let cell = rng.u64(..CELLS);
                let kinds = [
                    Kind::Constant(cell + 2),
                    Kind::Add,
                    Kind::Add,
                    Kind::Mul,
                    Kind::Sub,
                    Kind::Load(cell),
                    Kind::Store(cell),
                ];
                let choice = rng.usize(..kinds.len());
                let operands = (0..[0, 2, 2, 2, 2, 0, 1][choice])
                    .map(|_| values[rng.usize(values.len().saturating_sub(5)..values.len())]);
                let op =
                    Op { id: count, kind: kinds[choice], operands: operands.collect(), extra: "" };
                values.extend((!matches!(op.kind, Kind::Store(_))).then_some(count));
                count += 1;
                op
            });
            let ops = ops.collect();
            results[block] = values[values.len() - 1];
            values.truncate(if block == 0 { values.len() } else { outer });
            ops
        });
        Self { blocks, arms: [1, 2], results, names: (0..count).collect() }
    }

    /// The same program with other names, another order and swapped operands.
    pub fn shuffled(&self, rng: &mut Rng) -> Self {
        let mut twin = self.clone();
        rng.shuffle(&mut twin.names);
        for ops in &mut twin.blocks {
            for _ in 0..ops.len() * ops.len() {
                let at = rng.usize(1..ops.len());
                let conflict = ops[at].touches_memory() && ops[at - 1].touches_memory();
                if !conflict && !ops[at].operands.contains(&ops[at - 1].id) {
                    ops.swap(at - 1, at);
                }
                if matches!(ops[at].kind, Kind::Add | Kind::Mul) {
                    ops[at].operands.reverse();
                }
            }
        }
        twin
    }

    /// The result and the memory, for each way that the branch can go.
    pub fn behaviour(&self) -> [[u64; 3]; 2] {
        self.arms.map(|arm| {
            let (mut values, mut memory) = (vec![0x1234_5677_u64; self.names.len()], [11, 13]);
            values[1] = 0x0fed_cba9;
            for op in self.blocks[0].iter().chain(&self.blocks[arm]) {
                let operand = |index: usize| values[op.operands[index]];
                values[op.id] = match op.kind {
                    Kind::Constant(value) => value,
                    Kind::Add => operand(0).wrapping_add(operand(1)),
                    Kind::Mul => operand(0).wrapping_mul(operand(1)),
                    Kind::Sub => operand(0).wrapping_sub(operand(1)),
                    Kind::Load(cell) => memory[cell as usize],
                    Kind::Store(cell) => std::mem::replace(&mut memory[cell as usize], operand(0)),
                };
            }
            [values[self.results[arm]], memory[0], memory[1]]
        })
    }

    fn name(&self, value: usize) -> String {
        format!("%v{}", self.names[value])
    }

    fn op_text(&self, op: &Op) -> String {
        let operands: Vec<_> = op.operands.iter().map(|&value| self.name(value)).collect();
        let (result, operands, extra) = (self.name(op.id), operands.join(", "), op.extra);
        let opcode = match op.kind {
            Kind::Constant(value) => {
                return format!("{result} = arith.constant {extra} {value} : i64\n");
            }
            Kind::Load(cell) => {
                return format!("{result} = memref.load %m{cell}[] {extra} : memref<i64>\n");
            }
            Kind::Store(cell) => {
                return format!("memref.store {operands}, %m{cell}[] {extra} : memref<i64>\n");
            }
            Kind::Add => "addi",
            Kind::Mul => "muli",
            Kind::Sub => "subi",
        };
        format!("{result} = arith.{opcode} {operands} {extra} : i64\n")
    }

    /// The function `@f`.
    pub fn text(&self) -> String {
        let [entry, left, right] = self
            .blocks
            .each_ref()
            .map(|ops| ops.iter().map(|op| self.op_text(op)).collect::<String>());
        let ([a, b, x, y], [first, second]) =
            ([0, 1, self.results[1], self.results[2]].map(|v| self.name(v)), self.arms);
        format!(
            "func.func @f({a}: i64, {b}: i64, %c: i1, %m0: memref<i64>, %m1: memref<i64>) -> i64 {{
             {entry}cf.cond_br %c, ^bb{first}, ^bb{second}
             ^bb1: {left}return {x} : i64
             ^bb2: {right}return {y} : i64\n}}\n"
        )
    }
}
