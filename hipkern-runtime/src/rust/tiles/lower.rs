//! Turns each tile operation into the calls that its plan needs.

use std::collections::{HashMap, HashSet};

use super::family::Family;
use super::names::{self, called, of_tiles};
use super::origins::{Held, Origins};
use super::plan::{ALIGNMENT_BYTES, Place, Plan, Survey};
use super::products::Product;
use super::tensors::Map;
use crate::abi::{Scalar, Ty};
use crate::rust::builtin::{Builtin, Role, builtin};
use crate::rust::ir::{self, Action, At, Callee, Expr, Function, Kind, Statement, Var, types};

/// It only starts the product. [`waits`](super::waits) sees to its end.
pub(super) const WGMMA: &str = "wgmma_product";
/// Waits for the products into the sums that it is lent.
pub(super) const SETTLE: &str = "settle";

struct Lowering<'a> {
    plan: &'a Plan<'a>,
    survey: &'a Survey,
    origins: &'a Origins,
    room: Expr,
    /// The tiles that are needed in registers.
    read: HashSet<Var>,
    /// For each tile that a pipeline holds, where it lies.
    staged: HashMap<Var, Expr>,
    maps: Vec<Map>,
}

/// The tensor maps that `kernel` then takes. Its tiles get the shared memory with the number `storage`.
pub(super) fn kernel(
    kernel: &mut Function,
    plan: &Plan,
    survey: &Survey,
    origins: &Origins,
    storage: usize,
) -> Vec<Map> {
    let at = kernel.at.clone();
    let mut opening = Vec::new();
    let padding = if plan.overhead() > 0 { ALIGNMENT_BYTES } else { 0 };
    let bytes = Ty::Array(Box::new(Ty::Scalar(Scalar::U8)), plan.bytes() + padding);
    let shared = builtin("memory", "shared_uninit").role(Role::Shared { is_dynamic: false, is_zeroed: false });
    let shared = shared.with(bytes.clone()).numbered(storage).giving(types::reference(bytes, true));
    let bytes = call(kernel, shared, Vec::new(), &at, &mut opening);
    let open = of_tiles("open_room").giving(Ty::Library("tile_room", Vec::new()));
    let room = call(kernel, open, vec![bytes], &at, &mut opening);

    let read = reads(kernel, plan, origins);
    let mut lowering = Lowering { plan, survey, origins, room, read, staged: HashMap::new(), maps: Vec::new() };
    kernel.rewrite(&mut |kernel, statement, out| lowering.statement(kernel, statement, out));
    kernel.body.splice(..0, opening);
    lowering.maps
}

/// Adds a call of `builtin` to `out`, and gives its result.
pub(super) fn call(
    kernel: &mut Function,
    builtin: Builtin,
    arguments: Vec<Expr>,
    at: &At,
    out: &mut Vec<Statement>,
) -> Expr {
    let result = kernel.temporary(builtin.result.clone());
    out.push(Action::call(result, Callee::Builtin(builtin), arguments).at(at));
    kernel.read(result)
}

/// The variables whose tiles are read, other than where a pipeline holds them.
fn reads(kernel: &mut Function, plan: &Plan, origins: &Origins) -> HashSet<Var> {
    let mut read = HashSet::new();
    ir::visit(&mut kernel.body, &mut |statement| {
        let mut exprs = statement.action.exprs();
        if let Some(product) = Product::of(statement, origins) {
            let mut places = [Place::Registers].into_iter().chain(plan.places(&product));
            exprs.retain(|_| !matches!(places.next(), Some(Place::Held(_))));
        }
        let is_view = matches!(called(&statement.action), Some((_, own, [tile])) if own.name == names::TRANSPOSE && origins.held(tile).is_some());
        if !is_view && !origins.renames(&statement.action) {
            exprs.into_iter().for_each(|expr| origins.note_reads(expr, &mut read));
        }
    });
    // A variable that changes is read wherever it is used.
    read.extend(ir::assigned(&kernel.body).into_iter().chain(ir::lent(&kernel.body)));
    read
}

