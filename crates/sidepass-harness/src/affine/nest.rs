//! Writes a random function of affine loops and guards.
//!
//! Each statement hashes the values in scope into memory, so a statement that runs once too
//! often, too seldom or out of order changes the result.

use fastrand::Rng;

use super::formula::{Formula, Shape};

/// The type of the memory that a nest updates.
pub const MEMORY: &str = "memref<16xi64>";

const MAX_DEPTH: usize = 4;

/// Which conditions a nest may have.
#[derive(Clone, Copy, PartialEq)]
pub enum Conditions {
    Affine,
    /// Also products of a dim and a symbol.
    Any,
}

/// `func.func @nestSEED(%memory, %n: index, %m: index)`.
pub fn generate(seed: u64, conditions: Conditions) -> String {
    let mut writer =
        Writer { rng: Rng::with_seed(seed), conditions, text: String::new(), names: 0 };
    let mut scope = Scope { symbols: vec!["%n".into(), "%m".into()], ..Scope::default() };
    writer.line(format!("func.func @nest{seed}(%memory: {MEMORY}, %n: index, %m: index) {{"));
    scope.data.push(writer.define("arith.constant 1 : i64"));
    writer.sequential_loop(&mut scope);
    writer.statements(&mut scope);
    writer.line("return\n}");
    writer.text
}

/// The values that an op may use.
#[derive(Clone, Default)]
struct Scope {
    dims: Vec<String>,
    symbols: Vec<String>,
    /// Values of type `i64`.
    data: Vec<String>,
    depth: usize,
    is_parallel: bool,
}

impl Scope {
    fn inner(&self) -> Scope {
        Scope { depth: self.depth + 1, ..self.clone() }
    }

    fn latest(&self) -> &str {
        self.data.last().expect("a function starts with a constant")
    }
}

/// The operands of a map or set. One value may stand for several of them.
struct Inputs {
    dims: Vec<String>,
    symbols: Vec<String>,
}

impl Inputs {
    fn count(&self) -> usize {
        self.dims.len() + self.symbols.len()
    }

    /// `kind<(x0)[x1] body>(%a)[%b]`.
    fn apply(&self, kind: &str, body: String) -> String {
        let names: Vec<_> = (0..self.count()).map(|position| format!("x{position}")).collect();
        let (dims, symbols) = names.split_at(self.dims.len());
        let lists = |dims: &[_], symbols: &[_]| format!("({})[{}]", commas(dims), commas(symbols));
        format!("{kind}<{} {body}>{}", lists(dims, symbols), lists(&self.dims, &self.symbols))
    }
}

fn commas(items: &[String]) -> String {
    items.join(", ")
}

struct Writer {
    rng: Rng,
    conditions: Conditions,
    text: String,
    names: usize,
}

impl Writer {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn define(&mut self, op: impl AsRef<str>) -> String {
        let name = self.name();
        self.line(format!("{name} = {}", op.as_ref()));
        name
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    /// Prefers the latest values.
    fn pick(&mut self, values: &[String]) -> String {
        values[self.rng.usize(..values.len()).max(self.rng.usize(..values.len()))].clone()
    }

    fn pick_dim(&mut self, scope: &Scope) -> String {
        self.pick(if scope.dims.is_empty() { &scope.symbols } else { &scope.dims })
    }

    fn inputs(&mut self, scope: &Scope) -> Inputs {
        let dims = (0..self.rng.usize(1..=2)).map(|_| self.pick_dim(scope)).collect();
        let symbols = self.one_in(3).then(|| self.pick(&scope.symbols)).into_iter().collect();
        Inputs { dims, symbols }
    }

    fn formula(&mut self, inputs: &Inputs, magnitude: i64) -> String {
        let division_depth = self.rng.u32(..=2) / 2;
        let shape = Shape { variables: inputs.count(), magnitude, division_depth };
        let mut formula = Formula::random(&mut self.rng, shape);
        formula.constant = self.rng.i64(-3..=8);
        formula.to_mlir()
    }

