//! Seeded C programs that initialise, copy and print random structs. Some also look at a layout.

use std::fmt::Write;

use fastrand::Rng;

const SCALARS: [&str; 8] =
    ["char", "unsigned char", "short", "int", "unsigned", "long", "long long", "double"];

#[derive(Clone)]
enum Type {
    Scalar(&'static str),
    Bits(u32),
    Struct(usize),
    Array(Box<Type>, usize),
}

struct Generator {
    rng: Rng,
    structs: Vec<Vec<Type>>,
}

/// The program of a seed.
pub fn program(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), structs: Vec::new() };
    let mut text = String::from(
        "#include <stddef.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\
         static volatile int zero;\n\
         static void dump(const void *p, size_t n) { while (n--) printf(\"%d \", ((const char *)p)[n]); }\n",
    );
    let count = generator.rng.usize(2..6);
    for number in 0..count {
        text += &generator.definition(number);
        text += &generator.exercise(number);
    }
    let calls: String = (0..count).map(|number| format!("    run{number}();\n")).collect();
    text + &format!("int main(void) {{\n{calls}    return 0;\n}}\n")
}

impl Generator {
    fn field_type(&mut self, position: usize) -> Type {
        // Small and large fields in turn leave holes.
        let scalar = Type::Scalar(SCALARS[position % 2 * 4 + self.rng.usize(..4)]);
        let is_nested = !self.structs.is_empty() && self.rng.u8(..6) == 0;
        let element =
            if is_nested { Type::Struct(self.rng.usize(..self.structs.len())) } else { scalar };
        match self.rng.u8(..10) {
            0 => Type::Bits(self.rng.u32(7..=32)),
            1 => Type::Array(Box::new(element), self.rng.usize(1..4)),
            _ => element,
        }
    }

    fn definition(&mut self, number: usize) -> String {
        // From 16 fields up, GCC looks names up in another way.
        let count = if number == 0 && self.rng.u8(..4) == 0 { 18 } else { self.rng.usize(3..8) };
        let fields: Vec<Type> = (0..count).map(|position| self.field_type(position)).collect();
        let (mut members, mut shows) = (String::new(), String::new());
        for (position, ty) in fields.iter().enumerate() {
            members +=
                &format!("    {}; // field {position}\n", declare(ty, &format!("f{position}")));
            shows += &show(ty, &format!("p->f{position}"));
        }
        self.structs.push(fields);
        format!(
            "struct s{number} {{\n{members}}};\nstatic void show{number}(const struct s{number} *p) {{\n{shows}}}\n"
        )
    }

