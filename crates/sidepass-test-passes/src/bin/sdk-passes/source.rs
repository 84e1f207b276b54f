//! Notes a unit's syntax and its tokens.

use sidepass_sdk::prelude::*;
use sidepass_sdk::syntax::{NodeKind, Token};

/// Notes the kinds of each function's expressions, and then the tokens of the user's files.
pub struct Source;

impl Pass for Source {
    const INFO: Info =
        Info::new("source").stage(Stage::Events).events(Events::SYNTAX.union(Events::TOKENS));

    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        match event {
            Event::Syntax { syntax } if !syntax.nodes.is_empty() => {
                let kinds = syntax.nodes.iter().map(|node| node.kind);
                let kinds: Vec<_> = kinds.filter(|kind| *kind != NodeKind::Other).collect();
                cx.note(Anchor::Here, format!("{kinds:?}"));
            }
            Event::Tokens { tokens: unit } => {
                let spelled = |token: &Token| {
                    let word = &unit.words[token.word as usize];
                    match token.from_macro {
                        Some((_, written)) => format!("{word}@{}", written.line),
                        None => word.clone(),
                    }
                };
                let is_own = |token: &&Token| !unit.files[token.at.file as usize].1;
                let words: Vec<_> = unit.tokens.iter().filter(is_own).map(spelled).collect();
                cx.note(Anchor::Here, format!("tokens: {}", words.join(" ")));
            }
            _ => {}
        }
        Ok(())
    }
}
