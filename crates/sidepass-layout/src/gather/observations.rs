//! What the parser did and then folded away. `(struct s *)&x.first` leaves only `&x` in the nodes,
//! and `&x.a < &x.b` only a constant.

use std::collections::BTreeMap;
use std::rc::Rc;

use sidepass_sdk::syntax::{NodeKind, Observation, ObservationKind, Span};

use super::expressions::Walk;
use super::types::Known;
use crate::facts::*;

/// How many lines above a comparison its left side may stand.
const WRAPPED_LINES: u32 = 2;

impl Walk<'_> {
    pub(super) fn read_observations(&mut self) {
        let observations = &self.syntax.observations;
        for (position, seen) in observations.iter().enumerate() {
            match seen.kind {
                ObservationKind::Conversion => self.conversion(seen),
                ObservationKind::Definition => self.definition(seen, &observations[..position]),
                ObservationKind::Arithmetic => {
                    self.arithmetic
                        .entry((seen.span.file, seen.span.start.0))
                        .or_default()
                        .insert(seen.ty);
                }
                ObservationKind::SizeOf => {
                    let record = self.unit.types.get(seen.ty).ty.inline_record().cloned();
                    let site = self.site_at(seen.span);
                    self.unit.measured.extend(record.map(|record| (record, site)));
                }
                _ => {}
            }
        }
        self.folded_first_members();
        let mut objects = Vec::new();
        for line in observations
            .chunk_by(|a, b| (a.span.file, a.span.start.0) == (b.span.file, b.span.start.0))
        {
            self.untyped_arithmetic(line);
            self.folded_relations(line, &mut objects);
        }
    }

    fn refuse_seen(&mut self, ty: &Type, reach: Reach, reason: Reason, seen: &Observation) {
        let site = self.site_at(seen.span);
        self.unit.refuse(ty, reach, reason, site);
    }

    fn conversion(&mut self, seen: &Observation) {
        let (from, to) =
            (self.unit.types.get(seen.ty).clone(), self.unit.types.get(seen.other).clone());
        let (from, to) = (&from.ty, &to.ty);
        if is_test(to) || from.is_void_pointer() || to.is_void_pointer() || from.matches(to) {
            return;
        }
        let reason = match to.is_pointer() {
            false => Cause::Cast.because("a pointer becomes an integer"),
            true => pun(from, to, false, |id| self.unit.record(id)),
        };
        self.refuse_seen(from, Reach::Everything, reason.clone(), seen);
        self.refuse_seen(to, Reach::Everything, reason, seen);
    }

    /// `(struct s *)(void *)&x.first` becomes `&x`. In `struct s *p = find(&key)` the parser does
    /// the same three things, but the address is still there.
    fn folded_first_members(&mut self) {
        let types = |seen: &Observation| [seen.ty, seen.other].map(|ty| self.unit.types.get(ty));
        let changes_type = |seen: &&Observation| {
            seen.kind == ObservationKind::Conversion && {
                let [from, to] = types(seen);
                !from.ty.matches(&to.ty)
            }
        };
        let steps = self.syntax.observations.iter();
        let steps: Vec<&Observation> = steps
            .filter(|seen| seen.kind == ObservationKind::AddressOf || changes_type(seen))
            .collect();
        let folded = steps.windows(3).filter_map(|steps| {
            let ([object, _], [member, untyped], [back, whole]) =
                (types(steps[0]), types(steps[1]), types(steps[2]));
            let record = |id: &RecordId| self.unit.record(id);
            let is_round_trip = steps[0].kind == ObservationKind::AddressOf
                && steps[1..].iter().all(changes_type)
                && steps[2].span.start.0.abs_diff(steps[0].span.start.0) <= 1
                && member.ty.matches(&object.pointer_to())
                && untyped.ty.is_void_pointer()
                && back.ty.is_void_pointer()
                && starts_with(&whole.ty, &member.ty, record);
            (is_round_trip && !self.is_address_left(object, steps[0].span))
                .then(|| (whole.clone(), steps[2]))
        });
        for (whole, seen) in folded.collect::<Vec<_>>() {
            let reason = Cause::FirstMember
                .because("the address of its first member is cast to another type");
            self.refuse_seen(&whole.ty, Reach::Everything, reason, seen);
        }
    }

    /// Whether the address of such an object is taken on a line. The parser may have looked ahead.
    fn is_address_left(&self, object: &Known, at: Span) -> bool {
        // A string is of no known kind.
        let is_such = |operand: usize| {
            let known = self.known(operand);
            self.node(operand).kind != NodeKind::Other
                && known.ty.matches(&object.ty)
                && known.bounds == object.bounds
        };
        self.syntax.nodes.iter().enumerate().any(|(index, node)| {
            let span = self.span(index);
            node.kind == NodeKind::AddressOf
                && span.file == at.file
                && (span.start.0..=span.end.0 + 1).contains(&at.start.0)
                && is_such(node.operands[0])
        })
    }

    /// A `sizeof` inside a definition makes one struct's layout depend on another's.
    fn definition(&mut self, definition: &Observation, earlier: &[Observation]) {
        let is_inside = |seen: &&Observation| {
            seen.span.file == definition.span.file && seen.span.start >= definition.span.start
        };
        for seen in earlier
            .iter()
            .rev()
            .take_while(is_inside)
            .filter(|seen| seen.kind == ObservationKind::SizeOf)
        {
            if let Some(record) = self.unit.types.get(seen.ty).ty.inline_record() {
                let reason = Cause::ExplicitLayout
                    .because("its size is part of another struct's definition");
                self.refuse_seen(&Type::of_record(record), Reach::Contents, reason, seen);
            }
        }
    }

    /// The types of the pointers that were moved on the lines of a span. The parser may have looked
    /// one line ahead.
    pub(super) fn moved_in(&self, span: Span) -> Vec<Type> {
        let lines = (span.file, span.start.0)..=(span.file, span.end.0 + 1);
        self.arithmetic
            .range(lines)
            .flat_map(|(_, types)| types)
            .map(|&ty| self.unit.types.get(ty).ty.clone())
            .collect()
    }

    /// `(struct s *)((void *)p + 40)` becomes `p + 1`.
    fn untyped_arithmetic(&mut self, line: &[Observation]) {
        for pair in line.windows(2) {
            if (pair[0].kind, pair[1].kind)
                == (ObservationKind::Conversion, ObservationKind::Arithmetic)
                && self.unit.types.get(pair[1].ty).ty.is_void_pointer()
            {
                let before = self.unit.types.get(pair[0].ty).clone();
                self.refuse_seen(
                    &before.ty,
                    Reach::Everything,
                    Cause::ByteWise.because("a pointer is moved by a number of bytes"),
                    &pair[1],
                );
            }
        }
    }

    /// If a comparison of two addresses is gone, it may have been one of two fields. Only their
    /// types are known, so every struct that has such fields is refused.
    /// `objects` are those whose addresses have been taken since the last comparison.
    fn folded_relations(&mut self, line: &[Observation], objects: &mut Vec<(Rc<Known>, Span)>) {
        let (mut suspects, mut typed_relations, mut has_integers) = (Vec::new(), 0, false);
        for seen in line.iter().filter(|seen| seen.kind != ObservationKind::Definition) {
            let (known, other) =
                (self.unit.types.get(seen.ty), &self.unit.types.get(seen.other).ty);
            let is_same_type = known.ty.matches(other);
            match seen.kind {
                ObservationKind::AddressOf if known.signature.is_none() => {
                    objects.push((known.clone(), seen.span))
                }
                ObservationKind::Conversion if !other.is_pointer() && !is_test(other) => {
                    let pair = last_pair(objects, seen.span, WRAPPED_LINES);
                    has_integers |= pair.is_some();
                    suspects.extend(pair.map(|pair| (pair, seen)));
                }
                ObservationKind::Conversion if known.ty.record.is_some() && !is_same_type => {
                    // The conversion of an address that was just taken is no second object.
                    let is_new = |target: &Rc<Known>| {
                        objects.last().is_none_or(|(last, at)| {
                            !last.ty.matches(&target.ty) || at.start.0 != seen.span.start.0
                        })
                    };
                    let target = known.target.clone().filter(is_new);
                    objects.extend(target.map(|target| (target, seen.span)));
                }
                ObservationKind::Relation => {
                    // Where the types differ, the right side is most often `NULL`.
                    typed_relations += usize::from(is_same_type && !other.is_void_pointer());
                    let reach = if is_same_type { WRAPPED_LINES } else { 0 };
                    if let Some(pair) = last_pair(objects, seen.span, reach) {
                        suspects.push((pair, seen));
                        objects.clear();
                    }
                }
                _ => {}
            }
        }
        let are_all_left = || suspects.len().max(typed_relations) <= self.relations_on(&line[0]);
        if suspects.is_empty() || (!has_integers && are_all_left()) {
            return;
        }
        for (objects, seen) in suspects {
            let owners = self.unit.types.defined.values().map(|defined| &defined.record);
            let owners: Vec<Type> = owners
                .filter(|record| self.has_two_of(record, &objects))
                .map(|record| Type::of_record(&record.id))
                .collect();
            for owner in owners {
                self.refuse_seen(
                    &owner,
                    Reach::Contents,
                    Cause::FieldAddress
                        .because("the addresses of its fields may be compared or subtracted"),
                    seen,
                );
            }
        }
    }

    /// How many comparisons of two pointers are left on the line of an observation.
    fn relations_on(&self, seen: &Observation) -> usize {
        let is_relation = |&index: &usize| {
            let (node, span) = (self.node(index), self.span(index));
            let is_address = |&operand: &usize| {
                self.is_pointer(operand) && self.node(self.bare(operand)).kind != NodeKind::Integer
            };
            matches!(node.kind, NodeKind::Equality | NodeKind::Order)
                && span.file == seen.span.file
                && (span.start.0..=span.end.0).contains(&seen.span.start.0)
                && node.operands.iter().all(is_address)
        };
        (0..self.syntax.nodes.len()).filter(is_relation).count()
    }

    /// Whether two of the objects could be different parts of a struct, or it and a part of it.
    fn has_two_of(&self, record: &Record, objects: &[Rc<Known>]) -> bool {
        let mut holders: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        for (which, object) in objects.iter().enumerate() {
            if object.ty.inline_record() == Some(&record.id) {
                holders.entry(None).or_default().push(which);
            }
            for (position, _) in record
                .members
                .iter()
                .enumerate()
                .filter(|(_, member)| self.contains(member, object))
            {
                holders.entry(Some(position)).or_default().push(which);
            }
        }
        let first = holders.values().flatten().next();
        holders.len() > 1 && holders.values().flatten().any(|which| Some(which) != first)
    }

    pub(super) fn contains(&self, member: &Member, object: &Known) -> bool {
        let inner = member.ty.inline_record().and_then(|id| self.unit.record(id));
        (member.ty.matches(&object.ty) && member.bounds.ends_with(&object.bounds))
            || inner.is_some_and(|inner| {
                inner.members.iter().any(|member| self.contains(member, object))
            })
    }
}

