//! Keeps text out of the binary: it is stored scrambled, and decoded before `main`.

use std::collections::BTreeMap;

use sidepass_sdk::prelude::*;
use sidepass_sdk::program::{Bytes, Linkage, Property};

const KEY: u8 = 0xa5;

#[derive(Default)]
struct EncryptStrings {
    /// The global that takes the place of each literal.
    literals: BTreeMap<Vec<u8>, Symbol>,
    /// The start and the end of each text.
    ranges: Vec<[Constant; 2]>,
}

impl Pass for EncryptStrings {
    const INFO: Info = Info::new("encrypt-strings").summary("Hides a binary's text").whole_unit();

    fn run_unit(&mut self, cx: &mut Context) -> Result<()> {
        for global in cx.globals()? {
            // Text that stays in place must be decoded exactly once.
            let is_single = !matches!(global.linkage, Linkage::Weak | Linkage::Shared)
                && !global.flags.contains(DeclFlags::THREAD_LOCAL)
                && global.section.is_none();
            cx.edit_initializer(&global.symbol, |part, offset, cx| match part {
                Constant::String { bytes } => Ok(Constant::address(&self.hide(&bytes.0, cx)?)),
                Constant::Bytes { bytes } if is_single && str::from_utf8(&bytes.0).is_ok() => {
                    cx.set_property(&global.symbol, Property::Writable)?;
                    self.decode_later(&global.symbol, offset.into(), &bytes.0);
                    Ok(scrambled(&bytes.0))
                }
                other => Ok(other),
            })?;
        }
        for function in cx.functions()? {
            cx.edit(&function.symbol, |func, cx| self.hide_literals(func, cx))?;
        }
        let prototype = Prototype::new(&[CType::Ptr, CType::Ptr], None).cold();
        let decoder = cx.create_function("decode", &prototype, |func, _| decode_range(func))?;
        self.ranges.drain(..).try_for_each(|it| cx.create_constructor(&decoder, it.into(), 0))
    }
}

impl EncryptStrings {
    fn decode_later(&mut self, global: &Symbol, start: i128, text: &[u8]) {
        let at = |offset| Constant::Address { symbol: global.clone(), offset };
        self.ranges.extend((!text.is_empty()).then(|| [at(start), at(start + text.len() as i128)]));
    }

    fn hide(&mut self, text: &[u8], cx: &mut Context) -> Result<Symbol> {
        if !self.literals.contains_key(text) {
            let global = cx.create_global(Global::new("text", scrambled(text)))?;
            cx.set_property(&global, Property::Alignment { bytes: 4 })?; // For wide characters.
            self.decode_later(&global, 0, text);
            self.literals.insert(text.to_vec(), global);
        }
        Ok(self.literals[text].clone())
    }

    fn hide_literals(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        for literal in func.find::<host::Literal>() {
            if func.is_replaceable(literal.address(func)) {
                let global = self.hide(&literal.bytes(func), cx)?;
                let address = func.at_start(func.entry()).address(&global);
                func.replace(literal, address);
                cx.applied(Anchor::Here, "hid a literal");
            } else {
                cx.missed(Anchor::Here, "the compiler needs a literal as it is");
            }
        }
        Ok(())
    }
}

fn scrambled(text: &[u8]) -> Constant {
    Constant::Bytes { bytes: Bytes(text.iter().map(|byte| byte ^ KEY).collect()) }
}

fn decode_range(func: &mut Function) -> Result<()> {
    let (start, end, entry) = (func.params()[0], func.params()[1], func.entry());
    let done = func.split_block(func.terminator(entry).ok_or("it has no return")?);
    let body = func.create_block(&[Type::PTR]);
    func.redirect(func.outgoing(entry)[0], body, &[start]);
    let (place, mut at) = (func.block_args(body)[0], func.at_end(body));
    let byte = at.volatile_load(Type::I8, place); // Or the compiler would decode it itself.
    let (plain, next) = (at.xor(byte, KEY), at.offset(place, 1));
    at.store(place, plain);
    let has_more = at.compare(Predicate::Ne, next, end);
    at.cond_br(has_more, (body, &[next]), (done, &[]));
    Ok(())
}

fn main() -> ExitCode {
    Server::new().pass(EncryptStrings::default()).run()
}
