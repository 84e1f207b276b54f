//! PyPTO's SSA text, as its `.tifwkgr` files have it.
//!
//! Those files hold two things that a dump does not, and so neither does this text: the values
//! of symbolic attributes, and the `::IsDummy` mark.

use std::fmt::{self, Display, Write};

use rustc_hash::FxHashSet;
use sidepass_ir::{Module, Violation};

use crate::data;
use crate::dialect::values::LOST;
use crate::dialect::{
    AttrValue, DataType, Detail, Function, FunctionType, GraphType, Immediate, Operation, Program,
    RawTensor, Sym, Tensor,
};

/// The SSA text of each function of a program.
pub fn write_ssa(m: &Module) -> Result<String, Violation> {
    let functions = Program::require(m)?.functions(m);
    Ok(functions.into_iter().map(|function| Printer::new(m, function).to_string()).collect())
}

fn join<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn sym(sym: &Sym) -> String {
    let (op, operands) = match sym {
        Sym::Constant(value) => return value.to_string(),
        Sym::Symbol(name) => return name.clone(),
        Sym::Call(callee, args) => return format!("{callee}({})", join(syms(args), ",")),
        Sym::Apply(op, operands) => (op.sign(), syms(operands)),
    };
    let function = match (op, &operands[..]) {
        ("==", _) => "RUNTIME_Eq",
        ("!=", _) => "RUNTIME_Ne",
        ("@min", _) => "RUNTIME_Min",
        ("@max", _) => "RUNTIME_Max",
        ("@and", _) => "RUNTIME_And",
        ("@or", _) => "RUNTIME_Or",
        (_, [operand]) => return format!("({op}{operand})"),
        _ => return format!("({})", operands.join(op)),
    };
    let Some((last, others)) = operands.split_last() else { return format!("{function}()") };
    let opened: String = others.iter().map(|operand| format!("{function}({operand}, ")).collect();
    format!("{opened}{last}{}", ")".repeat(others.len()))
}

fn syms(list: &[Sym]) -> Vec<String> {
    list.iter().map(sym).collect()
}

fn immediates(list: &[Immediate]) -> Vec<String> {
    let text = |immediate: &Immediate| match immediate {
        Immediate::Value(value) => sym(value),
        Immediate::Plain(value) => value.to_string(),
        Immediate::Param(index) => format!("{index}(index)"),
        Immediate::Invalid(()) => "?".into(),
    };
    list.iter().map(text).collect()
}

fn list<T: Display>(items: &[T]) -> String {
    format!("[{}]", join(items.iter().map(|item| format!("{item:>3}")), ","))
}

fn optional(title: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!(" {title}:{}", list(items)) }
}

fn detail(detail: &Detail) -> String {
    match detail {
        Detail::View(window) | Detail::Assemble(window) => {
            let (memory, offset) = (window.memory, list(&window.offset));
            let dynamic = syms(&window.dyn_offset);
            let valid = optional("dynvalidshape", &syms(&window.valid_shape));
            if matches!(detail, Detail::View(_)) {
                let dynamic = optional("dynoffset", &dynamic);
                format!("from offset:{offset}{dynamic} to MEM_{memory}{valid}")
            } else {
                let dynamic = optional("to dynoffset", &dynamic);
                format!("from MEM_{memory}{valid} to offset:{offset}{dynamic}")
            }
        }
        Detail::CopyIn(copy) | Detail::CopyOut(copy) => {
            let [shape, raw_shape, offset] =
                [&copy.shape, &copy.raw_shape, &copy.offset].map(|items| list(&immediates(items)));
            let (memory, shapes) = (copy.memory, format!("shape{shape},rawshape{raw_shape}"));
            let valid = optional("dynvalidshape", &immediates(&copy.valid_shape));
            if matches!(detail, Detail::CopyIn(_)) {
                format!("{shapes}, from offset:{offset} to MEM_{memory}{valid}")
            } else {
                format!("{shapes},from MEM_{memory}{valid} to offset:{offset}")
            }
        }
        Detail::Call { hash, args, .. } => {
            let lists =
                args.iter().enumerate().map(|(i, args)| format!("{i}{}", list(&syms(args))));
            format!("{hash}[{hash}]_{hash} attr:[{}]", join(lists, ","))
        }
        Detail::Convert { from, to } => format!("MEM_{from}::MEM_{to}"),
    }
}

