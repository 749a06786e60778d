//! The methods of tiles, and the loop over a pipeline. Each is a call here, which [`tiles`](crate::rust::tiles) works out.

use hipkern_source::tree::Unroll;

use super::super::{Resolver, Step, fold};
use super::sequence::{Body, fields};
use super::{Call, Expansion, expansion};
use crate::abi::{Adapter, Ty};
use crate::rust::builtin::{Builtin, builtin};
use crate::rust::ir::{Action, Expr, Label, types};
use crate::rust::tiles::names::{self, of_tiles};
use crate::rust::tiles::shape::Shape;

pub(crate) const ZERO: Expansion = expansion(|this, call| this.make_tile("zero_tile", call));
pub(crate) const FILLED: Expansion = expansion(|this, call| this.make_tile("filled_tile", call));
pub(crate) const LOAD: Expansion = expansion(|this, mut call| {
    call.arguments[0] = fold::deref_all(call.arguments[0].clone());
    this.make_tile(names::LOAD, call)
});
pub(crate) const STORE: Expansion = expansion(|this, call| this.write_tile(names::STORE, call));
pub(crate) const ADD_TO: Expansion = expansion(|this, call| this.write_tile(names::ADD_TO, call));
pub(crate) const TILES_OF: Expansion = expansion(|this, mut call| {
    call.arguments[0] = fold::deref_all(call.arguments[0].clone());
    this.make_tile(names::TILES_OF, call)
});

pub(crate) const ADD_PRODUCT: Expansion = expansion(|this, call| this.with_tiles(of_tiles(names::ADD_PRODUCT), call));
pub(crate) const ADD_PRODUCT_TF32: Expansion =
    expansion(|this, call| this.with_tiles(of_tiles(names::ADD_PRODUCT_TF32), call));
pub(crate) const PRODUCT: Expansion = expansion(|this, mut call| {
    let sums = this.function.temporary(call.result);
    this.emit(Action::Let(sums, None));
    let sums = this.function.read(sums);
    call.arguments.insert(0, fold::borrow(sums.clone(), types::reference(sums.ty.clone(), true)));
    this.call_builtin(of_tiles(names::PRODUCT), call.arguments, &this.here.clone())?;
    Ok(sums)
});

pub(crate) const MAP: Expansion = expansion(|this, call| this.each_element("map_tile", Vec::new(), call));
pub(crate) const MAP_INDEXED: Expansion =
    expansion(|this, call| this.each_element("map_indexed", vec![Ty::Array(Box::new(types::USIZE), 2)], call));
pub(crate) const ZIP: Expansion = expansion(|this, call| this.each_element("zip_tiles", Vec::new(), call));

pub(crate) const ROW_MAX: Expansion = expansion(|this, call| this.with_tiles(of_tiles(names::ROW_MAX), call));
pub(crate) const ROW_SUM: Expansion = expansion(|this, call| this.with_tiles(of_tiles(names::ROW_SUM), call));
pub(crate) const TRANSPOSE: Expansion = expansion(|this, call| this.with_tiles(of_tiles(names::TRANSPOSE), call));

/// Its fields are its sources, its first round, and the round at which it ends.
pub(crate) const PIPELINE: Expansion = expansion(|this, mut call| {
    call.arguments.extend([Expr::usize(0), Expr::usize(usize::MAX)]);
    Ok(this.adapt(Adapter::Pipeline, call.arguments))
});

fn element(tile: &Ty) -> Ty {
    Shape::of(tile).expect("its twin takes or gives a tile").element
}

/// The single sources in `all`, which may be a tuple of tuples.
fn sources(all: Expr) -> Vec<Expr> {
    match &all.ty {
        Ty::Library("tuple", _) => fields(all).into_iter().flat_map(sources).collect(),
        _ => vec![all],
    }
}

impl<'a, 'b> Resolver<'a, 'b> {
    fn with_tiles(&mut self, builtin: Builtin, call: Call) -> Step<Expr> {
        self.call_builtin(builtin.giving(call.result), call.arguments, &self.here.clone())
    }

