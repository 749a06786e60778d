//! Shares the tiles out among the waves, and picks the instructions of each product.

use super::family::{Family, Machine, Operand};
use super::names::{self, called};
use super::origins::{Held, Origins};
use super::shape::Shape;
use crate::error::Result;
use crate::rust::ir::{At, Statement};

/// How many waves stand below each other, and side by side. `hipkern/tiles/layout.h` says what follows from that.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub down: usize,
    pub across: usize,
}

pub(super) fn common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

impl Grid {
    /// The waves among which the rows of a tile are shared out.
    fn sharing_rows(self, shape: &Shape) -> usize {
        common_divisor(self.down, shape.rows.div_ceil(16))
    }

    pub fn sharing_columns(self, shape: &Shape) -> usize {
        common_divisor(self.across, shape.columns.div_ceil(32))
    }

    /// The rows and the columns of one wave.
    fn part(self, shape: &Shape) -> [usize; 2] {
        [shape.rows / self.sharing_rows(shape), shape.columns / self.sharing_columns(shape)]
    }

    /// Those that a thread needs for a tile.
    pub fn registers(self, shape: &Shape, machine: &Machine) -> usize {
        (self.part(shape).iter().product::<usize>() * shape.element.size()).div_ceil(4 * machine.lanes)
    }

    /// The one with which a wave does least for the `products`, and for the `tiles`, of which some are `reduced` by rows.
    pub fn best(waves: usize, machine: &Machine, products: &[Product], tiles: &[Shape], reduced: &[Shape]) -> Self {
        /// A trip through shared memory costs about as much as so many multiplications for each row.
        const TRIP: usize = 4096;
        /// And making an element of a tile so many.
        const ELEMENT: usize = 16;
        let cost = |grid: &Self| {
            let of_products = products.iter().map(|product| product.cost(*grid, machine));
            let of_tiles = tiles.iter().map(|tile| grid.part(tile).iter().product::<usize>() * ELEMENT);
            let of_rows =
                reduced.iter().filter(|tile| grid.sharing_columns(tile) > 1).map(|tile| grid.part(tile)[0] * TRIP);
            of_products.chain(of_tiles).chain(of_rows).sum::<usize>()
        };
        let heights = (1..=waves).rev().filter(|down| waves.is_multiple_of(*down));
        heights.map(|down| Self { down, across: waves / down }).min_by_key(cost).expect("one wave divides any number")
    }
}

pub(super) struct Product {
    pub at: At,
    pub operand: Operand,
    /// Whether it adds to nothing.
    pub is_fresh: bool,
    pub sums: Shape,
    pub factors: [Shape; 2],
    pub held: [Option<Held>; 2],
}

impl Product {
    /// `None` if `statement` is no product.
    pub fn of(statement: &Statement, origins: &Origins) -> Option<Self> {
        let (_, builtin, [sums, first, second]) = called(&statement.action)? else { return None };
        if ![names::PRODUCT, names::ADD_PRODUCT, names::ADD_PRODUCT_TF32].contains(&builtin.name) {
            return None;
        }
        let crate::abi::Ty::Ref(sums, _) = &sums.ty else { return None };
        let factors = [Shape::of(&first.ty)?, Shape::of(&second.ty)?];
        Some(Self {
            at: statement.at.clone(),
            operand: if builtin.name == names::ADD_PRODUCT_TF32 {
                Operand::Tf32
            } else {
                Operand::of(&factors[0].element)
            },
            is_fresh: builtin.name == names::PRODUCT,
            sums: Shape::of(sums)?,
            factors,
            held: [origins.held(first), origins.held(second)],
        })
    }

    pub fn check(&self) -> Result<()> {
        match self.factors.iter().any(Shape::is_line) {
            true => Err(self.at.refuse(
                "a single row or column cannot be a factor; take 16 rows or 32 columns, since a tile has zeros beyond its \
                 tensor, or use `zip_row` and `row_sum`",
            )),
            false => Ok(()),
        }
    }

    /// Its instructions, and why they are not the best that some GPU has.
    pub fn family(&self, grid: Grid, machine: &Machine) -> (Family, &'static str) {
        let is_of_fours = grid.sharing_rows(&self.sums).is_multiple_of(4);
        match (machine.family, self.operand) {
            (Family::Wgmma | Family::Mma, Operand::F32) => {
                (Family::Plain, "the matrix cores lack whole `f32`s, so `add_product_tf32` is faster")
            }
            (Family::Wmma, Operand::F32 | Operand::Tf32) => (Family::Plain, "the matrix cores take no `f32`s"),
            (Family::Wgmma, _) if !is_of_fours => {
                (Family::Mma, "wgmma needs a multiple of 64 rows in all of a kernel's products, and of 128 threads")
            }
            (Family::Wgmma, own) if own.is_fp8() && !machine.fp8.contains(&own) => {
                (Family::Mma, "wgmma lacks this type")
            }
            (family, _) => (family, machine.excuse),
        }
    }

    /// Whether its factors become `f16`s on their way to the instruction.
    pub fn widens(&self, family: Family, machine: &Machine) -> bool {
        let lacks = family == Family::Mma || !machine.fp8.contains(&self.operand);
        self.operand.is_fp8() && family != Family::Plain && lacks
    }

    /// Whether the factor at `index` must lie by columns in shared memory, if its instruction minds.
    pub fn order(&self, index: usize, family: Family) -> Option<bool> {
        let minds = match family {
            Family::Wgmma | Family::Mma => self.factors[0].element.size() != 2,
            Family::Mfma | Family::Wmma => true,
            Family::Plain => false,
        };
        minds.then_some(index == 1)
    }

    /// Whether its instruction can take the first factor from the registers, as a tile lies there.
    pub fn takes_registers(&self, grid: Grid, family: Family) -> bool {
        let is_in_order = match family {
            Family::Wgmma | Family::Mma => self.factors[0].element.size() == 2,
            Family::Mfma | Family::Wmma => true,
            Family::Plain => false,
        };
        is_in_order && grid.sharing_columns(&self.factors[0]) == 1
    }

    /// About how long a wave takes, in multiplications.
    fn cost(&self, grid: Grid, machine: &Machine) -> usize {
        /// That of reading an element from shared memory.
        const READ: usize = 32;
        let [rows, columns] = grid.part(&self.sums);
        let (family, _) = self.family(grid, machine);
        let first = match self.held[0] {
            Some(_) => rows,
            None if self.takes_registers(grid, family) => 0,
            None => 4 * rows,
        };
        let each = match family {
            // Four waves read the second factor together, for each strip.
            Family::Wgmma => rows * columns / 2 + READ * (first + rows / 16 * columns / 4),
            _ => rows * columns + READ * (first + columns),
        };
        each * self.factors[0].columns
    }
}
