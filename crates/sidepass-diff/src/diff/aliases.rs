//! Traces a difference to the aliases or metadata that it is in, and reports each of those once.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::text::{Term, attr_to_string, type_to_string};
use sidepass_llvm::{definitions_in_use, is_llvm};

use super::contents::{Age, Contents};
use super::identities::children;
use super::{Change, Line, Program, Section, marks};

/// The innermost terms with names that differ, and whether all that differs is inside of such.
pub fn culprits(
    contents: &mut Contents,
    programs: [&Program; 2],
    terms: &[[Term; 2]],
) -> (Vec<[Term; 2]>, bool) {
    let mut pending: Vec<_> = terms.iter().rev().map(|&pair| (pair, None)).collect();
    let (mut found, mut is_complete, mut seen) = (Vec::new(), true, FxHashSet::default());
    while let Some((pair, outer)) = pending.pop() {
        if contents.agree(programs, pair) {
            continue;
        }
        let is_named = programs[0].alias(pair[0]).and(programs[1].alias(pair[1])).is_some();
        let named = if is_named { Some(pair) } else { outer };
        if !seen.insert((pair, named)) {
            continue;
        }
        let old = contents.of(programs[0], Age::Old).outline(pair[0]);
        if old == contents.of(programs[1], Age::New).outline(pair[1]) {
            let inner = children(programs, pair, programs[0].compares_locations);
            pending.extend(inner.map(|inner| (inner, named)));
        } else if let Some(named) = named {
            found.extend((!found.contains(&named)).then_some(named));
        } else {
            is_complete = false;
        }
    }
    (found, is_complete)
}

fn text_of(program: &Program, term: Term) -> Option<Term> {
    let Term::Attr(attr) = term else { return None };
    program.module().definition(attr)?.text.map(Term::Attr)
}

/// The two definitions, as in `#map = affine_map<…>`.
pub fn definitions(programs: [&Program; 2], pair: [Term; 2]) -> Change {
    let [old, new] = [0, 1].map(|side| {
        let (program, module) = (programs[side], programs[side].module());
        let (name, line) = program.alias(pair[side])?;
        let text = match text_of(program, pair[side]).unwrap_or(pair[side]) {
            Term::Attr(attr) if is_llvm(module) => program.unit(0).printer().definition_text(attr),
            Term::Attr(attr) => attr_to_string(module, attr),
            Term::Type(ty) => type_to_string(module, ty),
        };
        Some((name.clone(), Line::new(line, format!("{name} = {text}"))))
    });
    let names = old.iter().zip(&new).map(|(old, new)| (old.0.clone(), new.0.clone())).collect();
    let mut change = Change::between(old.map(|it| it.1), new.map(|it| it.1));
    marks::add(&mut change, &names);
    change
}

/// The change of a distinct node, with the nodes in it that are to blame.
pub fn of_node(contents: &mut Contents, programs: [&Program; 2], pair: [Term; 2]) -> Change {
    let texts = text_of(programs[0], pair[0]).zip(text_of(programs[1], pair[1]));
    let inner = culprits(contents, programs, texts.map(<[_; 2]>::from).as_slice()).0;
    let causes = inner.into_iter().map(|pair| definitions(programs, pair)).collect();
    Change { causes, ..definitions(programs, pair) }
}

/// Takes out the changes that only follow from an alias whose old text is nowhere any more, if
/// there are several, and gives one change for each such alias.
pub fn collapse(
    sections: &mut Vec<Section>,
    contents: &mut Contents,
    programs: [&Program; 2],
) -> Vec<Change> {
    let changes = || sections.iter().flat_map(|section| &section.changes);
    let mut counts = FxHashMap::<_, usize>::default();
    changes()
        .flat_map(|change| &change.follows)
        .for_each(|&pair| *counts.entry(pair).or_default() += 1);
    counts.retain(|_, count| *count > 1);
    if counts.is_empty() {
        return Vec::new();
    }
    let module = programs[1].module();
    let aliases = module.extras().aliases.iter().map(|alias| alias.1);
    let nodes = is_llvm(module).then(|| definitions_in_use(module, programs[1].compares_locations));
    let mut numbering = contents.of(programs[1], Age::New);
    let terms = aliases.chain(nodes.into_iter().flatten().map(Term::Attr));
    let still_there: FxHashSet<_> = terms.map(|term| numbering.term(term)).collect();
    counts
        .retain(|pair, _| !still_there.contains(&contents.of(programs[0], Age::Old).term(pair[0])));

    let (mut collapsed, mut places) = (Vec::<Change>::new(), FxHashMap::default());
    let follows = |change: &mut Change| {
        !change.follows.is_empty() && change.follows.iter().all(|pair| counts.contains_key(pair))
    };
    for change in sections.iter_mut().flat_map(|section| section.changes.extract_if(.., follows)) {
        for &pair in &change.follows {
            let place = *places.entry(pair).or_insert_with(|| {
                collapsed.push(definitions(programs, pair));
                collapsed.len() - 1
            });
            collapsed[place].uses.push(Change { causes: Vec::new(), ..change.clone() });
        }
    }
    sections.retain(|section| !section.changes.is_empty());
    collapsed
}
