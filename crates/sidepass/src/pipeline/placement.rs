//! The value of the `at` option, which every pass takes.

use sidepass_wire::{Placement, Relation};

pub const SYNTAX: &str = "early|loop|late|unit|before:NAME[:N]|after:NAME[:N]|instead:NAME[:N]";

const STAGES: [(&str, Placement); 4] = [
    ("early", Placement::Early),
    ("loop", Placement::Loop),
    ("late", Placement::Late),
    ("unit", Placement::Unit),
];

const RELATIONS: [(&str, Relation); 3] =
    [("before", Relation::Before), ("after", Relation::After), ("instead", Relation::Instead)];

pub fn parse(text: &str) -> Option<Placement> {
    let (relation, pass, instance) = match text.split(':').collect::<Vec<_>>()[..] {
        [stage] => return by_name(STAGES, stage),
        [relation, pass] => (relation, pass, 0),
        [relation, pass, instance] => (relation, pass, instance.parse().ok().filter(|&n| n > 0)?),
        _ => return None,
    };
    let relation = by_name(RELATIONS, relation)?;
    (!pass.is_empty()).then(|| Placement::Gcc { relation, pass: pass.to_owned(), instance })
}

/// The inverse of [`parse`].
pub fn print(placement: &Placement) -> String {
    match placement {
        Placement::Gcc { relation, pass, instance: 0 } => {
            format!("{}:{pass}", name_of(RELATIONS, relation))
        }
        Placement::Gcc { relation, pass, instance } => {
            format!("{}:{pass}:{instance}", name_of(RELATIONS, relation))
        }
        stage => name_of(STAGES, stage).to_owned(),
    }
}

fn by_name<T, const N: usize>(table: [(&str, T); N], name: &str) -> Option<T> {
    table.into_iter().find(|row| row.0 == name).map(|row| row.1)
}

fn name_of<T: PartialEq, const N: usize>(table: [(&'static str, T); N], value: &T) -> &'static str {
    table.into_iter().find(|row| row.1 == *value).map_or("", |row| row.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_what_it_parsed() {
        for text in ["early", "loop", "late", "unit", "before:vect", "after:dce:2", "instead:pre"] {
            assert_eq!(parse(text).map(|placement| print(&placement)).as_deref(), Some(text));
        }
    }

    #[test]
    fn refuses_other_text() {
        for text in ["", "soon", "before", "before:", "near:pre", "after:dce:0", "after:dce:1:2"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
