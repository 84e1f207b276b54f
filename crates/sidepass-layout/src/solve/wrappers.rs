//! Keeps the calls of a wrapper such as `xmalloc` apart. Otherwise every struct that it allocates
//! would meet every other in its one `void *` result.

use rustc_hash::FxHashMap;

use super::flows::Flows;
use crate::facts::{Size, Slot, Use};

/// Wrappers that nest deeper than this count as ordinary functions.
const MAX_DEPTH: usize = 16;

/// For the flow of a wrapper's slot, all that it does; `None` if it is no wrapper.
type Effects = Option<Vec<Use>>;

impl Flows {
    /// Gives each call the effects of its wrapper, or else joins it to the callee's flow.
    pub fn resolve_calls(&mut self) {
        let mut known = FxHashMap::default();
        let mut outcomes = Vec::new();
        for flow in self.all() {
            for (what, site) in self.contents[flow].uses.clone() {
                let Use::Call(slot, sizes) = what else { continue };
                outcomes.push((
                    flow,
                    self.effects_of_call(&slot, &sizes, &mut known, 0),
                    slot,
                    site,
                ));
            }
        }
        for (flow, effects, slot, site) in outcomes {
            match effects {
                Some(effects) => {
                    effects.into_iter().for_each(|effect| self.note(flow, effect, site.clone()))
                }
                None => {
                    let callee = self.at(slot);
                    self.join(flow, callee);
                }
            }
        }
    }

    fn effects_of_call(
        &mut self,
        slot: &Slot,
        sizes: &[Size],
        known: &mut FxHashMap<usize, Effects>,
        depth: usize,
    ) -> Effects {
        let flow = self.at(slot.clone());
        // Only a call that passes a size has joined its own pointers, as such a callee does.
        if depth > MAX_DEPTH || (self.contents[flow].slots.len() > 1 && sizes.is_empty()) {
            return None;
        }
        if !known.contains_key(&flow) {
            known.insert(flow, None);
            let effects = self.effects(flow, known, depth);
            known.insert(flow, effects);
        }
        let given = |size: &Size| match size {
            Size::Passed(positions) => {
                let factors = positions
                    .iter()
                    .map(|&position| sizes.get(position).cloned().unwrap_or(Size::Unknown));
                factors.reduce(Size::times).unwrap_or(Size::Unknown)
            }
            fixed => fixed.clone(),
        };
        let at_call = |effect: &Use| match effect {
            Use::Allocated(size) => Use::Allocated(given(size)),
            Use::Spanned(function, size) => Use::Spanned(function.clone(), given(size)),
            other => other.clone(),
        };
        Some(known[&flow].as_ref()?.iter().map(at_call).collect())
    }

    /// A wrapper keeps its pointers nowhere, gives them no type, and only hands them to the library.
    fn effects(
        &mut self,
        flow: usize,
        known: &mut FxHashMap<usize, Effects>,
        depth: usize,
    ) -> Effects {
        let slots = &self.contents[flow].slots;
        let Slot::Function(function, _) = &slots[0] else { return None };
        if !slots.iter().all(|slot| matches!(slot, Slot::Function(name, _) if name == function)) {
            return None;
        }
        let mut effects = Vec::new();
        for what in self.contents[flow].uses.keys().cloned().collect::<Vec<_>>() {
            match what {
                Use::Allocated(_) | Use::Spanned(..) | Use::Freed => effects.push(what),
                Use::Call(slot, sizes) => {
                    effects.extend(self.effects_of_call(&slot, &sizes, known, depth + 1)?)
                }
                _ => return None,
            }
        }
        effects.sort();
        effects.dedup();
        Some(effects)
    }
}
