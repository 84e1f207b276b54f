//! Writes the types of messages as C++ definitions.
//!
//! A struct is a struct. An enum with fields is a `OneOf` of structs in a namespace of their own, as
//! in `query::Locals`, and a set of flags is such a namespace of numbers, as in `decl_flags::Public`.

use std::collections::HashSet;
use std::fmt::Write;

/// A field of a message: its name, the first version that has it, and its C++ type.
pub type Member = (&'static str, u64, fn(&mut Header) -> String);

/// A variant of an enum: its number, its name and its fields.
pub type Variant<'a> = (usize, &'static str, &'a [Member]);

/// The C++ definitions so far, each after those that it uses.
#[derive(Default)]
pub struct Header {
    text: String,
    known: HashSet<&'static str>,
}

impl Header {
    /// Defines a struct, and gives its name.
    pub fn structure(&mut self, name: &'static str, members: &[Member]) -> String {
        if self.known.insert(name) {
            let text = self.struct_text(name, members);
            self.text += &text;
        }
        format!("wire::{name}")
    }

    /// Defines an enum, and gives its name.
    pub fn enumeration(&mut self, name: &'static str, variants: &[Variant<'_>]) -> String {
        if !self.known.insert(name) {
            return format!("wire::{name}");
        }
        let is_dense = variants.iter().enumerate().all(|(index, variant)| variant.0 == index);
        assert!(is_dense, "the variants of {name} must be numbered from 0, in order");
        let names: Vec<&str> = variants.iter().map(|variant| variant.1).collect();
        if variants.iter().all(|variant| variant.2.is_empty()) {
            let (all, last) = (names.join(", "), names[names.len() - 1]);
            self.line(format_args!("enum class {name} : u8 {{ {all}, Last = {last} }};"));
            return format!("wire::{name}");
        }
        // A variant may hold a list of the enum itself.
        self.line(format_args!("struct {name};"));
        let space = snake_case(name);
        let structs: String = variants.iter().map(|it| self.struct_text(it.1, it.2)).collect();
        let all: Vec<String> = names.iter().map(|name| format!("{space}::{name}")).collect();
        self.line(format_args!("namespace {space} {{\n{structs}}}"));
        let all = all.join(", ");
        self.line(format_args!("struct {name} : OneOf<{all}> {{ using OneOf::OneOf; }};"));
        format!("wire::{name}")
    }

    /// Defines a set of flags, and gives the type that holds them.
    pub fn flags<F: bitflags::Flags<Bits = u32>>(&mut self, name: &'static str) -> String {
        if self.known.insert(name) {
            let each = F::FLAGS.iter();
            let each = each.map(|it| format!("{} = {}", camel_case(it.name()), it.value().bits()));
            let (space, all) = (snake_case(name), each.collect::<Vec<_>>().join(", "));
            self.line(format_args!("namespace {space} {{ enum : u32 {{ {all} }}; }}"));
        }
        "u32".into()
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }

    fn struct_text(&mut self, name: &str, members: &[Member]) -> String {
        let (mut fields, mut steps) = (String::new(), String::new());
        for &(field, since, cpp_type) in members {
            let field = if field == "signed" { "is_signed" } else { field };
            fields += &format!("{} {field}{{}}; ", cpp_type(self));
            if since > 1 {
                steps += &format!("if (coder.version >= {since}) ");
            }
            steps += &format!("coder.code(self.{field}); ");
        }
        if !members.is_empty() {
            fields += "template <class S, class C> static void visit_fields(S &self, C &coder) ";
            fields += &format!("{{ {steps}}} ");
        }
        format!("struct {name} {{ {fields}}};\n")
    }

    fn line(&mut self, text: std::fmt::Arguments<'_>) {
        writeln!(self.text, "{text}").expect("strings grow");
    }
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_owned() + &word[1..].to_lowercase()).collect()
}
