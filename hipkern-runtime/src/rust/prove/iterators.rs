//! The items of iterators that have random access. It mirrors `hipkern/rust/iterators.h`.

use std::rc::Rc;

use super::bounds::{Bounds, Path};
use super::sums::Int;
use super::value::Value;
use crate::abi::Ty;
use crate::rust::proof::{Operation, Width};

#[derive(Debug, PartialEq)]
pub(super) enum Source {
    /// Nothing is known of it.
    Unknown,
    /// From `start` to `end - gap`.
    Range {
        start: Int,
        end: Int,
        gap: i64,
    },
    /// Some numbers below this one.
    Below(Int),
    /// So many of `item`.
    Counted {
        count: Int,
        item: Value,
    },
    /// Those of a short array.
    Elements(Rc<[Value]>),
    Copied(Rc<Source>),
    Reversed(Rc<Source>),
    Enumerated(Rc<Source>),
    Zipped(Rc<Source>, Rc<Source>),
    StepBy(Rc<Source>, Int),
    Skip(Rc<Source>, Int),
    Take(Rc<Source>, Int),
}

/// What a `for` loop makes of `value`, which is a `ty`.
pub(super) fn source(value: &Value, ty: &Ty) -> Rc<Source> {
    let range = |gap: i64| Some(Source::Range { start: value.member(0).int()?, end: value.member(1).int()?, gap });
    let found = match (value, ty) {
        (Value::Iterator(source), Ty::Library(..)) => return source.clone(),
        (Value::Elements(all), _) => Some(Source::Elements(all.clone())),
        (_, Ty::Library("range", _)) => range(1),
        (_, Ty::Library("range_inclusive", _)) => range(0),
        _ => value.length(ty).map(|count| Source::Counted { count, item: Value::Unknown }),
    };
    found.unwrap_or(Source::Unknown).into()
}

impl Bounds {
    /// Any one item of `source`. `path` learns that there is one.
    pub fn any_item(&mut self, source: &Source, path: &mut Path) -> Value {
        if let Source::Range { start, end, gap } = source {
            let item = self.unknown(start.width);
            return self.between(item, [start, end], *gap, path);
        }
        let reach = self.last_position(source, path);
        let position = self.up_to(&reach, *path);
        *path = self.assume_order(*path, &position, 0, &reach);
        self.item(source, &position, path)
    }

    fn between(&mut self, item: Int, [start, end]: [&Int; 2], gap: i64, path: &mut Path) -> Value {
        *path = self.assume_order(*path, start, 0, &item);
        *path = self.assume_order(*path, &item, gap.into(), end);
        Value::Int(item)
    }

    /// The position of its last item, given that it has one.
    fn last_position(&mut self, source: &Source, path: &mut Path) -> Int {
        let zero = Int::usize(0);
        match source {
            Source::Unknown | Source::Below(_) => self.unknown(Width::USIZE),
            Source::Range { start, end, gap } => {
                *path = self.assume_order(*path, start, (*gap).into(), end);
                let distance = self.cast(&end.sub(start).offset(-gap), Width { is_signed: false, ..end.width });
                self.cast(&distance, Width::USIZE)
            }
            Source::Elements(all) => Int::usize(all.len().saturating_sub(1)),
            Source::Counted { count, .. } => {
                *path = self.assume_order(*path, &zero, 1, count);
                count.offset(-1)
            }
            Source::Copied(inner) | Source::Reversed(inner) | Source::Enumerated(inner) => {
                self.last_position(inner, path)
            }
            Source::Zipped(left, right) => {
                let [left, right] = [left, right].map(|side| self.last_position(side, path));
                self.apply(Operation::Min, &left, &right)
            }
            Source::StepBy(inner, step) => {
                let last = self.last_position(inner, path);
                self.apply(Operation::Div, &last, step)
            }
            Source::Skip(inner, count) => {
                let last = self.last_position(inner, path);
                *path = self.assume_order(*path, count, 0, &last);
                last.sub(count)
            }
            Source::Take(inner, count) => {
                let last = self.last_position(inner, path);
                *path = self.assume_order(*path, &zero, 1, count);
                self.apply(Operation::Min, &last, &count.offset(-1))
            }
        }
    }

    /// Its item at `position`, given that it has one there.
    pub fn item(&mut self, source: &Source, position: &Int, path: &mut Path) -> Value {
        match source {
            Source::Unknown => Value::Unknown,
            Source::Range { start, end, gap } => {
                let steps = self.cast(position, start.width);
                self.between(start.add(&steps), [start, end], *gap, path)
            }
            Source::Below(end) => {
                let item = self.unknown(Width::USIZE);
                self.between(item, [&Int::usize(0), end], 1, path)
            }
            Source::Elements(all) => self.element(&Value::Elements(all.clone()), None, *path),
            Source::Counted { count, item } => {
                *path = self.assume_order(*path, position, 1, count);
                item.clone()
            }
            Source::Reversed(inner) => {
                let last = self.last_position(inner, path);
                self.item(inner, &last.sub(position), path)
            }
            Source::Enumerated(inner) => {
                Value::members([Value::Int(position.clone()), self.item(inner, position, path)])
            }
            Source::Zipped(left, right) => Value::members([left, right].map(|side| self.item(side, position, path))),
            Source::StepBy(inner, step) => {
                let position = self.multiply(position, step);
                self.item(inner, &position, path)
            }
            Source::Skip(inner, count) => self.item(inner, &position.add(count), path),
            Source::Copied(inner) | Source::Take(inner, _) => self.item(inner, position, path),
        }
    }
}
