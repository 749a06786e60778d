//! The twins of operators that are named by a path, as in `Add::add` and `Point::add`.

use std::ops;

use hipkern_source::tree::Operator as Symbol;

use super::standard::Standard;
use crate::abi::Ty;
use crate::rust::function::Callee;
use crate::rust::resolve::Expansion;
use crate::rust::resolve::library::operation;
use crate::rust::rivals::Taking;
use crate::rust::traits::Operator;
use crate::types::Value;

/// What the operator's symbol runs, and what stands for that if it is the language's own.
struct ByPath(Callee, Expansion);

impl ByPath {
    fn into_callee(self, result: Ty, taking: Taking) -> Callee {
        match self.0 {
            Callee::Primitive => self.1.into_callee(result, taking),
            own => own,
        }
    }
}

macro_rules! operators {
    ($($name:ident $holder:ident $twin:ident($($right:ident)?);)*) => {$(
        /// A marked `impl` of the operator implements this too. The twin has no `self`, since a method of the type's
        /// own could hide it unnoticed.
        #[allow(unused_parens)]
        pub trait $holder<$($right)?>: Sized {
            twins! {
                fn $twin(_: Self $(, _: $right)?) -> <Self as ops::$name<$($right)?>>::Output
                    where [Self: ops::$name<$($right,)? Output: Value> + Operator<{ Symbol::$name.code(false) }, ($($right)?)>] =
                    ByPath(Self::callee(), operation::<{ Symbol::$name as usize }>());
            }
        }

        #[allow(unused_parens)]
        impl Standard {
            twins! {
                pub fn $twin[Left $(, $right)?](_: Left $(, _: $right)?) -> <Left as ops::$name<$($right)?>>::Output
                    where [Left: ops::$name<$($right,)? Output: Value> + Operator<{ Symbol::$name.code(false) }, ($($right)?)>] =
                    ByPath(Left::callee(), operation::<{ Symbol::$name as usize }>());
            }
        }
    )*};
}

operators! {
    Add AddTwin add_needs_hip_device(Right);
    Sub SubTwin sub_needs_hip_device(Right);
    Mul MulTwin mul_needs_hip_device(Right);
    Div DivTwin div_needs_hip_device(Right);
    Rem RemTwin rem_needs_hip_device(Right);
    BitAnd BitAndTwin bitand_needs_hip_device(Right);
    BitOr BitOrTwin bitor_needs_hip_device(Right);
    BitXor BitXorTwin bitxor_needs_hip_device(Right);
    Shl ShlTwin shl_needs_hip_device(Right);
    Shr ShrTwin shr_needs_hip_device(Right);
    Neg NegTwin neg_needs_hip_device();
    Not NotTwin not_needs_hip_device();
}
