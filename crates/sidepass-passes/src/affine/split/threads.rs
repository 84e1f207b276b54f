//! Finds the loops that threads may have to pass through together.
//!
//! A barrier or a shuffle waits for the other threads at that very op. Copies of its loop part
//! them: with `if thread == 0 { loop } else { loop }`, thread 0 waits at one barrier and all others
//! at another. A cut does the same, as each thread may leave the first piece at its own time.
//!
//! Any op that is not understood may be such a one, and so may a call that can reach one. That
//! matters only where threads may run the loop, or no loop that prints could ever be split.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_sdk::ir::affine::AffineLoop;
use sidepass_sdk::ir::text::attr_to_string;
use sidepass_sdk::prelude::*;

use crate::affine::rewrite::{ancestors, name};

/// The dialects that are not read natively, but whose ops only compute, load and store.
const PLAIN_DIALECTS: [&str; 5] = ["vector", "tensor", "index", "complex", "ub"];
/// The dialects of code for threads.
const THREAD_DIALECTS: [&str; 14] = [
    "gpu", "nvvm", "nvgpu", "rocdl", "amdgpu", "spirv", "xegpu", "xevm", "omp", "acc", "mpi", "tt",
    "ttg", "ttng",
];
/// Parts of the names of ops, callees and attributes that tell of threads.
const THREAD_WORDS: [&str; 10] = [
    "barrier",
    "sync",
    "thread",
    "warp",
    "subgroup",
    "converg",
    "duplicate",
    "gpu.",
    "nvvm",
    "amdgcn",
];

pub struct Threads {
    /// Whether any function of the file may be run by threads.
    are_anywhere: bool,
    /// The functions that run nothing but understood ops, at any depth of calls.
    quiet: FxHashSet<String>,
}

impl Threads {
    pub fn new(module: &Module) -> Self {
        let mut threads = Self { are_anywhere: false, quiet: quiet_functions(module) };
        threads.are_anywhere = module.walk(module.root()).any(|op| {
            let is_function = name(module, op) == "func.func";
            (is_function || threads.may_wait(module, op)) && tells_of_threads(module, op)
                || is_call(module, op) && is_in_threaded_op(module, op)
        });
        threads
    }

    /// Why a loop must not be copied.
    pub fn obstacle(&self, module: &Module, of: AffineLoop) -> Option<&'static str> {
        let is_threaded = self.are_anywhere || is_in_threaded_op(module, of.op());
        if !(is_threaded || of.is_parallel()) {
            return None;
        }
        let waiting = module.walk(of.op()).find(|&op| self.may_wait(module, op))?;
        Some(match (is_call(module, waiting), of.is_parallel()) {
            (true, _) => "threads may run the loop, and a call in it may reach a barrier",
            (false, true) => "the parallel loop holds an unknown op, which may be a barrier",
            (false, false) => "threads may run the loop, and an unknown op in it may be a barrier",
        })
    }

    /// Whether an op may run code that is not understood.
    pub fn may_wait(&self, module: &Module, op: Op) -> bool {
        match callee(module, op) {
            Some(callee) => !self.quiet.contains(callee),
            None => is_unknown(module, op),
        }
    }
}

fn is_call(module: &Module, op: Op) -> bool {
    name(module, op).contains("call")
}

fn callee(module: &Module, op: Op) -> Option<&str> {
    if name(module, op) != "func.call" {
        return None;
    }
    match module.attr_kind(module.attr(op, "callee")?) {
        sidepass_sdk::ir::AttrKind::SymbolRef(path) => Some(module.str(*path.last()?)),
        _ => None,
    }
}

/// Whether nothing is known of what an op runs. That is so for a call, until its callee is found.
fn is_unknown(module: &Module, op: Op) -> bool {
    let full_name = name(module, op);
    let dialect = full_name.split('.').next().unwrap_or_default();
    let is_plain = PLAIN_DIALECTS.contains(&dialect) && !full_name.contains("warp");
    is_call(module, op) || module.op_info(op).is_none() && !is_plain
}

fn is_in_threaded_op(module: &Module, op: Op) -> bool {
    ancestors(module, op).any(|outer| {
        matches!(name(module, outer), "affine.parallel" | "scf.parallel" | "scf.forall")
            || is_unknown(module, outer)
    })
}

fn tells_of_threads(module: &Module, op: Op) -> bool {
    let full_name = name(module, op);
    let [properties, attrs] =
        [module.properties(op), module.attrs(op)].map(|it| attr_to_string(module, it));
    let text = format!("{full_name} {properties} {attrs}").to_lowercase();
    // A number that comes from nowhere may be the thread's own.
    let is_number =
        |value| module.type_of(value) == Type::INDEX || module.type_of(value) == Type::UNKNOWN;
    THREAD_DIALECTS.contains(&full_name.split('.').next().unwrap_or_default())
        || THREAD_WORDS.iter().any(|word| text.contains(word))
        || module.operands(op).is_empty() && module.results(op).any(is_number)
}

/// Functions of different modules may share a name, which is quiet only if all of them are.
fn quiet_functions(module: &Module) -> FxHashSet<String> {
    let (mut quiet, mut loud) = (FxHashSet::default(), Vec::new());
    let mut callers: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for function in module.walk(module.root()).filter(|&op| name(module, op) == "func.func") {
        let Some(own) = module.attr(function, "sym_name").and_then(|it| module.as_str(it)) else {
            continue;
        };
        quiet.insert(own);
        let mut is_loud = module.blocks(module.regions(function)[0]).is_empty();
        for op in module.walk(function) {
            match callee(module, op) {
                Some(callee) => callers.entry(callee).or_default().push(own),
                None => is_loud |= is_unknown(module, op),
            }
        }
        if is_loud {
            loud.push(own);
        }
    }
    loud.extend(callers.keys().filter(|callee| !quiet.contains(*callee)));
    while let Some(function) = loud.pop() {
        quiet.remove(function);
        loud.extend(callers.remove(function).unwrap_or_default());
    }
    quiet.into_iter().map(str::to_owned).collect()
}
