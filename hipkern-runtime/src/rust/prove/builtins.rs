//! What is known of the results of builtins. Of one that is not here, nothing is.

use std::rc::Rc;

use super::Prover;
use super::bounds::Bounds;
use super::iterators::{Source, source};
use super::sums::{Int, width};
use super::value::{Test, Value};
use crate::abi::Ty;
use crate::rust::builtin::Builtin;
use crate::rust::ir::{Expr, Operator, types};
use crate::rust::proof::{Input, Operation};

/// The thread's place and the launch's size, along each axis.
pub(super) struct Position {
    thread: [Int; 3],
    block: [Int; 3],
    threads: [Int; 3],
    blocks: [Int; 3],
}

impl Position {
    pub fn new(bounds: &mut Bounds, stated: Option<[u32; 3]>) -> Self {
        let threads = [0, 1, 2].map(|axis| match stated {
            Some(block) => Int::usize(block[axis] as usize),
            None => bounds.input(Input::Block(axis)),
        });
        let blocks = [0, 1, 2].map(|axis| bounds.input(Input::Grid(axis)));
        let mut below = |count: &Int| bounds.up_to(&count.offset(-1), 0);
        Self { thread: threads.each_ref().map(&mut below), block: blocks.each_ref().map(&mut below), threads, blocks }
    }
}

/// The values of the arguments of a call, with their types.
struct Arguments<'a>(&'a [Value], &'a [Expr]);

impl Arguments<'_> {
    fn int(&self, index: usize) -> Option<Int> {
        self.0.get(index)?.int()
    }

    fn length(&self) -> Option<Int> {
        self.0[0].length(&self.1[0].ty)
    }
}

impl Prover<'_> {
    pub(super) fn builtin(&mut self, builtin: &Builtin, values: &[Value], arguments: &[Expr]) -> Value {
        let arguments = Arguments(values, arguments);
        let known = match builtin.header {
            "threads" => self.place_of_thread(builtin.name, &arguments),
            "integers" | "integer_methods" => self.bounds.integer(builtin, &arguments),
            "slices" => self.bounds.slice(builtin.name, &arguments),
            "memory" => self.bounds.reinterpret(builtin, &arguments),
            "iterators" if builtin.name == "item_at" => arguments.int(1).map(|position| {
                let all = source(&values[0], &arguments.1[0].ty);
                Value::members([Value::Unknown, self.bounds.item(&all, &position, &mut 0)])
            }),
            "iterators" => self.bounds.iterator(builtin.name, &arguments).map(|source| Value::Iterator(source.into())),
            _ => None,
        };
        self.bounds.fill(known.unwrap_or_default(), &builtin.result)
    }

    fn place_of_thread(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let Position { thread, block, threads, blocks } = &self.position;
        let bounds = &mut self.bounds;
        let all = |ints: &[Int]| Value::members(ints.iter().cloned().map(Value::Int));
        let global = [0, 1, 2].map(|axis| bounds.multiply(&block[axis], &threads[axis]).add(&thread[axis]));
        let rank = [1, 0]
            .iter()
            .fold(thread[2].clone(), |rank, axis| bounds.multiply(&rank, &threads[*axis]).add(&thread[*axis]));
        let wave = bounds.input(Input::Wave);
        Some(match name {
            "thread_idx" => all(thread),
            "block_idx" => all(block),
            "block_dim" => all(threads),
            "grid_dim" => all(blocks),
            "index" => Value::Int(global[0].clone()),
            "index_2d" => all(&global[..2]),
            "index_3d" => all(&global),
            "grid_threads" => Value::Int(bounds.multiply(&blocks[0], &threads[0])),
            "grid_stride" => Value::Iterator(Source::Below(arguments.int(0)?).into()),
            "thread_rank" => Value::Int(rank),
            "lane" => Value::Int(bounds.apply(Operation::Rem, &rank, &wave)),
            "wave_size" => Value::Int(wave),
            _ => return None,
        })
    }
}

