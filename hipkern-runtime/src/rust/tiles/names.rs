//! The calls by which the resolver speaks of tiles, and that the passes here look for.

use crate::rust::builtin::{Builtin, Role, builtin};
use crate::rust::ir::{Action, Callee, Expr, Var};

pub const LOAD: &str = "load_tile";
pub const STORE: &str = "store_tile";
pub const ADD_TO: &str = "add_tile_to";
/// Its arguments are a matrix, and the row or column in which the tiles start.
pub const TILES_OF: &str = "tiles_of";
pub const ROW_MAX: &str = "row_max";
pub const ROW_SUM: &str = "row_sum";
pub const TRANSPOSE: &str = "transpose_tile";

/// The arguments of these three are a reference to the sums, and the two factors.
pub const PRODUCT: &str = "product";
pub const ADD_PRODUCT: &str = "add_product";
pub const ADD_PRODUCT_TF32: &str = "add_product_tf32";

/// Its arguments are the first round, the end, and the sources.
pub const OPEN: &str = "open_pipeline";
/// It is the first statement of a pipeline's loop.
pub const NEXT: &str = "next_tiles";
/// Its number is that of a source.
pub const HELD: &str = "held_tile";

/// The function `name` of `hipkern/tiles/`.
pub(in crate::rust) fn of_tiles(name: &'static str) -> Builtin {
    builtin("tiles", name).role(Role::Tiles)
}

/// The result, the function and the arguments of `action`, if that is a call of one of those.
pub(super) fn called(action: &Action) -> Option<(Var, &Builtin, &[Expr])> {
    match action {
        Action::Call { result, callee: Callee::Builtin(own), arguments, .. } if own.role == Role::Tiles => {
            Some((*result, own, arguments))
        }
        _ => None,
    }
}
