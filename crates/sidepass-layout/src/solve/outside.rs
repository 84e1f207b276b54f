//! Where the analysis starts: at `main`, and at whatever code outside the program can reach.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Solver;
use super::graph::{ANY, NOWHERE, Value};
use super::link::Definition;
use super::rules::Rule;
use super::verdicts::{At, Why};
use crate::code::Class;
use crate::facts::Cause;

impl Solver<'_, '_> {
    /// Runs `main`, the initialisers, and whatever code outside the program can reach.
    pub fn start(&mut self) {
        self.state.any = self.graph.holding(ANY);
        let (linkage, why_open) = (self.linkage, self.linkage.why_open());
        let named_by_code: FxHashSet<u32> = linkage
            .functions()
            .flat_map(|(definition, _)| {
                let own = linkage.numbers[definition.0][definition.1];
                linkage.named_by(definition).filter(move |&other| other != own)
            })
            .collect();
        let (mut public, mut private) = (FxHashMap::default(), FxHashMap::default());
        for (unit, facts) in self.program.units.iter().enumerate() {
            for (word, cause, site) in &facts.named_in_text {
                public.entry(&**word).or_insert((*cause, site));
                private.entry((unit, &**word)).or_insert((*cause, site));
            }
        }
        let mut unused = Vec::new();
        for (number, linked) in (0..).zip(&linkage.symbols) {
            let Some(&definition) = linked.definitions.first() else { continue };
            let (symbol, name) = (linkage.symbol(definition), linked.name);
            let (traits, at) = (&symbol.traits, At::from(&symbol.site));
            let named = if traits.is_public {
                public.get(name)
            } else {
                private.get(&(definition.0, name))
            };
            let outside = |detail: String| Some((Cause::Outside, detail, at));
            let exposure = if let Some(&(cause, site)) = named {
                Some((
                    cause,
                    format!("assembly, an alias or unknown syntax names '{name}'"),
                    site.into(),
                ))
            } else if let Some(attribute) =
                linked.views.iter().find_map(|view| view.traits.exported_by.as_ref())
            {
                outside(format!("'{name}' has the attribute `{attribute}`"))
            } else if !traits.is_public {
                None
            } else if let Some(why) = &why_open {
                outside(format!("'{name}' is public, and {why}"))
            } else if name == "main" || linked.views.iter().any(|view| view.traits.is_system) {
                outside(format!("a library can use '{name}'"))
            } else {
                None
            };
            if let Some((cause, detail, at)) = exposure {
                self.mark_used(number);
                let (why, address) =
                    (self.findings.why(cause, detail, at), self.address_of(number));
                self.rule(Rule::Escape(why), [address, NOWHERE], at);
            } else if traits.is_public
                && traits.variable.is_none()
                && !named_by_code.contains(&number)
            {
                unused.extend(&linked.definitions);
            }
        }
        unused.into_iter().for_each(|definition| self.call_unused(definition));
    }

    fn mark_used(&mut self, symbol: u32) {
        let (linkage, mut pending) = (self.linkage, vec![symbol]);
        while let Some(symbol) = pending.pop() {
            if self.state.used.insert(symbol) {
                let definitions = &linkage.symbols[symbol as usize].definitions;
                pending.extend(definitions.iter().flat_map(|&code| linkage.named_by(code)));
            }
        }
    }

    pub fn is_used(&self, (unit, position): Definition) -> bool {
        self.state.used.contains(&self.linkage.numbers[unit][position])
    }

    /// A library may call a function that the program never does, but with none of its structs.
    fn call_unused(&mut self, definition: Definition) {
        let symbol = self.linkage.symbol(definition);
        let Some(code) = &symbol.code else { return };
        let why = self.findings.why(
            Cause::Outside,
            format!("only a library can call '{}'", symbol.name),
            (&symbol.site).into(),
        );
        let frame = self.new_frame(definition, None);
        for (param, node) in
            code.params.iter().zip(self.state.frames[frame as usize].params.clone())
        {
            match param.1 {
                Class::Plain => self.graph.add(node, ANY),
                Class::Untyped | Class::Text => self.graph.add(node, Value::Unknown(why)),
                _ => {}
            }
        }
    }

    pub fn call_from_outside(&mut self, symbol: u32, why: Why) {
        if !self.state.escaped_functions.insert(symbol) {
            return;
        }
        for &definition in &self.linkage.symbols[symbol as usize].definitions {
            if self.linkage.symbol(definition).code.is_none() {
                continue;
            }
            let frame = self.new_frame(definition, None) as usize;
            let frame = &self.state.frames[frame];
            let (inputs, result) = ([&frame.params[..], &[frame.extras]].concat(), frame.result);
            for node in inputs {
                [ANY, Value::Unknown(why)]
                    .into_iter()
                    .for_each(|value| self.graph.add(node, value));
            }
            self.rule(Rule::Escape(why), [result, NOWHERE], At("", 0, 0));
        }
    }
}