    fn write_tile(&mut self, name: &'static str, mut call: Call) -> Step<Expr> {
        call.arguments[1] = fold::deref_all(call.arguments[1].clone());
        self.with_tiles(of_tiles(name), call)
    }

    /// Calls the function `name`, which takes the template arguments of its result.
    fn make_tile(&mut self, name: &'static str, call: Call) -> Step<Expr> {
        let Ty::Library(_, types) = call.result.clone() else { unreachable!("its twin gives tiles") };
        self.with_tiles(Builtin { types, ..of_tiles(name) }, call)
    }

    /// The last argument is a closure, which takes `operands` and then an element of each of the others.
    fn each_element(&mut self, name: &'static str, mut operands: Vec<Ty>, mut call: Call) -> Step<Expr> {
        let closure = call.arguments.pop().expect("its twin takes a closure");
        call.arguments.iter_mut().for_each(|tile| self.keep(tile));
        operands.extend(call.arguments.iter().map(|tile| element(&tile.ty)));
        let result = element(&call.result);
        call.arguments.push(self.operation_of(closure, operands, &result, &self.here.clone())?);
        self.with_tiles(of_tiles(name).with(result), call)
    }

    /// `pipeline.skip(count)`, or `pipeline.take(count)`, as a pipeline itself.
    pub(super) fn narrowed(&mut self, kind: Adapter, mut call: Call) -> Expr {
        let [pipeline, count] = call.places(self);
        let mut parts = fields(pipeline);
        let number = |header, name, pair| Expr::builtin(builtin(header, name).giving(types::USIZE), &self.here, pair);
        let reached = number("integer_methods", "saturating_add", vec![parts[1].clone(), count]);
        match kind {
            Adapter::Skip => parts[1] = reached,
            _ => parts[2] = number("integers", "min", vec![parts[2].clone(), reached]),
        }
        self.adapt(Adapter::Pipeline, parts)
    }

    /// Hands the tiles of each round to `body`. However that is left, the end of the block around it closes the pipeline.
    pub(super) fn run_pipeline(&mut self, pipeline: Expr, unroll: Unroll, body: Body<'a, 'b, '_>) -> Step<()> {
        let at = &self.here.clone();
        let mut arguments = fields(self.state(pipeline));
        let all = arguments.remove(0);
        let ty = all.ty.clone();
        arguments.extend(sources(all));
        let label: Label = self.function.label();
        let (inside, _) = self.nested(|this| {
            let open = of_tiles(names::OPEN).giving(Ty::Library("pipeline", Vec::new()));
            let pipeline = this.call_builtin(open, arguments, at)?;
            let lent =
                |is_mutable| vec![fold::borrow(pipeline.clone(), types::reference(pipeline.ty.clone(), is_mutable))];
            let rounds = this.call_builtin(of_tiles("pipeline_rounds").giving(types::USIZE), lent(false), at)?;
            this.count_to(rounds, unroll, &mut |this, _| {
                this.call_builtin(of_tiles(names::NEXT), lent(true), at)?;
                let round = this.held(&ty, &lent(false), &mut 0)?;
                body(this, round, label)
            })
        })?;
        self.emit(Action::Block(label, inside));
        Ok(())
    }

    /// What a round gives for sources of the type `ty`, of which the first has the number `next`.
    fn held(&mut self, ty: &Ty, pipeline: &[Expr], next: &mut usize) -> Step<Expr> {
        if let Ty::Library("tuple", parts) = ty {
            return Ok(Expr::tuple(parts.iter().map(|part| self.held(part, pipeline, next)).collect::<Step<_>>()?));
        }
        let tile = Shape::of(ty).expect("a source is a tuple, or has tiles").tile();
        *next += 1;
        self.call_builtin(of_tiles(names::HELD).numbered(*next - 1).giving(tile), pipeline.to_vec(), &self.here.clone())
    }
}
