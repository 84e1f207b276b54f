//! The passes that have run on a function since its text was last seen. The next change that shows
//! in it may be the work of any of them.

use std::collections::HashMap;

#[derive(Default)]
pub struct Suspects<'a> {
    /// Those that may have touched any function.
    everywhere: Vec<&'a str>,
    functions: HashMap<String, Record<'a>>,
}

#[derive(Default)]
struct Record<'a> {
    /// How many of `everywhere` ran before it was last seen.
    cleared: usize,
    passes: Vec<&'a str>,
}

/// A dump of one function does not name the modules around it.
fn key(function: &str) -> &str {
    function.rfind("::@").map_or(function, |at| &function[at + 2..])
}

impl<'a> Suspects<'a> {
    /// With no function, it is a suspect for all.
    pub fn add(&mut self, functions: &[String], pass: &'a str) {
        if functions.is_empty() {
            self.everywhere.push(pass);
        }
        for function in functions {
            let passes = &mut self.functions.entry(key(function).into()).or_default().passes;
            passes.extend((!passes.contains(&pass)).then_some(pass));
        }
    }

    pub fn of(&self, function: &str) -> Vec<&'a str> {
        let record = self.functions.get(key(function));
        let general = &self.everywhere[record.map_or(0, |it| it.cleared)..];
        general.iter().chain(record.into_iter().flat_map(|it| &it.passes)).copied().collect()
    }

    pub fn clear(&mut self, function: &str) {
        let record = Record { cleared: self.everywhere.len(), passes: Vec::new() };
        self.functions.insert(key(function).into(), record);
    }
}