fn attribute(value: &AttrValue) -> String {
    match value {
        AttrValue::Bool(value) => u8::from(*value).to_string(),
        AttrValue::Int(value) => value.to_string(),
        AttrValue::Float(value) => format!("{value:.6}"),
        AttrValue::String(text) => text.clone(),
        AttrValue::CastMode(mode) => mode.0.to_string(),
        AttrValue::Element(_, value) => attribute(value),
        AttrValue::Symbolic(value) => sym(value),
        AttrValue::List(items) => {
            let is_symbolic = matches!(items.first(), Some(AttrValue::Symbolic(_)));
            format!("[{}]", join(items.iter().map(attribute), if is_symbolic { "," } else { ", " }))
        }
        AttrValue::Lost => LOST.into(),
    }
}

struct Printer<'m> {
    m: &'m Module,
    function: Function,
    /// The names of data types 17 and 18, which later versions swap.
    fp8_names: [&'static str; 2],
}

impl<'m> Printer<'m> {
    fn new(m: &'m Module, function: Function) -> Self {
        let keys = ["_auto_mix_partition", "_sg_partition_algorithm"];
        let is_later = keys.iter().any(|key| data::field(m, function.op(), key).is_some());
        let fp8_names = if is_later { ["FP8E4M3", "FP8E5M2"] } else { ["FP8E5M2", "FP8E4M3"] };
        Self { m, function, fp8_names }
    }

    fn dims<T: Display>(&self, extents: &[T], raw: RawTensor) -> String {
        let extents: String = extents.iter().map(|extent| format!("{extent} x ")).collect();
        match raw.data_type(self.m) {
            DataType(code @ (17 | 18)) => {
                format!("{extents}DT_{}", self.fp8_names[code as usize - 17])
            }
            data_type => format!("{extents}DT_{data_type}"),
        }
    }

