//! Values that are lent to a system library.

use super::*;

/// What `malloc` gives.
const USUAL_ALIGNMENT: u64 = 16;

/// The addresses of fields that a library was given with no type, and may hand back.
const COOKIES: &str = "cookies";

impl<'p> Solver<'_, 'p> {
    pub(super) fn align(&mut self, pointer: Value, most: u64, at: At<'p>) {
        if let Value::Pointer(place, _) = pointer {
            let is_aligned = self.place(place).shape.is_aligned;
            self.need_alignment(place, if is_aligned { most } else { USUAL_ALIGNMENT }, at);
            let array = self.record_at(place).filter(|_| self.place(place).shape.is_array);
            array.into_iter().for_each(|record| self.findings.pin_stride(record, most));
        }
    }

    /// An unknown pointer that is moved back may be one to a field, which a library has kept.
    pub(super) fn step_back_from_unknown(&mut self, at: At<'p>) {
        if !std::mem::replace(&mut self.state.has_lost_cookies, true) {
            let detail = "a library may hand back the address of a field, which is then moved back";
            let (why, cookies) =
                (self.findings.why(Cause::Outside, detail, at), self.kept(COOKIES));
            self.rule(Rule::Escape(why), [cookies, NOWHERE], at);
        }
    }

    pub(super) fn lend(&mut self, value: Value, class: &'p Class, name: &'p str, at: At<'p>) {
        if matches!(
            value,
            Value::Number(_)
                | Value::Length
                | Value::Literal(_)
                | Value::Unknown(_)
                | Value::Format(_)
                | Value::Unbased(_)
        ) {
            return;
        }
        let why = self.findings.why(Cause::Outside, format!("'{name}' can reach it"), at);
        let Value::Pointer(place, position) = value else { return self.escape(value, why) };
        if self.record_at(place).is_some() || self.place(place).parent.is_none() {
            return self.escape(value, why);
        }
        self.free(value, at);
        let mut reached = vec![place];
        match class {
            Class::Typed(bytes, element) if *bytes > 0 => {
                reached.extend(self.reach(place, position, Range::of(*bytes as i64), at));
                reached.extend(self.join_likes(place, at));
                if element.bytes().all(|letter| letter.is_ascii_digit()) {
                    self.need_alignment(place, *bytes, at);
                    if reached.len() > 1 || self.place(place).shape.is_array {
                        self.align(value, 64, at);
                    }
                    // Another argument may say how many numbers there are.
                    if self.place(place).shape.is_array {
                        self.reach(place, position, Range::NATURAL, at);
                    }
                }
            }
            _ => {
                if *class != Class::Text {
                    let cookies = self.kept(COOKIES);
                    self.graph.add(cookies, value);
                }
                self.span(Span::Show(why), value, Value::Number(Range::NATURAL), at);
                if self.place(place).shape.is_aligned {
                    self.align(value, GREAT_ALIGNMENT, at);
                }
            }
        }
        reached.into_iter().for_each(|place| self.escape_place(place, why));
    }
}