/// Whether a conversion to this type tells no more of a pointer than that it is null.
fn is_test(to: &Type) -> bool {
    to.name == "void" || to.name == "bool"
}

/// The last two objects, if one is on the line of `here` and the other at most `reach` lines above.
fn last_pair(objects: &[(Rc<Known>, Span)], here: Span, reach: u32) -> Option<[Rc<Known>; 2]> {
    let [(left, left_at), (right, right_at)] = objects.last_chunk()?;
    let is_within =
        |at: &Span, lines| at.file == here.file && here.start.0.abs_diff(at.start.0) <= lines;
    (is_within(left_at, reach) && is_within(right_at, 0)).then(|| [left.clone(), right.clone()])
}

/// Whether `inner` points to the type of the first member, at any depth, of what `outer` points to.
fn starts_with<'r>(
    outer: &Type,
    inner: &Type,
    record: impl Fn(&RecordId) -> Option<&'r Record>,
) -> bool {
    let first = |ty: &Type| record(ty.record.as_ref()?)?.members.first();
    let mut firsts = std::iter::successors(first(outer), |member| {
        first(&member.ty).filter(|_| !member.ty.is_pointer())
    });
    firsts.any(|member| inner.name.strip_suffix('*').map(str::trim_end) == Some(&member.ty.name))
}

/// Why a pointer that is used as two types shows their layouts.
pub fn pun<'r>(
    from: &Type,
    to: &Type,
    is_detour: bool,
    record: impl Fn(&RecordId) -> Option<&'r Record>,
) -> Reason {
    let first = |ty: &Type| record(ty.record.as_ref()?)?.members.first();
    let detail = if is_detour {
        format!(
            "one pointer, perhaps by way of `void *`, is both `{}` and `{}`",
            from.name, to.name
        )
    } else {
        format!("`{}` is cast to `{}`", from.name, to.name)
    };
    if from.is_byte_pointer() || to.is_byte_pointer() {
        Cause::ByteWise.because(detail)
    } else if starts_with(from, to, &record) || starts_with(to, from, &record) {
        if is_detour {
            Cause::Cast.because(format!("{detail}, and one is the other's first member"))
        } else {
            Cause::FirstMember.because(detail)
        }
    } else if first(from).zip(first(to)).is_some_and(|(a, b)| a.ty.matches(&b.ty)) {
        Cause::Cast.because(format!("{detail}, and they have a common prefix"))
    } else {
        Cause::Cast.because(detail)
    }
}
