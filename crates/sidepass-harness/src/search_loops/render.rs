//! Writes a loop as C. The parts that differ with its cursor are kept apart, so that each shape is
//! written once.

use super::spec::{Bound, Carried, Cursor, Likeness, Rare, Shape, Spec, Work};

pub fn functions(spec: &Spec, number: usize) -> String {
    let (element, index) = (spec.element, spec.index);
    let qualifier = if spec.is_volatile { "const volatile" } else { "const" };
    let (passes, statement) = (passes(spec), statement(spec));
    let (setup, place) = (cursor(spec).setup, cursor(spec).place);
    let out = if spec.cursor == Cursor::IndexField { "s->written" } else { "(size_t)(o - out)" };
    format!(
        "static int passes_{number}(uint64_t value, int64_t x UNUSED, int64_t y UNUSED) {{
    {element} c = ({element})value;
    return {passes};
}}
SUBJECT uint64_t loop_{number}(struct job *job) {{
    typedef {index} I UNUSED;
    {qualifier} {element} *a = job->a, *b UNUSED = job->b;
    {element} *out = job->out, *o UNUSED = out, c = 0, last = 1, previous UNUSED = 0;
    struct {{ {qualifier} {element} *p; }} reader UNUSED;
    struct cursors *s = job->cursors;
    size_t n UNUSED = job->n, left UNUSED = n, place = 0;
    int64_t x UNUSED = job->x, y UNUSED = job->y;
    unsigned lines = 0, state UNUSED = 0;
    uint8_t column = 250;
    s->written = s->column = 0;
    {setup}
    {statement}
    job->written = {out};
    return (((((uint64_t)({place}) * 31 + lines) * 31 + column) * 31 + s->column) * 31 + (uint64_t)last) * 31 + place + (uint64_t)c;
}}
"
    )
}

pub fn table_row(spec: &Spec, number: usize) -> String {
    let is_one_for_one =
        spec.rare != Some(Rare::Escape) && !spec.is_terminated() && spec.cursor != Cursor::Ring;
    let traits = [
        ("TERMINATED", spec.is_terminated()),
        ("COPIES", spec.work == Work::Copy),
        ("MAY_OVERLAP", is_one_for_one),
        ("RING", spec.cursor == Cursor::Ring),
        (
            "AMID_CURSORS",
            spec.has_bytes() && spec.work != Work::TwoArrays && spec.cursor != Cursor::Ring,
        ),
    ];
    let traits: String = traits.iter().filter(|it| it.1).map(|it| format!(" | {}", it.0)).collect();
    format!("    {{loop_{number}, passes_{number}, sizeof({}), 0{traits}}},\n", spec.element)
}

/// The C for one kind of cursor.
struct Parts {
    setup: &'static str,
    /// How many elements are behind it.
    place: &'static str,
    element: &'static str,
    step: &'static str,
    is_less: &'static str,
    is_unequal: &'static str,
}

fn cursor(spec: &Spec) -> Parts {
    let parts = |setup, place, element, step, is_less, is_unequal| Parts {
        setup,
        place,
        element,
        step,
        is_less,
        is_unequal,
    };
    match spec.cursor {
        Cursor::Index => parts("I i = 0;", "i", "a[i]", "i++", "i < (I)n", "i != (I)n"),
        Cursor::Pointer => {
            parts("__typeof__(a) p = a;", "p - a", "p[0]", "p++", "p < a + n", "p != a + n")
        }
        Cursor::IndexField => {
            parts("s->at = 0;", "s->at", "a[s->at]", "s->at++", "s->at < n", "s->at != n")
        }
        Cursor::PointerField => parts(
            "reader.p = a; __typeof__(reader) *r = &reader; __asm__(\"\" : \"+r\"(r) : : \"memory\");",
            "r->p - a",
            "r->p[0]",
            "r->p++",
            "r->p < a + n",
            "r->p != a + n",
        ),
        Cursor::Ring => parts(
            "uint8_t i = (uint8_t)job->from, end = (uint8_t)(i + n);",
            "i",
            "a[i]",
            "i++",
            "",
            "i != end",
        ),
        Cursor::PointerBack => {
            parts("__typeof__(a) p = a + n;", "a + n - p", "p[-1]", "p--", "p > a", "p != a")
        }
        Cursor::IndexBack => {
            parts("I i = (I)n;", "n - (size_t)i", "a[i - 1]", "i--", "i > 0", "i != 0")
        }
    }
}

/// Whether the cursor is below the limit.
fn has_more(spec: &Spec) -> String {
    let parts = cursor(spec);
    match spec.bound {
        Bound::Less | Bound::TerminatorAndLimit => parts.is_less.into(),
        Bound::NotEqual => parts.is_unequal.into(),
        Bound::Countdown => "left".into(),
        Bound::Distance => format!("(size_t)({}) + 1 <= n", parts.place),
        Bound::Terminator => "1".into(),
    }
}

