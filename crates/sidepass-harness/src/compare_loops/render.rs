//! Writes a [`Spec`] as C, for the driver in `c/compare_loops.h`.

use super::spec::{Bound, Compare, LiveOut, Operands, Setting, Shape, Spec, Twist, Walk};

/// The pieces of C from which each shape of loop is put together.
struct Parts {
    setup: String,
    left: String,
    right: String,
    more: String,
    step: String,
    position: String,
}

/// The loop's function, its caller, and the probe that the driver calls.
pub fn functions(spec: &Spec, n: usize) -> String {
    let (element, counter) = (spec.element, spec.counter.0);
    let volatile = if spec.twist == Some(Twist::Volatile) { "volatile " } else { "" };
    let restrict = if spec.operands == Operands::Restrict { "restrict " } else { "" };
    let types = format!(
        "typedef {element} T{n};\ntypedef {counter} C{n};\ntypedef const {volatile}T{n} *P{n};\n\
         struct operands{n} {{ P{n} a, b; C{n} limit; }} global{n};\n"
    );
    let (parameters, arguments) = match spec.operands {
        Operands::Fields => (format!("const struct operands{n} *s, C{n} start"), "s, start"),
        Operands::Globals => (format!("C{n} start"), "start"),
        Operands::ConstantLimit => (format!("P{n} a, P{n} b, C{n} start"), "a, b, start"),
        _ => {
            let list = format!("P{n} {restrict}a, P{n} {restrict}b, C{n} start, C{n} limit");
            (list, "a, b, start, limit")
        }
    };
    let body = body(spec, n);
    let subject = format!("__attribute__((noinline)) uint64_t subject{n}({parameters})");
    let helper = format!("static inline uint64_t scan{n}({parameters}) {{\n{body}}}\n{subject}");
    let call = format!("scan{n}({arguments})");
    let definition = match spec.setting {
        Setting::Alone => format!("{subject} {{\n{body}}}"),
        Setting::Inlined => format!("{helper} {{ return {call} * 3; }}"),
        Setting::InlinedTwice => {
            format!("{helper} {{ uint64_t first = {call}; sink++; return first * 5 + {call}; }}")
        }
        Setting::OuterLoop => format!(
            "{helper} {{\n    uint64_t sum = 0;\n    \
             for (unsigned k = 0; k <= once; k++) sum = sum * 7 + {call};\n    return sum;\n}}"
        ),
    };
    format!("// {spec:?}\n{types}{definition}\n{}\n", probe(spec, n, arguments))
}

fn probe(spec: &Spec, n: usize, arguments: &str) -> String {
    let early = u8::from(spec.shape == Shape::PreIncrement);
    let overshoot = spec.overshoot();
    format!(
        "static uint64_t probe{n}(void *a, void *b, int64_t from, int64_t to) {{\n    \
         C{n} start = (C{n})(from - {early}), limit = (C{n})((uint64_t)to - {overshoot});\n    \
         struct operands{n} *s = &global{n};\n    \
         *s = (struct operands{n}){{a, b, limit}};\n    \
         return subject{n}({arguments});\n}}"
    )
}

/// The loop's row in the driver's table.
pub fn table_row(spec: &Spec, n: usize) -> String {
    let ordered = spec.bound != Bound::NotEqual && spec.walk != Walk::Countdown;
    let traits = [
        (true, "0"),
        (spec.indexes(), "INDEXES"),
        (spec.may_wrap(), "WRAPS"),
        (spec.stops_at_mismatch(), "STOPS"),
        (ordered, "ORDERED"),
        (spec.shape == Shape::Unbounded, "NEEDS_MISMATCH"),
    ];
    let traits: Vec<&str> = traits.iter().filter(|it| it.0).map(|it| it.1).collect();
    let (traits, signed, least) =
        (traits.join(" | "), u8::from(spec.counter.1), spec.least_count());
    let fixed = if spec.operands == Operands::ConstantLimit { spec.constant } else { 0 };
    format!(
        "    {{probe{n}, sizeof(T{n}), 8 * sizeof(C{n}), {signed}, {traits}, {least}, {fixed}}},\n"
    )
}

fn body(spec: &Spec, n: usize) -> String {
    let Parts { setup, mut left, mut right, more, mut step, position } = parts(spec, n);
    let (mut locals, element) = (String::new(), left.clone());
    let mut result = format!("(uint64_t)({position})");
    if spec.live_out == LiveOut::Elements || spec.shape == Shape::PostIncrement {
        locals += &format!("T{n} x = 0, y = 0; ");
        (left, right) = (format!("(x = {left})"), format!("(y = {right})"));
    }
    match spec.live_out {
        LiveOut::Nothing => {}
        LiveOut::Elements => result += " + ((uint64_t)x << 8) - ((uint64_t)y << 24)",
        LiveOut::OtherCounter => {
            locals += "uint16_t other = 65500; ";
            step += ", other += 3";
            result += " + ((uint64_t)other << 20)";
        }
        LiveOut::LastEqual => {
            locals += "uint64_t last = 77; ";
            step = format!("last = (uint64_t)({position}) + (uint64_t){element}, {step}");
            result += " + (last << 16)";
        }
    }
    if matches!(spec.twist, Some(Twist::Sum | Twist::StopAtSecond)) {
        locals += "uint64_t total = 0; ";
        result += " + total";
    }
    let statement = if spec.shape == Shape::PostIncrement {
        let differ = differ(spec, "x", "y", n);
        format!("while ({more}) {{ {left}; {right}; {step}; if ({differ}) break; }}")
    } else {
        statement(spec.shape, &more, &differ(spec, &left, &right, n), &step, &result)
    };
    format!("    {locals}{setup}\n    {statement}\n    return {result};\n")
}