    fn format_mark(&self, raw: RawTensor) -> &'static str {
        if data::int(self.m, raw.field(self.m, "format")) == Some(1) { "_NZ" } else { "" }
    }

    fn type_of(&self, tensor: Tensor) -> String {
        let raw = tensor.raw(self.m);
        let shape = self.dims(&tensor.shape(self.m), raw);
        match &syms(&tensor.dynamic_valid_shape(self.m))[..] {
            [] => format!("<{shape}>"),
            valid => format!("<{shape} / {}{}>", self.dims(valid, raw), self.format_mark(raw)),
        }
    }

    fn reference(&self, tensor: Tensor) -> String {
        let m = self.m;
        let mut text = format!("%{}@{}", tensor.magic(m), tensor.raw(m).actual_magic(m));
        let offset = tensor.offset(m);
        if offset.iter().any(|&offset| offset != 0) {
            text += &format!("({})", join(offset, ", "));
        }
        let dynamic: Vec<Sym> = data::typed(m, tensor.field(m, "dynoffset")).unwrap_or_default();
        if !dynamic.is_empty() {
            text += &format!("({})", join(syms(&dynamic), ", "));
        }
        format!("{text}#({})", data::int(m, tensor.field(m, "subgraphid")).unwrap_or(-1))
    }

    fn operand(&self, tensor: Tensor) -> String {
        let [asis, tobe] = ["asis", "tobe"].map(|key| tensor.memory_of(self.m, key));
        format!("{}MEM_{asis}::MEM_{tobe}", self.reference(tensor))
    }

    fn raw_tensors(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (m, function) = (self.m, self.function);
        let operands =
            function.operations(m).into_iter().flat_map(|op| [op.inputs(m), op.outputs(m)]);
        let tensors =
            [function.incasts(m), function.outcasts(m)].into_iter().chain(operands).flatten();
        let mut seen = FxHashSet::default();
        let raws =
            tensors.map(|tensor| tensor.raw(m)).filter(|raw| seen.insert(raw.actual_magic(m)));
        for (index, raw) in raws.enumerate() {
            let (dims, mark) = (self.dims(&raw.shape(m), raw), self.format_mark(raw));
            let symbol = raw.symbol(m).map(|symbol| format!("\"{symbol}\"")).unwrap_or_default();
            writeln!(f, "  RAWTENSOR[{index:>3}] <{dims}{mark}> @{}{symbol}", raw.actual_magic(m))?;
        }
        writeln!(f)
    }

    fn casts(&self, f: &mut fmt::Formatter<'_>, [key, title, slot]: [&str; 3]) -> fmt::Result {
        for (index, (tensor, slots)) in self.function.casts(self.m, key).into_iter().enumerate() {
            write!(
                f,
                "  {title}[{index:>3}]  {} {}",
                self.type_of(tensor),
                self.reference(tensor)
            )?;
            if !slots.is_empty() {
                write!(f, " {slot}[{}]", join(slots, ", "))?;
            }
            writeln!(f)?;
        }
        writeln!(f)
    }

    fn loop_header(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let m = self.m;
        if let Some(header) = data::field(m, self.function.op(), "dynamic") {
            let counter = data::text(m, data::entry(m, header, "itername")).unwrap_or_default();
            writeln!(f, "  LOOP SYMBOL {counter}")?;
            for key in ["begin", "end", "step"] {
                let bound =
                    data::typed(m, data::entry(m, header, key)).map_or("?".into(), |s| sym(&s));
                writeln!(f, "  LOOP {:<6} {bound}", key.to_uppercase())?;
            }
        }
        writeln!(f)
    }

    fn operation(&self, f: &mut fmt::Formatter<'_>, op: Operation) -> fmt::Result {
        let m = self.m;
        if let Some((file, line)) = op.location(m) {
            writeln!(f, "  /* {file}:{line} */")?;
        }
        let outputs =
            op.outputs(m).into_iter().map(|t| format!("{} {}", self.type_of(t), self.operand(t)));
        let outputs = join(outputs, ", ");
        let equals = if outputs.is_empty() { "" } else { " = " };
        let tiled = if op.field(m, "tile").is_some() { "TILE_" } else { "" };
        let (magic, opcode, subgraph) = (op.magic(m), op.opcode(m), op.subgraph(m).unwrap_or(-1));
        write!(f, "  {outputs}{equals}!{magic} {tiled}{opcode}(g:{subgraph}, s:-1)")?;
        for (index, input) in op.inputs(m).into_iter().enumerate() {
            write!(f, "{} {}", if index > 0 { "," } else { "" }, self.operand(input))?;
        }
        if let Some(own) = op.detail(m) {
            write!(f, " {}", detail(&own))?;
        }
        for (name, value) in op.attributes(m) {
            write!(f, " #{name}{{{}}}", attribute(&value))?;
        }
        if matches!(opcode, "SYNC_SRC" | "SYNC_DST") {
            let queue = op.sync_queue(m);
            write!(
                f,
                " #sync{{PIPE_{},PIPE_{},{}}}",
                queue.pipe_id, queue.trig_pipe, queue.event_id
            )?;
        }
        f.write_char('\n')
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (m, function) = (self.m, self.function);
        let (name, magic, hash) =
            (function.name(m), function.magic(m), function.hash(m).unwrap_or(0));
        let function_type = function.function_type(m).unwrap_or(FunctionType::INVALID);
        let graph_type = function.graph_type(m).unwrap_or(GraphType::INVALID);
        writeln!(
            f,
            "\n-------------\nFunction {name}[{magic}] {hash} {function_type} {graph_type} {{"
        )?;
        self.raw_tensors(f)?;
        self.casts(f, ["incasts", "INCAST", "fromSlot"])?;
        self.casts(f, ["outcasts", "OUTCAST", "toSlot"])?;
        self.loop_header(f)?;
        function.operations(m).into_iter().try_for_each(|op| self.operation(f, op))?;
        writeln!(f, "}}")
    }
}
