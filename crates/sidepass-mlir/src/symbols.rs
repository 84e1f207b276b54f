//! Symbols: the `@name` of a function or global, and the ops that refer to one.

use rustc_hash::FxHashMap;
use sidepass_ir::{AttrKind, Module, Op, Piece, Violation};

use crate::dialects::rules::{self, Checked, require};

/// Parts of the names of ops that declare a symbol. Another op may only refer to its `@name`.
const DECLARATIONS: [&str; 5] = ["func", "global", "Global", "module", "extern"];

/// The `@name` that an op defines. For a verbatim op with no results, this is a name that only
/// keywords precede, if the op has a region, or stands in a module and is called like a declaration.
pub fn symbol_name(module: &Module, op: Op) -> Option<&str> {
    let Some(pieces) = module.verbatim(op).filter(|_| module.extras().foreign.is_none()) else {
        return module.as_str(module.attr(op, "sym_name")?);
    };
    let is_in_module =
        || module.op_name(module.root()) == module.op_name(module.parent_op(op).unwrap_or(op));
    let is_declaration = || DECLARATIONS.iter().any(|word| rules::name(module, op).contains(word));
    let &Piece::Text(text) = pieces.first()? else { return None };
    let (keywords, rest) = module.str(text).split_once('@')?;
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_$.".contains(c);
    let defines = module.result(op).is_none()
        && keywords.chars().all(|c| c == ' ' || is_word(c))
        && (!module.regions(op).is_empty() || is_in_module() && is_declaration());
    let name = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => rest.split(|c| !is_word(c)).next(),
    };
    name.filter(|_| defines)
}

type Table<'m> = FxHashMap<&'m str, Op>;

pub fn verify(module: &Module) -> Result<(), Violation> {
    let table_op = module.op_name(module.root());
    let users =
        ["func.call", "func.constant", "memref.get_global"].map(|name| module.find_name(name));
    let mut tables = FxHashMap::default();
    for op in module.walk(module.root()) {
        if module.op_name(op) == table_op {
            tables.insert(op, table_of(module, op)?);
        } else if users.contains(&Some(module.op_name(op))) {
            // An unknown op may be a table of its own.
            let mut outer = std::iter::successors(module.parent_op(op), |&op| module.parent_op(op));
            let nearest =
                outer.find(|&op| module.op_name(op) == table_op || module.op_info(op).is_none());
            if let Some(table) = nearest.and_then(|nearest| tables.get(&nearest)) {
                check_use(module, op, table).map_err(|rule| Violation::new(module, op, rule))?;
            }
        }
    }
    Ok(())
}

fn table_of(module: &Module, owner: Op) -> Result<Table<'_>, Violation> {
    let mut table = Table::default();
    for op in module.ops(module.blocks(module.regions(owner)[0])[0]) {
        let name = symbol_name(module, op).filter(|_| module.verbatim(op).is_none());
        if let Some((name, first)) = name.and_then(|name| Some((name, table.insert(name, op)?))) {
            let line = module.pos(first).line;
            return Err(Violation::new(
                module,
                op,
                format!("defines @{name} again, after line {line}"),
            ));
        }
    }
    Ok(table)
}

fn check_use(module: &Module, op: Op, table: &Table<'_>) -> Checked {
    let (key, kind, type_key) = match rules::name(module, op) {
        "func.call" => ("callee", "func.func", "function_type"),
        "func.constant" => ("value", "func.func", "function_type"),
        _ => ("name", "memref.global", "type"),
    };
    let name = match module.attr(op, key).map(|attr| module.attr_kind(attr)) {
        Some(AttrKind::SymbolRef(path)) if path.len() == 1 => module.str(path[0]),
        _ => return Err(format!("needs a plain symbol as its '{key}'")),
    };
    let target = table.get(name).filter(|&&target| rules::name(module, target) == kind);
    let &target =
        target.ok_or_else(|| format!("refers to @{name}, which is no {kind} of its module"))?;
    let ty = rules::type_attr(module, target, type_key)?;
    match module.as_function(ty).filter(|_| key == "callee") {
        Some((inputs, results)) => {
            rules::have_types(
                module,
                "arguments",
                module.operands(op).iter().copied(),
                inputs.iter().copied(),
            )?;
            rules::have_types(module, "results", module.results(op), results.iter().copied())
        }
        None => {
            let is_same =
                module.results(op).all(|value| module.same_type(module.type_of(value), ty));
            require(is_same, format_args!("does not have the type of @{name}"))
        }
    }
}