fn passes(spec: &Spec) -> String {
    match spec.shape {
        Shape::Switch => {
            spec.cases.iter().map(|case| format!("c != {case}")).collect::<Vec<_>>().join(" && ")
        }
        _ => spec.test.clone(),
    }
}

/// What ends the loop at `c`, before any test of it.
fn is_end(spec: &Spec) -> String {
    let mut reasons = Vec::new();
    if spec.is_terminated() {
        reasons.push("!c".to_owned());
    }
    if spec.work == Work::TwoArrays {
        let other = format!("b[{}]", other_index(spec));
        reasons.push(match spec.likeness {
            Likeness::Equal => format!("c != {other}"),
            Likeness::Folded => format!("lower((int)c) != lower((int){other})"),
            Likeness::FoldedByTable => {
                format!("lower_table[(uint8_t)c] != lower_table[(uint8_t){other}]")
            }
            Likeness::Masked => format!("(c ^ {other}) & ~32"),
            Likeness::AtMost => format!("c > {other}"),
        });
    }
    if spec.carried == Carried::PreviousInTest {
        reasons.push("(previous == 92 && c > 64)".into());
    }
    if reasons.is_empty() { "0".into() } else { reasons.join(" || ") }
}

/// Where the second array is read.
fn other_index(spec: &Spec) -> String {
    let place = cursor(spec).place;
    if spec.goes_back() { format!("n - 1 - (size_t)({place})") } else { place.into() }
}

fn statement(spec: &Spec) -> String {
    let parts = cursor(spec);
    let (element, more, passes) = (parts.element, has_more(spec), passes(spec));
    let (step, end) = (format!("{}, left--", parts.step), is_end(spec));
    let put = |value: &str| match (spec.work, spec.cursor) {
        (Work::Copy, Cursor::IndexField) => format!("out[s->written++] = {value};"),
        (Work::Copy, _) => format!("*o++ = {value};"),
        _ => String::new(),
    };
    let common = put("c")
        + &match spec.carried {
            Carried::Nothing => String::new(),
            Carried::Column => " column += 3;".into(),
            Carried::ColumnField => " s->column++;".into(),
            Carried::LastElement => " last = c;".into(),
            Carried::LastPlace => format!(" place = (size_t)({});", parts.place),
            Carried::PreviousInTest => " previous = c;".into(),
        };
    // An escape takes the next element with it, so the cursor must be on this one.
    let is_escape_cut = if spec.is_terminated() {
        format!("!({more}) || !{element}")
    } else {
        format!("!({more})")
    };
    let rare = match spec.rare {
        None => "goto done;".into(),
        Some(Rare::CountLine) => "if ((c & 7) == 3) goto done; lines++, column = 0;".into(),
        Some(Rare::Call) => format!("note((uint64_t)c); {}", put("63")),
        Some(Rare::Escape) if spec.shape == Shape::StepFirst => {
            format!("{} {} lines++;", put("92"), put("c"))
        }
        Some(Rare::Escape) => {
            format!("{step}; if ({is_escape_cut}) goto done; {} {}", put("92"), put(element))
        }
        Some(Rare::ChangeState) => "state = (state + 1) % 3;".to_owned(),
    };
    let common = match spec.rare {
        Some(Rare::ChangeState) => {
            format!("if (state == 2) lines += (unsigned)c; else {{ {common} state = 0; }}")
        }
        _ => common,
    };
    let body = format!("if ({passes}) {{ {common} }} else {{ {rare} }}");
    let plain = format!("while ({more}) {{ c = {element}; if ({end}) break; {body} {step}; }}");
    let text = match spec.shape {
        Shape::While => format!(
            "while ({more} && (c = {element}, !({end})) && {passes}) {{ {common} {step}; }}"
        ),
        Shape::Break => plain,
        Shape::StepFirst => {
            format!("while ({more}) {{ c = {element}; if ({end}) break; {step}; {body} }}")
        }
        Shape::LoadLast => {
            format!("for (c = {element}; {more} && !({end}); {step}, c = {element}) {{ {body} }}")
        }
        Shape::Switch => {
            let cases: String = spec.cases.iter().map(|case| format!("case {case}: ")).collect();
            let body = format!("switch (c) {{ {cases}{rare} break; default: {common} break; }}");
            format!("for (; {more}; {step}) {{ c = {element}; if ({end}) break; {body} }}")
        }
        Shape::Unrolled => {
            let copy = format!("c = {element}; if ({end} || !{passes}) goto done; {step}; ");
            format!(
                "for (size_t rounds = n / {}; rounds; rounds--) {{ {} }}\n    {plain}",
                spec.copies,
                copy.repeat(spec.copies)
            )
        }
    };
    text + "\n    goto done;\ndone:"
}
