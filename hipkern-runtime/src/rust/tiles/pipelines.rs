//! Decides how the tiles of each pipeline come to shared memory, and in how many stages.

use super::family::{Family, Machine};
use super::origins::Origins;
use super::products::common_divisor;
use super::shape::Shape;
use super::tensors::{Map, Order, Orders};
use crate::abi::Ty;
use crate::rust::ir::{At, Expr};

/// As `most_stages` in `hipkern/tiles/mapped_pipeline.h`.
const MOST_MAPPED_STAGES: usize = 8;
const MOST_COPIED_STAGES: usize = 4;

/// Each has its template in `hipkern/tiles/feeds.h`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Direct,
    /// With the reason why no other will do.
    Gathered(&'static str),
    Wide,
    Turning,
    Copied,
    Mapped,
}

impl Way {
    fn template(self) -> &'static str {
        match self {
            Self::Direct => "tiles::direct",
            Self::Gathered(_) => "tiles::gathered",
            Self::Wide => "tiles::wide",
            Self::Turning => "tiles::turning",
            Self::Copied => "tiles::copied",
            Self::Mapped => "tiles::mapped",
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Direct => "straight to registers".into(),
            Self::Gathered(why) => format!("an element at a time, since {why}"),
            Self::Wide => "by loads of 16 bytes".into(),
            Self::Turning => "by loads of 16 bytes, and transposed in registers".into(),
            Self::Copied => "by cp.async".into(),
            Self::Mapped => "by TMA".into(),
        }
    }
}

/// One source of a pipeline.
pub(super) struct Feed {
    pub shape: Shape,
    goes_across: bool,
    /// The memory of the kernel's tensor that it is a part of, and that argument's index.
    pub tensor: Option<(Expr, usize)>,
    pub way: Way,
    /// Whether only the copy engine can move it in wide pieces.
    needs_engine: bool,
    /// Whether the lines of its sheet are its columns.
    pub is_by_columns: bool,
}

impl Feed {
    /// `wanted` says whether a product needs it by columns or by rows.
    pub fn new(source: &Expr, wanted: Option<bool>, origins: &Origins, orders: &mut Orders, machine: &Machine) -> Self {
        let shape = Shape::of(&source.ty).expect("a source has tiles");
        let goes_across = matches!(&source.ty, Ty::Library(_, parts) if parts[3] == Ty::Count(1));
        let tensor = origins.tensor(source).filter(|_| !shape.is_line());
        let size = shape.element.size();
        let order = tensor.as_ref().and_then(|(_, argument)| orders.of(*argument, size));
        let is_aligned = origins.starts_at_multiple(source, 16 / size);
        let lies_by_columns = match order.map(Order::is_by_columns) {
            None => Err("which of the kernel's tensors it is depends on the run"),
            Some(Ok(by_columns)) if by_columns == goes_across && !is_aligned => {
                Err("its tiles may not start at a multiple of 16 bytes; write their start as a multiple of a constant")
            }
            Some(known) => known,
        };
        let is_by_columns = wanted.or(lies_by_columns.ok()).unwrap_or(false);
        let way = match lies_by_columns {
            _ if shape.is_line() => Way::Direct,
            Err(why) => Way::Gathered(why),
            Ok(own) if own != is_by_columns => Way::Turning,
            Ok(_) if machine.family == Family::Wgmma => Way::Mapped,
            Ok(_) if machine.family == Family::Mma => Way::Copied,
            Ok(_) => Way::Wide,
        };
        Self { shape, goes_across, tensor, way, needs_engine: order.is_some_and(Order::needs_engine), is_by_columns }
    }

    /// Its tiles, with the lines of its sheet as their rows.
    fn sheet(&self) -> Shape {
        if self.is_by_columns { self.shape.turned() } else { self.shape.clone() }
    }

    fn bytes(&self) -> usize {
        if self.way == Way::Direct { 0 } else { self.shape.sheet_bytes() }
    }

    pub fn map(&self) -> Option<Map> {
        let (_, argument) = self.tensor.as_ref().filter(|_| self.way == Way::Mapped)?;
        let Shape { element, rows, columns } = self.sheet();
        Some(Map {
            argument: *argument,
            element_bytes: element.size(),
            is_by_columns: self.is_by_columns,
            width: common_divisor(columns * element.size(), 128),
            lines: if rows <= 256 { rows } else { common_divisor(rows, 256) },
        })
    }

    fn ty(&self, offset: usize) -> Ty {
        let source = self.sheet().template("tile_source", &[usize::from(self.goes_across != self.is_by_columns)]);
        let own = Ty::Library(self.way.template(), vec![source, Ty::Count(offset)]);
        if self.is_by_columns { Ty::Library("tiles::by_columns", vec![own]) } else { own }
    }
}

pub(super) struct Pipeline {
    pub at: At,
    pub feeds: Vec<Feed>,
    pub stages: usize,
}

impl Pipeline {
    /// It gets as many stages as are of use, and fit in `bytes`. If not even one fits, it has one.
    pub fn new(at: At, mut feeds: Vec<Feed>, bytes: usize) -> Self {
        let fitting = bytes.checked_div(feeds.iter().map(Feed::bytes).sum()).unwrap_or(1);
        let is_mapped = fitting > 1 && feeds.iter().all(|feed| matches!(feed.way, Way::Mapped | Way::Direct));
        for feed in feeds.iter_mut().filter(|_| !is_mapped) {
            feed.way = match feed.way {
                own @ (Way::Direct | Way::Gathered(_)) => own,
                _ if feed.needs_engine => Way::Gathered(Order::NEEDS_ENGINE),
                Way::Mapped | Way::Copied if fitting > 1 => Way::Copied,
                Way::Mapped | Way::Copied => Way::Wide,
                own => own,
            };
        }
        let most = match feeds.iter().any(|feed| feed.way == Way::Copied) {
            _ if is_mapped => MOST_MAPPED_STAGES,
            true => MOST_COPIED_STAGES,
            false => 2,
        };
        Self { at, feeds, stages: fitting.clamp(1, most) }
    }

    pub fn is_mapped(&self) -> bool {
        self.feeds.iter().any(|feed| feed.way == Way::Mapped)
    }

    pub fn stage_bytes(&self) -> usize {
        self.feeds.iter().map(Feed::bytes).sum()
    }

    /// Those that each of so many `threads` needs for the tiles that are on their way.
    pub fn registers(&self, threads: usize) -> usize {
        let passing = self.feeds.iter().filter(|feed| matches!(feed.way, Way::Wide | Way::Turning));
        // The addresses take about half as many as the tiles.
        passing.map(Feed::bytes).sum::<usize>() * 3 / 2 / (4 * threads)
    }

    /// Its C++, if its stages start at `start`, and no pipeline runs after it if it `is_last`.
    pub fn ty(&self, start: usize, is_last: bool) -> Ty {
        let mut arguments = Vec::from([start, self.stages, self.stage_bytes(), is_last.into()].map(Ty::Count));
        let mut offset = 0;
        for feed in &self.feeds {
            arguments.push(feed.ty(offset));
            offset += feed.bytes();
        }
        Ty::Library(if self.is_mapped() { "tiles::mapped_pipeline" } else { "tiles::pipeline" }, arguments)
    }
}
