//! Looks over a kernel's tile operations, and decides all that depends on more than one of them.

use std::collections::{BTreeMap, HashSet};

use super::family::{Family, Machine};
use super::names::{self, called};
use super::origins::{Held, Origins};
use super::pipelines::{Feed, Pipeline};
use super::products::{Grid, Product};
use super::shape::Shape;
use super::tensors::{Form, Orders};
use crate::abi::Ty;
use crate::error::Result;
use crate::rust::ir::{Action, At, Expr, Function, Statement, Var, types};
use crate::target::Vendor;

/// About what a thread needs besides its tiles, and the least that it can do with.
const OTHER_REGISTERS: usize = 40;
const FEWEST_OTHER_REGISTERS: usize = 24;
/// What the swizzle's alignment may waste, and the barriers of the stages.
pub(super) const ALIGNMENT_BYTES: usize = 1024;
const BARRIER_BYTES: usize = 128;

/// The tile operations of a kernel.
#[derive(Default)]
pub(super) struct Survey {
    pub products: Vec<Product>,
    /// By their variables: the place of each pipeline, and its sources.
    opened: BTreeMap<Var, (At, Vec<Expr>)>,
    tiles: Vec<Shape>,
    reduced: Vec<Shape>,
    /// Those that are transposed, and not held by a pipeline.
    transposed: Vec<Shape>,
    /// Whether a pipeline may be opened after another, or after itself.
    pub reopens: bool,
    /// Whether a store may follow another store or a load of the same tensor.
    pub revisits: bool,
    has_store: bool,
}

impl Survey {
    pub fn of(kernel: &Function, origins: &Origins) -> Result<Self> {
        let mut survey = Self::default();
        survey.list(&kernel.body, kernel, origins, false, false)?;
        Ok(survey)
    }

    fn list(
        &mut self,
        list: &[Statement],
        kernel: &Function,
        origins: &Origins,
        repeats: bool,
        mut is_piped: bool,
    ) -> Result<()> {
        for statement @ Statement { at, action } in list {
            for inner in action.lists() {
                self.list(inner, kernel, origins, repeats || matches!(action, Action::Loop { .. }), is_piped)?;
            }
            let Some((result, builtin, arguments)) = called(action) else { continue };
            let given = Shape::of(&kernel.variables[result].ty);
            let taken = arguments.first().and_then(|first| Shape::of(&first.ty));
            given.iter().try_for_each(|shape| shape.check(at))?;
            // A pipeline's tiles stay in shared memory, so the grid of waves does not change their cost.
            let is_turned_there = builtin.name == names::TRANSPOSE && origins.held(&arguments[0]).is_some();
            let is_there = is_turned_there || [names::HELD, names::TILES_OF].contains(&builtin.name);
            self.tiles.extend(given.filter(|_| !is_there));
            match builtin.name {
                names::OPEN if is_piped => {
                    return Err(
                        at.refuse("this pipeline is inside the loop of another; use `Tile::load` for the outer loop")
                    );
                }
                names::OPEN => {
                    is_piped = true;
                    self.reopens |= repeats || !self.opened.is_empty();
                    self.opened.insert(result, (at.clone(), arguments[2..].to_vec()));
                }
                names::LOAD => self.revisits |= types::holds_mutable(&arguments[0].ty),
                names::STORE | names::ADD_TO => {
                    self.revisits |= std::mem::replace(&mut self.has_store, true) || repeats
                }
                names::ROW_MAX | names::ROW_SUM => self.reduced.extend(taken),
                names::TRANSPOSE if origins.held(&arguments[0]).is_none() => self.transposed.extend(taken),
                _ => {}
            }
            if let Some(product) = Product::of(statement, origins) {
                product.check()?;
                self.products.push(product);
            }
        }
        Ok(())
    }
}

/// Where a product finds a factor.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Held(Held),
    Registers,
    /// It is written to the spare shared memory first.
    Spare {
        is_by_columns: bool,
        offset: usize,
    },
}

pub(super) struct Plan<'a> {
    pub machine: &'a Machine,
    pub grid: Grid,
    pub pipelines: BTreeMap<Var, Pipeline>,
    pub orders: Orders,
    /// The shared memory that single operations use, ahead of the stages.
    pub spare_bytes: usize,
    /// How many blocks a multiprocessor should hold.
    pub blocks: usize,
}

impl<'a> Plan<'a> {
    /// The kernel has so many `threads`, and `other_bytes` of shared memory for other things.
    pub fn new(
        survey: &Survey,
        origins: &Origins,
        machine: &'a Machine,
        form: Form,
        threads: usize,
        other_bytes: usize,
    ) -> Result<Self> {
        let grid = Grid::best(threads / machine.lanes, machine, &survey.products, &survey.tiles, &survey.reduced);
        let orders = Orders { form, sources: Vec::new() };
        let mut plan = Self { machine, grid, pipelines: BTreeMap::new(), orders, spare_bytes: 0, blocks: 1 };
        let registers = plan.registers(survey, threads)? + OTHER_REGISTERS;
        // Several blocks fill each other's gaps, if each has the registers, and enough stages. Long rounds need fewer.
        let fewest_stages = if survey.reduced.is_empty() { 3 } else { 2 };
        let most = match (machine.vendor, machine.family) {
            (Vendor::Nvidia, Family::Wgmma | Family::Mma) if !survey.reduced.is_empty() => 4,
            (_, Family::Plain) => 1,
            _ => 2,
        };
        for blocks in (1..=most).rev() {
            plan.blocks = blocks;
            plan.lay_out(survey, origins, other_bytes);
            let in_passing = plan.pipelines.values().map(|pipeline| pipeline.registers(threads)).max().unwrap_or(0);
            // On AMD, a kernel with few registers keeps its sums where other instructions can reach them.
            let is_deep =
                |own: &Pipeline| machine.vendor == Vendor::Amd || own.stages >= fewest_stages || own.stage_bytes() == 0;
            if registers + in_passing <= machine.registers(blocks * threads) && plan.pipelines.values().all(is_deep) {
                break;
            }
        }
        Ok(plan)
    }