    fn map(&mut self, inputs: &Inputs, results: usize) -> String {
        let results: Vec<_> = (0..results).map(|_| self.formula(inputs, 1)).collect();
        inputs.apply("affine_map", format!("-> ({})", commas(&results)))
    }

    fn statements(&mut self, scope: &mut Scope) {
        for _ in 0..self.rng.usize(1..=3) {
            match self.rng.u8(..if scope.depth < MAX_DEPTH { 16 } else { 5 }) {
                0..=2 => self.update(scope),
                3 | 4 => self.index(scope),
                5..=7 => self.sequential_loop(scope),
                8 => self.parallel_loop(scope),
                _ => self.guard(scope),
            }
        }
        if !self.one_in(4) {
            self.update(scope);
        }
    }

    /// The rest of a region, up to its closing brace.
    fn body(&mut self, mut scope: Scope, has_result: bool) {
        match self.rng.u8(..8) {
            0 | 1 if scope.depth < MAX_DEPTH => self.guard(&mut scope),
            2 if has_result => {}
            _ => self.statements(&mut scope),
        }
        if has_result {
            let result = if self.one_in(4) { self.pick(&scope.data) } else { self.hash(&scope) };
            self.line(format!("affine.yield {result} : i64"));
        }
        self.line("}");
    }

    fn hash(&mut self, scope: &Scope) -> String {
        let factor = self.rng.u32(..) | 1;
        let factor = self.define(format!("arith.constant {factor} : i64"));
        let index = self.pick_dim(scope);
        let index = self.define(format!("arith.index_cast {index} : index to i64"));
        let sum = self.define(format!("arith.addi {}, {index} : i64", scope.latest()));
        self.define(format!("arith.muli {sum}, {factor} : i64"))
    }

    fn update(&mut self, scope: &Scope) {
        let index = self.pick_dim(scope);
        let mut scope = scope.clone();
        if scope.is_parallel {
            // The iterations may run in any order, so their updates must commute.
            let cell = self.define(format!("affine.apply affine_map<(i) -> (i mod 16)>({index})"));
            let hash = self.hash(&scope);
            let types = format!("(i64, {MEMORY}) -> i64");
            self.define(format!("memref.atomic_rmw addi {hash}, %memory[{cell}] : {types}"));
        } else {
            let cell = format!("%memory[({index} + {}) mod 16] : {MEMORY}", self.rng.u8(..16));
            let old = self.define(format!("affine.load {cell}"));
            let mixed = self.define(format!("arith.xori {old}, {} : i64", scope.latest()));
            scope.data.push(mixed);
            let hash = self.hash(&scope);
            self.line(format!("affine.store {hash}, {cell}"));
        }
    }

    fn index(&mut self, scope: &mut Scope) {
        let (first, second) = (self.pick_dim(scope), self.pick_dim(scope));
        let inputs = self.inputs(scope);
        match self.rng.u8(..10) {
            0 => {
                let number = self.rng.i64(-2..=9);
                scope.symbols.push(self.define(format!("arith.constant {number} : index")));
            }
            1 | 2 => {
                let symbols = vec![self.pick(&scope.symbols)];
                let map = self.map(&Inputs { dims: Vec::new(), symbols }, 2);
                let op = if self.rng.bool() { "min" } else { "max" };
                scope.symbols.push(self.define(format!("affine.{op} {map}")));
            }
            3 => {
                let name = self.name();
                let op = format!("affine.delinearize_index {first} into (2, 3)");
                self.line(format!("{name}:3 = {op} : index, index, index"));
                scope.dims.push(format!("{name}#{}", self.rng.u8(..3)));
            }
            4 => {
                let op = format!("affine.linearize_index [{first}, {second}] by (2) : index");
                scope.dims.push(self.define(op));
            }
            _ => {
                let map = self.map(&inputs, 1);
                scope.dims.push(self.define(format!("affine.apply {map}")));
            }
        }
    }

