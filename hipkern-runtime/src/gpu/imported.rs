//! The twins of other crates' free functions. The macro has their names.

use super::Int;
#[cfg(feature = "glam")]
pub use super::foreign::glam::{vec2, vec3, vec4};
use crate::rust::builtin::{Role, builtin};
#[cfg(not(feature = "glam"))]
pub use crate::rust::missing::{HostFunction as vec2, HostFunction as vec3, HostFunction as vec4};
use crate::rust::resolve::library::arrays;
use crate::types::Value;

imported! {
    swap[T: Value](_: &mut T, _: &mut T) -> () = builtin("types", "exchange").role(Role::Writes);
    replace[T: Value](_: &mut T, _: T) -> T = builtin("types", "replace").role(Role::Writes);
    min[T: Int](_: T, _: T) -> T = builtin("integers", "min");
    max[T: Int](_: T, _: T) -> T = builtin("integers", "max");
    from_fn[T: Value, const N: usize, F: FnMut(usize) -> T](_: F) -> [T; N] = arrays::FROM_FN;
}