fn statement(shape: Shape, more: &str, differ: &str, step: &str, result: &str) -> String {
    match shape {
        Shape::ForBreak => format!("for (; {more}; {step}) if ({differ}) break;"),
        Shape::WhileBoth => format!("while ({more} && !({differ})) {step};"),
        Shape::DoWhile => format!("do {{ if ({differ}) break; {step}; }} while ({more});"),
        Shape::PreIncrement => format!("while ({step}, {more}) if ({differ}) break;"),
        Shape::MismatchThenStep => format!("while (!({differ}) && ({step}, {more})) {{}}"),
        Shape::MismatchThenLimit => format!("while (!({differ}) && {more}) {step};"),
        Shape::Return => format!("for (; {more}; {step}) if ({differ}) return ~({result});"),
        Shape::Goto => {
            format!("again: if ({more}) {{ if (!({differ})) {{ {step}; goto again; }} }}")
        }
        Shape::Flag => format!("for (int same = 1; same && {more}; {step}) same = !({differ});"),
        Shape::BranchToFlag => {
            format!("for (_Bool same = 1; {more} && same; {step}) if ({differ}) same = 0;")
        }
        Shape::Unbounded => format!("(void)({more}); while (!({differ})) {step};"),
        Shape::PostIncrement => unreachable!("it loads before it steps, so `body` writes it"),
    }
}

fn parts(spec: &Spec, n: usize) -> Parts {
    let owner = match spec.operands {
        Operands::Fields => "s->".to_owned(),
        Operands::Globals => format!("global{n}."),
        _ => String::new(),
    };
    let (a, b) = (format!("{owner}a"), format!("{owner}b"));
    let limit = match spec.operands {
        Operands::ConstantLimit => (spec.constant - spec.overshoot()).to_string(),
        _ => format!("{owner}limit"),
    };
    let by_index = |extra: String, right: String, step: &str| Parts {
        setup: format!("C{n} i = start;{extra}"),
        left: format!("{a}[i]"),
        right,
        more: more(spec.bound, "i", &limit),
        step: step.to_owned(),
        position: "i".to_owned(),
    };
    let by_pointers = |extra: String, more: String, step: &str, position: String| Parts {
        setup: format!("P{n} p = {a} + start, q = {b} + start; {extra}"),
        left: "*p".to_owned(),
        right: "*q".to_owned(),
        more,
        step: step.to_owned(),
        position,
    };
    match spec.walk {
        Walk::Index => by_index(String::new(), format!("{b}[i]"), "i++"),
        Walk::TwoIndices => {
            let extra = format!(" size_t j = 5; P{n} shifted = {b} + start - 5;");
            by_index(extra, "shifted[j]".to_owned(), "i++, j++")
        }
        Walk::Distance => {
            let extra = format!(" ptrdiff_t distance = {b} - {a};");
            by_index(extra, format!("{a}[(ptrdiff_t)i + distance]"), "i++")
        }
        Walk::PointerAndIndex => {
            by_index(format!(" P{n} q = {b} + start;"), "*q".to_owned(), "i++, q++")
        }
        Walk::Pointers => {
            let extra = format!("P{n} end = {a} + {limit};");
            by_pointers(extra, more(spec.bound, "p", "end"), "p++, q++", format!("q - {b}"))
        }
        Walk::Countdown => {
            let extra = format!("C{n} left = (C{n})({limit} - start);");
            let position = format!("(uint64_t)left * 4099 + (uint64_t)(p - {a})");
            by_pointers(extra, more(spec.bound, "0", "left"), "p++, q++, left--", position)
        }
    }
}

fn more(bound: Bound, here: &str, limit: &str) -> String {
    match bound {
        Bound::Less => format!("{here} < {limit}"),
        Bound::Greater => format!("{limit} > {here}"),
        Bound::NotEqual => format!("{here} != {limit}"),
        Bound::AtMost => format!("{here} <= {limit}"),
    }
}

/// The test for a mismatch.
fn differ(spec: &Spec, left: &str, right: &str, n: usize) -> String {
    let plain = match spec.compare {
        Compare::NotEqual => format!("{left} != {right}"),
        Compare::Swapped => format!("{right} != {left}"),
        Compare::NotSame => format!("!({left} == {right})"),
        Compare::Xor => format!("({left} ^ {right}) != 0"),
        Compare::Subtract => format!("(uint64_t){left} - (uint64_t){right} != 0"),
        Compare::BothOrders => format!("({left} < {right} || {left} > {right})"),
    };
    match spec.twist {
        None | Some(Twist::Volatile) => plain,
        Some(Twist::StopAtEqual) => format!("!({plain})"),
        Some(Twist::StopAtSecond) => format!("((total += {plain}) > 1)"),
        Some(Twist::Sum) => format!("(total += (uint64_t){left}, {plain})"),
        Some(Twist::Store) => format!("(sink += 3, {plain})"),
        Some(Twist::StopAtZero) => format!("({plain} || {left} == 0)"),
        Some(Twist::Mask) => format!("(({left} ^ {right}) & ~0x20) != 0"),
        Some(Twist::Ordering) => format!("{left} < {right}"),
        Some(Twist::MixedSigns) => {
            let as_unsigned =
                format!("(int64_t){left} & (int64_t)(UINT64_MAX >> (64 - 8 * sizeof(T{n})))");
            format!("({as_unsigned}) != (int64_t){right}")
        }
    }
}