    fn parts(&self, ty: &Type) -> Vec<(String, Type)> {
        match ty {
            Type::Struct(number) => self.structs[*number]
                .iter()
                .enumerate()
                .map(|(position, ty)| (format!(".f{position}"), ty.clone()))
                .collect(),
            Type::Array(element, count) => {
                (0..*count).map(|index| (format!("[{index}]"), (**element).clone())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Positional and designated values in any mix, some given twice and some with no braces.
    fn initializer(&mut self, ty: &Type, is_constant: bool) -> String {
        let parts = self.parts(ty);
        if parts.is_empty() {
            let value = self.rng.u8(1..100);
            return if is_constant || self.rng.bool() {
                value.to_string()
            } else {
                format!("zero + {value}")
            };
        }
        let (mut items, mut next, jumps) = (Vec::new(), 0, self.rng.u8(..4));
        for _ in 0..self.rng.usize(1..=parts.len() + 1) {
            if next >= parts.len() || self.rng.u8(..3) < jumps {
                next = self.rng.usize(..parts.len());
                let (mut path, mut part) = parts[next].clone();
                if let Some((inner, ty)) = self.parts(&part).pop().filter(|_| self.rng.bool()) {
                    (path, part) = (path + &inner, ty);
                }
                items.push(format!("{path} = {}", self.initializer(&part, is_constant)));
            } else if self.rng.u8(..3) == 0 {
                items.push(self.flat(&parts[next].1));
            } else {
                items.push(self.initializer(&parts[next].1, is_constant));
            }
            next += 1;
        }
        format!("{{{}}}", items.join(", "))
    }

    fn flat(&mut self, ty: &Type) -> String {
        let parts: Vec<String> = self.parts(ty).iter().map(|(_, part)| self.flat(part)).collect();
        if parts.is_empty() { self.initializer(ty, true) } else { parts.join(", ") }
    }

    fn exercise(&mut self, number: usize) -> String {
        let (one, name) = (Type::Struct(number), format!("struct s{number}"));
        let table = self.initializer(&Type::Array(Box::new(one.clone()), 3), true);
        let [kept, local, literal] =
            [true, false, false].map(|is_constant| self.initializer(&one, is_constant));
        let qualifier = if self.rng.bool() { "const " } else { "" };
        let mut text = format!(
            "static {qualifier}{name} table{number}[3] = {table};\n\
             __attribute__((noinline)) {name} pick{number}({name} a, {name} b) {{ return zero ? a : b; }}\n\
             static void run{number}(void) {{\n\
             \x20   static {name} kept = {kept};\n\
             \x20   {name} local = {local};\n\
             \x20   {name} *heap = malloc(6 * sizeof *heap);\n\
             \x20   memcpy(heap, table{number}, sizeof table{number});\n\
             \x20   heap[3] = pick{number}(kept, ({name}){literal});\n\
             \x20   heap[4] = local;\n\
             \x20   heap[5] = kept;\n\
             \x20   for (int i = 0; i < 6; i++) show{number}(&heap[i]), puts(\"\");\n"
        );
        let _ = writeln!(text, "    {}", self.hazard(number));
        text + "    free(heap);\n}\n"
    }

    /// Often nothing, and else a statement whose result depends on the layout.
    fn hazard(&mut self, number: usize) -> String {
        let fields = &self.structs[number];
        let plain: Vec<usize> =
            (0..fields.len()).filter(|&field| !matches!(fields[field], Type::Bits(_))).collect();
        let (Some(a), Some(b)) = (self.rng.choice(&plain), self.rng.choice(&plain)) else {
            return String::new();
        };
        match self.rng.u8(..40) {
            0 => "dump(&kept, sizeof kept);".into(),
            1 => format!("printf(\"%d\\n\", (int)((char *)&kept.f{a} - (char *)&kept.f{b}));"),
            2 => format!("printf(\"%d\\n\", (void *)&heap->f{a} < (void *)&heap->f{b});"),
            3 => {
                format!("memset(&kept, 0, offsetof(struct s{number}, f{a})); show{number}(&kept);")
            }
            4 => "{ void *p = &kept; printf(\"%d\\n\", *(unsigned char *)p); }".into(),
            5 => format!("printf(\"%d\\n\", (void *)&kept == (void *)&kept.f{a});"),
            6 => format!(
                "{{ union {{ struct s{number} s; char c; }} u = {{kept}}; printf(\"%d\\n\", u.c); }}"
            ),
            _ => String::new(),
        }
    }
}

fn declare(ty: &Type, name: &str) -> String {
    match ty {
        Type::Scalar(scalar) => format!("{scalar} {name}"),
        Type::Bits(width) => format!("unsigned {name} : {width}"),
        Type::Struct(number) => format!("struct s{number} {name}"),
        Type::Array(element, count) => declare(element, &format!("{name}[{count}]")),
    }
}

fn show(ty: &Type, object: &str) -> String {
    match ty {
        Type::Struct(number) => format!("    show{number}(&{object});\n"),
        Type::Array(element, count) => {
            (0..*count).map(|index| show(element, &format!("{object}[{index}]"))).collect()
        }
        _ => format!("    printf(\"%g \", (double){object});\n"),
    }
}