    fn bound(&mut self, scope: &Scope, number: i64, keyword: &str) -> String {
        let inputs = self.inputs(scope);
        match self.rng.u8(..8) {
            0..=3 => number.to_string(),
            4 if keyword == "min" => self.pick(&scope.symbols),
            5 => self.map(&inputs, 1),
            _ => {
                let results = format!("-> ({}, {number})", self.formula(&inputs, 1));
                format!("{keyword} {}", inputs.apply("affine_map", results))
            }
        }
    }

    fn step(&mut self) -> u8 {
        if self.one_in(3) { self.rng.u8(2..=4) } else { 1 }
    }

    fn sequential_loop(&mut self, scope: &mut Scope) {
        let (low, high) = (self.rng.i64(-3..=1), self.rng.i64(1..=12));
        let (lower, upper) = (self.bound(scope, low, "max"), self.bound(scope, high, "min"));
        let (index, mut inner) = (self.name(), scope.inner());
        let header = format!("affine.for {index} = {lower} to {upper} step {}", self.step());
        inner.dims.push(index);
        let has_result = self.one_in(4);
        if has_result {
            let carried = self.name();
            let header = format!("{header} iter_args({carried} = {}) -> i64 {{", scope.latest());
            scope.data.push(self.define(header));
            inner.data.push(carried);
        } else {
            self.line(format!("{header} {{"));
        }
        self.body(inner, has_result);
    }

    fn parallel_loop(&mut self, scope: &mut Scope) {
        let mut inner = Scope { is_parallel: true, ..scope.inner() };
        let [first, second] = [self.name(), self.name()];
        let (dim, symbol) = (self.pick_dim(scope), self.pick(&scope.symbols));
        let bounds = format!("(0, max(-2, {dim} - 4)) to (min(7, symbol({symbol}) + 3), 5)");
        let steps = format!("step ({}, {})", self.step(), self.step());
        let header = format!("affine.parallel ({first}, {second}) = {bounds} {steps}");
        inner.dims.extend([first, second]);
        let has_result = self.one_in(3);
        if has_result {
            let kind = ["addi", "muli", "ori", "andi"][self.rng.usize(..4)];
            scope.data.push(self.define(format!("{header} reduce (\"{kind}\") -> i64 {{")));
        } else {
            self.line(format!("{header} {{"));
        }
        self.body(inner, has_result);
    }

    fn constraint(&mut self, inputs: &Inputs) -> String {
        let magnitude = [1, 1, 2, 3][self.rng.usize(..4)];
        let formula = self.formula(inputs, magnitude);
        match self.rng.u8(..16) {
            0 | 1 => format!("{formula} == 0"),
            2 => format!("x0 mod {} == 0", self.rng.u8(2..=4)),
            3 if self.conditions == Conditions::Any && !inputs.symbols.is_empty() => {
                format!("x0 * x{} >= 3", inputs.dims.len())
            }
            _ => format!("{formula} >= 0"),
        }
    }

    fn guard(&mut self, scope: &mut Scope) {
        let inputs = self.inputs(scope);
        let count = self.rng.usize(1..=3).min(self.rng.usize(1..=3));
        let constraints: Vec<_> = (0..count).map(|_| self.constraint(&inputs)).collect();
        let condition = inputs.apply("affine_set", format!(": ({})", commas(&constraints)));
        let (inner, has_result) = (scope.inner(), self.one_in(4));
        if has_result {
            scope.data.push(self.define(format!("affine.if {condition} -> i64 {{")));
        } else {
            self.line(format!("affine.if {condition} {{"));
        }
        self.body(inner.clone(), has_result);
        if has_result || self.one_in(3) {
            self.line("else {");
            self.body(inner, has_result);
        }
    }
}