    /// Those that a thread needs for sums, and for the factors beside them.
    fn registers(&self, survey: &Survey, threads: usize) -> Result<usize> {
        let most = self.machine.registers(threads) - FEWEST_OTHER_REGISTERS;
        let mut seen = HashSet::new();
        let mut total = 0;
        for product in &survey.products {
            let own = self.grid.registers(&product.sums, self.machine);
            if own > most {
                let Shape { rows, columns, .. } = product.sums;
                return Err(product.at.refuse(&format!(
                    "its {rows} x {columns} sums take {own} registers of each of {threads} threads, and the target has {most} \
                     for them; make the tile smaller"
                )));
            }
            let first =
                if product.held[0].is_some() { 0 } else { self.grid.registers(&product.factors[0], self.machine) };
            // Copies of one product are taken to be in branches, or in loops that follow each other.
            if seen.insert((product.sums.rows, product.sums.columns, product.factors[0].columns, product.is_fresh)) {
                // A factor is only made as the sums before it are used up.
                total += own + first / 2;
            }
        }
        Ok(total)
    }

    fn lay_out(&mut self, survey: &Survey, origins: &Origins, other_bytes: usize) {
        // What is spare depends on the order of the stages, and their number on what is spare.
        for _ in 0..2 {
            let share = match self.machine.vendor {
                Vendor::Nvidia => (self.machine.shared_bytes + 1024) / self.blocks - 1024,
                _ => self.machine.shared_bytes,
            };
            let bytes = share.saturating_sub(other_bytes + self.overhead() + self.spare_bytes);
            for (variable, (at, sources)) in &survey.opened {
                let mut feeds = Vec::new();
                for (index, source) in sources.iter().enumerate() {
                    let wanted = self.wanted_order(survey, *variable, index);
                    feeds.push(Feed::new(source, wanted, origins, &mut self.orders, self.machine));
                }
                self.pipelines.insert(*variable, Pipeline::new(at.clone(), feeds, bytes));
            }
            self.spare_bytes = self.most_spare(survey).next_multiple_of(ALIGNMENT_BYTES);
        }
    }

    /// Whether the first product that minds wants a pipeline's `source` by columns.
    fn wanted_order(&self, survey: &Survey, pipeline: Var, source: usize) -> Option<bool> {
        let mut factors = survey.products.iter().flat_map(|product| [(product, 0), (product, 1)]);
        factors.find_map(|(product, index)| {
            let held = product.held[index].filter(|held| (held.pipeline, held.source) == (pipeline, source))?;
            Some(product.order(index, self.family(product))? != held.is_turned)
        })
    }

    fn most_spare(&self, survey: &Survey) -> usize {
        let of_factors =
            survey.products.iter().flat_map(|product| self.places(product).into_iter().zip(&product.factors));
        let of_factors = of_factors.filter_map(|(place, shape)| match place {
            Place::Spare { offset, .. } => Some(offset + shape.sheet_bytes()),
            _ => None,
        });
        let split = survey.reduced.iter().filter(|tile| self.grid.sharing_columns(tile) > 1);
        let of_rows = split.map(|tile| self.grid.sharing_columns(tile) * tile.rows * tile.element.size());
        of_factors.chain(of_rows).chain(survey.transposed.iter().map(Shape::sheet_bytes)).max().unwrap_or(0)
    }

    pub fn family(&self, product: &Product) -> Family {
        product.family(self.grid, self.machine).0
    }

    /// The type of what a pipeline holds, without any transposition.
    pub fn staged(&self, held: Held) -> Ty {
        let feed = &self.pipelines[&held.pipeline].feeds[held.source];
        feed.shape.template("staged", &[feed.is_by_columns.into()])
    }

    pub fn places(&self, product: &Product) -> [Place; 2] {
        let family = self.family(product);
        let mut offset = 0;
        [0, 1].map(|index| {
            let order = product.order(index, family);
            let suits = |held: &Held| {
                let is_by_columns = self.pipelines[&held.pipeline].feeds[held.source].is_by_columns != held.is_turned;
                order.is_none_or(|wanted| wanted == is_by_columns)
            };
            match product.held[index].filter(suits) {
                Some(held) => Place::Held(held),
                None if index == 0 && product.takes_registers(self.grid, family) => Place::Registers,
                None => {
                    let place = Place::Spare { is_by_columns: order.unwrap_or(false), offset };
                    offset += product.factors[index].sheet_bytes();
                    place
                }
            }
        })
    }

    /// The shared memory that it needs beside its tiles.
    pub fn overhead(&self) -> usize {
        if self.machine.family == Family::Wgmma { ALIGNMENT_BYTES + BARRIER_BYTES } else { 0 }
    }

    /// That of its tiles.
    pub fn bytes(&self) -> usize {
        self.spare_bytes + self.pipelines.values().map(|own| own.stages * own.stage_bytes()).max().unwrap_or(0)
    }
}
