//! The twins of the methods that compare, of those of `Ordering`, and of `clone`.

#![allow(clippy::wrong_self_convention, reason = "a twin takes `self` as the method does")]

use std::cmp::Ordering;

use super::Float;
use crate::rust::builtin::builtin;
use crate::rust::parts::{Cloned, Comparison};
use crate::rust::resolve::library::orders::*;
use crate::rust::rivals::ByRef;
use crate::types::Value;

/// The twins of the methods of `Ord` and `PartialOrd`.
pub trait OrderTwins<const APPLIES: bool>: Comparison<true> {
    twins! {
        as Self, ByRef:
        fn cmp_needs_hip_device(&self, _: &Self) -> Ordering = CMP;
        fn partial_cmp_needs_hip_device(&self, _: &Self) -> Option<Ordering> = PARTIAL_CMP;
    }
}

blanket!(OrderTwins for Comparison<true> + ?Sized);

/// The twin of `total_cmp`.
pub trait FloatOrderTwins<const APPLIES: bool>: Float {
    twins! {
        as Self, ByRef:
        fn total_cmp_needs_hip_device(&self, _: &Self) -> Ordering = builtin("floats", "total_cmp");
    }
}

blanket!(FloatOrderTwins for Float);

/// The twins of the methods of `Ordering`.
pub trait OrderingTwins: Sized {
    twins! {
        fn is_lt_needs_hip_device(self) -> bool = IS_LT;
        fn is_le_needs_hip_device(self) -> bool = IS_LE;
        fn is_eq_needs_hip_device(self) -> bool = IS_EQ;
        fn is_ne_needs_hip_device(self) -> bool = IS_NE;
        fn is_ge_needs_hip_device(self) -> bool = IS_GE;
        fn is_gt_needs_hip_device(self) -> bool = IS_GT;
        fn reverse_needs_hip_device(self) -> Ordering = REVERSE;
        fn then_needs_hip_device(self, _: Ordering) -> Ordering = THEN;
        fn then_with_needs_hip_device[F: FnOnce() -> Ordering](self, _: F) -> Ordering = THEN_WITH;
    }
}

impl OrderingTwins for Ordering {}

/// The twin of `clone`. Every type that rustc can clone has it, so that the search ends where rustc's does.
pub trait CloneTwins<const APPLIES: bool>: Clone + Value {
    twins! {
        as Self, ByRef:
        fn clone_needs_hip_device(&self) -> Self where [Self: Cloned] = CLONE;
    }
}

blanket!(CloneTwins for Clone + Value);