impl Lowering<'_> {
    fn statement(&mut self, kernel: &mut Function, statement: Statement, out: &mut Vec<Statement>) {
        let at = &statement.at;
        let Some((result, own, arguments)) = called(&statement.action) else { return out.push(statement) };
        let mut own = own.clone();
        let mut arguments = arguments.to_vec();
        if let Some(product) = Product::of(&statement, self.origins) {
            return self.product(kernel, &product, arguments, out);
        }
        let barrier = || builtin("threads", "barrier");
        match own.name {
            names::OPEN => {
                let ty = self.open(kernel, result, &mut arguments);
                kernel.variables[result].ty = ty.clone();
                own = own.with(ty);
            }
            names::HELD => {
                let pipeline = arguments[0].parts[0].variable().expect("the resolver lends a variable");
                let held = Held { variable: result, pipeline, source: own.storage.unwrap_or(0), is_turned: false };
                if !self.plan.pipelines[&pipeline].feeds[held.source].shape.is_line() {
                    let staged = call(kernel, own.giving(self.plan.staged(held)), arguments, at, out);
                    self.staged.insert(result, staged);
                    return out.push(self.fetch(kernel, result, held, at));
                }
            }
            names::TRANSPOSE => match self.origins.held(&arguments[0]) {
                Some(held) => {
                    return out.push(self.fetch(kernel, result, Held { is_turned: !held.is_turned, ..held }, at));
                }
                None => arguments.push(self.room.clone()),
            },
            names::ROW_MAX | names::ROW_SUM => arguments.push(self.room.clone()),
            // Another thread may have the same element in another tile.
            names::LOAD if types::holds_mutable(&arguments[0].ty) => _ = call(kernel, barrier(), Vec::new(), at, out),
            names::STORE | names::ADD_TO if self.survey.revisits => _ = call(kernel, barrier(), Vec::new(), at, out),
            _ => {}
        }
        out.push(Action::call(result, Callee::Builtin(own), arguments).at(at));
    }

    /// The type of the pipeline in `variable`. It gets the `arguments` that it takes.
    fn open(&mut self, kernel: &mut Function, variable: Var, arguments: &mut Vec<Expr>) -> Ty {
        let pipeline = &self.plan.pipelines[&variable];
        for (feed, source) in pipeline.feeds.iter().zip(&mut arguments[2..]) {
            let (Some(map), Some((data, _))) = (feed.map(), &feed.tensor) else { continue };
            let ty = Ty::Library("tensor_map", Vec::new());
            let param = kernel.variable("map", ty.clone(), false);
            kernel.params.push(param);
            self.maps.push(map);
            let lent = Expr::new(types::reference(ty, false), Kind::Borrow, vec![kernel.read(param)]);
            *source =
                Expr::builtin(builtin("tiles", "with_map"), &pipeline.at, vec![source.clone(), lent, data.clone()]);
        }
        arguments.insert(0, self.room.clone());
        pipeline.ty(self.plan.spare_bytes, !self.survey.reopens)
    }

    fn view(&self, held: Held, at: &At) -> Expr {
        let staged = self.staged[&held.variable].clone();
        if held.is_turned { Expr::builtin(builtin("tiles", "turned"), at, vec![staged]) } else { staged }
    }

    /// Declares `result`, which is what a pipeline holds.
    fn fetch(&self, kernel: &Function, result: Var, held: Held, at: &At) -> Statement {
        let action = match self.read.contains(&result) {
            true => Action::call(result, Callee::Builtin(of_tiles("fetch_tile")), vec![self.view(held, at)]),
            false => Action::Let(result, Some(Expr::unused(kernel.variables[result].ty.clone()))),
        };
        action.at(at)
    }

    fn product(&self, kernel: &mut Function, product: &Product, mut arguments: Vec<Expr>, out: &mut Vec<Statement>) {
        let at = &product.at;
        let places = self.plan.places(product);
        let uses_spare = places.iter().any(|place| matches!(place, Place::Spare { .. }));
        if uses_spare {
            call(kernel, builtin("threads", "barrier"), Vec::new(), at, out);
        }
        for ((place, shape), factor) in places.into_iter().zip(&product.factors).zip(&mut arguments[1..]) {
            match place {
                Place::Held(held) => *factor = self.view(held, at),
                Place::Registers => {}
                Place::Spare { is_by_columns, offset } => {
                    let stage = of_tiles("stage_tile").with(Ty::Count(is_by_columns.into())).numbered(offset);
                    let stage = stage.giving(shape.template("staged", &[is_by_columns.into()]));
                    *factor = call(kernel, stage, vec![factor.clone(), self.room.clone()], at, out);
                }
            }
        }
        if uses_spare {
            call(kernel, of_tiles("publish_tiles"), Vec::new(), at, out);
        }
        let family = self.plan.family(product);
        let mut own = of_tiles(match family {
            Family::Wgmma if product.operand.is_fp8() => "wgmma_fp8_product",
            Family::Wgmma => WGMMA,
            Family::Mma => "mma_product",
            Family::Mfma | Family::Wmma => "amd_product",
            Family::Plain => "plain_product",
        });
        own.types = vec![Ty::Count(product.operand as usize), Ty::Count(product.is_fresh.into())];
        own.storage = (own.name == "amd_product").then(|| product.widens(family, self.plan.machine).into());
        let must_settle = uses_spare && own.name == WGMMA;
        let sums = arguments[0].clone();
        arguments.push(self.room.clone());
        call(kernel, own, arguments, at, out);
        // The next operation may write the spare memory.
        if must_settle {
            call(kernel, of_tiles(SETTLE), vec![sums], at, out);
        }
    }
}
