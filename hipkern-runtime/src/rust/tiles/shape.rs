//! The types of tiles.

use crate::abi::Ty;
use crate::error::Result;
use crate::rust::ir::{At, types};

/// The most rows or columns. device/feeds.rs relies on it.
const LONGEST_SIDE: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::rust) struct Shape {
    pub element: Ty,
    pub rows: usize,
    pub columns: usize,
}

/// Whether a tile or a source of tiles is anywhere in it.
pub(in crate::rust) fn holds_tiles(ty: &Ty) -> bool {
    let mut holds = false;
    types::visit(ty, &mut |part| holds |= Shape::of(part).is_some());
    holds
}

impl Shape {
    /// That of a tile, or of the tiles of a source.
    pub fn of(ty: &Ty) -> Option<Self> {
        match ty {
            Ty::Library("tile" | "tile_source", parts) => match &parts[..] {
                [element, Ty::Count(rows), Ty::Count(columns), ..] => {
                    Some(Self { element: element.clone(), rows: *rows, columns: *columns })
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The template `name`, with its element, its sides, and then `more`.
    pub(super) fn template(&self, name: &'static str, more: &[usize]) -> Ty {
        let sides = [self.rows, self.columns];
        let counts = sides.iter().chain(more).map(|count| Ty::Count(*count));
        Ty::Library(name, [self.element.clone()].into_iter().chain(counts).collect())
    }

    pub fn tile(&self) -> Ty {
        self.template("tile", &[])
    }

    pub(super) fn turned(&self) -> Self {
        Self { element: self.element.clone(), rows: self.columns, columns: self.rows }
    }

    /// Whether it is a single row or column.
    pub(super) fn is_line(&self) -> bool {
        self.rows == 1 || self.columns == 1
    }

    /// What it takes of shared memory, where each tile starts at a multiple of the period of its swizzle.
    pub(super) fn sheet_bytes(&self) -> usize {
        (self.rows * self.columns * self.element.size()).next_multiple_of(1024)
    }

    /// Refuses it, unless every device can hold it.
    pub(super) fn check(&self, at: &At) -> Result<()> {
        let fits =
            |side: usize, unit: usize| side == 1 || (side.is_multiple_of(unit) && (1..=LONGEST_SIDE).contains(&side));
        if !fits(self.rows, 16) || !fits(self.columns, 32) {
            return Err(at.refuse(&format!(
                "no tile has {} x {} elements; its rows are 1 or a multiple of 16, and its columns 1 or a multiple of 32, \
                 up to {LONGEST_SIDE}. Round up: a tile may reach beyond its tensor",
                self.rows, self.columns
            )));
        }
        if !matches!(self.element.size(), 1 | 2 | 4 | 8) || self.element.layout().1 != self.element.size() {
            let element = &self.element;
            return Err(
                at.refuse(&format!("a tile cannot hold `{element}`; use numbers of up to 8 bytes, in several tiles"))
            );
        }
        Ok(())
    }
}