impl Bounds {
    fn integer(&mut self, builtin: &Builtin, arguments: &Arguments) -> Option<Value> {
        let first = arguments.int(0)?;
        if builtin.name == "from" {
            return Some(Value::Int(self.cast(&first, width(&builtin.result)?)));
        }
        let second = arguments.int(1)?;
        let is_unsigned = !first.width.is_signed;
        let result = match builtin.name {
            "min" => self.apply(Operation::Min, &first, &second),
            "max" => self.apply(Operation::Max, &first, &second),
            "clamp" => {
                let raised = self.apply(Operation::Max, &first, &second);
                self.apply(Operation::Min, &raised, &arguments.int(2)?)
            }
            "wrapping_add" | "wrapping_add_signed" => first.add(&second),
            "wrapping_sub" => first.sub(&second),
            "wrapping_mul" => self.multiply(&first, &second),
            "saturating_sub" if is_unsigned => self.apply(Operation::Excess, &first, &second),
            "div_ceil" => self.apply(Operation::DivCeil, &first, &second),
            "rem_euclid" => self.apply(Operation::RemEuclid, &first, &second),
            "checked_sub" if is_unsigned => {
                let difference = Value::Int(first.sub(&second));
                return Some(Value::members([Test::Compare(Operator::Ge, first, second).into(), difference]));
            }
            "checked_add_signed" => return Some(Value::members([Value::Unknown, Value::Int(first.add(&second))])),
            _ => return None,
        };
        Some(Value::Int(self.limited(result)))
    }

    fn slice(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        Some(match name {
            "len" => Value::Int(arguments.length()?),
            "is_empty" => Test::Compare(Operator::Eq, arguments.length()?, Int::usize(0)).into(),
            "get" | "get_mut" => Value::members([
                Test::Compare(Operator::Lt, arguments.int(1)?, arguments.length()?).into(),
                Value::Unknown,
            ]),
            "view" | "as_slice" => Value::Slice(arguments.length()?),
            "split_at" | "split_at_mut" => {
                let middle = arguments.int(1)?;
                Value::members([middle.clone(), arguments.length()?.sub(&middle)].map(Value::Slice))
            }
            "contains" => {
                let Source::Range { start, end, gap } = &*source(&arguments.0[0], &arguments.1[0].ty) else {
                    return None;
                };
                let item = arguments.int(1)?;
                let below =
                    Test::Compare(if *gap == 0 { Operator::Le } else { Operator::Lt }, item.clone(), end.clone());
                Test::And(Test::Compare(Operator::Le, start.clone(), item).into(), below.into()).into()
            }
            _ => return None,
        })
    }

    /// A cast of a slice, to a type that is a whole number of its elements.
    fn reinterpret(&mut self, builtin: &Builtin, arguments: &Arguments) -> Option<Value> {
        let has_tail = match builtin.name {
            "cast" | "cast_mut" => false,
            "cast_with_tail" | "cast_mut_with_tail" => true,
            _ => return None,
        };
        let Ty::Ref(slice, _) = &arguments.1[0].ty else { return None };
        let [from, to] = [types::element(slice)?, &builtin.types[0]].map(Ty::size);
        let run = Int::usize(to.checked_div(from).filter(|run| *run != 0 && run * from == to)?);
        let length = arguments.length()?;
        let [whole, tail] = [Operation::Div, Operation::Rem].map(|part| Value::Slice(self.apply(part, &length, &run)));
        Some(if has_tail { Value::members([whole, tail]) } else { whole })
    }

    fn iterator(&mut self, name: &str, arguments: &Arguments) -> Option<Source> {
        let inner = |index: usize| source(&arguments.0[index], &arguments.1[index].ty);
        Some(match name {
            "iter" | "iter_mut" | "into_iter" => Rc::into_inner(inner(0))?,
            "chunks_exact" | "chunks_exact_mut" => {
                let size = arguments.int(1)?;
                Source::Counted {
                    count: self.apply(Operation::Div, &arguments.length()?, &size),
                    item: Value::Slice(size),
                }
            }
            "windows" => {
                let size = arguments.int(1)?;
                let count = self.apply(Operation::Excess, &arguments.length()?, &size.offset(-1));
                Source::Counted { count, item: Value::Slice(size) }
            }
            "copied" => Source::Copied(inner(0)),
            "rev" => Source::Reversed(inner(0)),
            "enumerate" => Source::Enumerated(inner(0)),
            "zip" => Source::Zipped(inner(0), inner(1)),
            "step_by" => Source::StepBy(inner(0), arguments.int(1)?),
            "skip" => Source::Skip(inner(0), arguments.int(1)?),
            "take" => Source::Take(inner(0), arguments.int(1)?),
            _ => return None,
        })
    }
}
