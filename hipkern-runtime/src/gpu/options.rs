//! The twins of the methods of `Option`, `Result` and `bool`.

#![allow(clippy::wrong_self_convention, reason = "a twin takes `self` as the method does")]

use std::ops::Deref;

use crate::rust::builtin::builtin;
use crate::rust::parts::Cloned;
use crate::rust::resolve::library::options::*;
use crate::rust::rivals::{ByMut, ByRef};
use crate::types::Value;

/// The twins of the methods of `Option<T>`. The message of `expect` is left out.
pub trait OptionTwins<T: Value>: Sized {
    twins! {
        as Self, ByRef:
        fn is_some_needs_hip_device(&self) -> bool = IS_SUCCESS;
        fn is_none_needs_hip_device(&self) -> bool = IS_FAILURE;
        fn as_ref_needs_hip_device(&self) -> Option<&T> = AS_REF;
    }
    twins! {
        as Self, ByMut:
        fn as_mut_needs_hip_device(&mut self) -> Option<&mut T> = AS_REF;
        fn take_needs_hip_device(&mut self) -> Option<T> = TAKE;
        fn replace_needs_hip_device(&mut self, _: T) -> Option<T> = TAKE;
    }
    twins! {
        fn unwrap_needs_hip_device(self) -> T = UNWRAP;
        fn expect_needs_hip_device(self) -> T = UNWRAP;
        fn unwrap_or_needs_hip_device(self, _: T) -> T = UNWRAP_OR;
        fn unwrap_or_else_needs_hip_device[F: FnOnce() -> T](self, _: F) -> T = UNWRAP_OR_ELSE;
        fn unwrap_or_default_needs_hip_device(self) -> T where [T: super::Number] = builtin("types", "unwrap_or_zero");
        fn is_some_and_needs_hip_device[F: FnOnce(T) -> bool](self, _: F) -> bool = IS_SUCCESS_AND;
        fn is_none_or_needs_hip_device[F: FnOnce(T) -> bool](self, _: F) -> bool = IS_FAILURE_OR;
        fn map_needs_hip_device[U: Value, F: FnOnce(T) -> U](self, _: F) -> Option<U> = MAP;
        fn map_or_needs_hip_device[U: Value, F: FnOnce(T) -> U](self, _: U, _: F) -> U = MAP_OR;
        fn map_or_else_needs_hip_device[U: Value, D: FnOnce() -> U, F: FnOnce(T) -> U](self, _: D, _: F) -> U = MAP_OR_ELSE;
        fn and_needs_hip_device[U: Value](self, _: Option<U>) -> Option<U> = AND;
        fn and_then_needs_hip_device[U: Value, F: FnOnce(T) -> Option<U>](self, _: F) -> Option<U> = AND_THEN;
        fn or_needs_hip_device(self, _: Option<T>) -> Option<T> = OR;
        fn or_else_needs_hip_device[F: FnOnce() -> Option<T>](self, _: F) -> Option<T> = OR_ELSE;
        fn xor_needs_hip_device(self, _: Option<T>) -> Option<T> = XOR;
        fn zip_needs_hip_device[U: Value](self, _: Option<U>) -> Option<(T, U)> = ZIP;
        fn filter_needs_hip_device[F: FnOnce(&T) -> bool](self, _: F) -> Option<T> = FILTER;
        fn ok_or_needs_hip_device[E: Value](self, _: E) -> Result<T, E> = OK_OR;
        fn ok_or_else_needs_hip_device[E: Value, F: FnOnce() -> E](self, _: F) -> Result<T, E> = OK_OR_ELSE;
        fn copied_needs_hip_device[U: Copy + Value](self) -> Option<U> where [T: Deref<Target = U>] = COPIED;
        fn cloned_needs_hip_device[U: Cloned + Value](self) -> Option<U> where [T: Deref<Target = U>] = COPIED;
        fn flatten_needs_hip_device(self) -> T = FLATTEN;
    }
}

impl<T: Value> OptionTwins<T> for Option<T> {}

/// The twins of the methods of `Result<T, E>`.
pub trait ResultTwins<T: Value, E: Value>: Sized {
    twins! {
        as Self, ByRef:
        fn is_ok_needs_hip_device(&self) -> bool = IS_SUCCESS;
        fn is_err_needs_hip_device(&self) -> bool = IS_FAILURE;
    }
    twins! {
        fn unwrap_needs_hip_device(self) -> T = UNWRAP;
        fn expect_needs_hip_device(self) -> T = UNWRAP;
        fn unwrap_or_needs_hip_device(self, _: T) -> T = UNWRAP_OR;
        fn unwrap_or_else_needs_hip_device[F: FnOnce(E) -> T](self, _: F) -> T = UNWRAP_OR_ELSE;
        fn is_ok_and_needs_hip_device[F: FnOnce(T) -> bool](self, _: F) -> bool = IS_SUCCESS_AND;
        fn is_err_and_needs_hip_device[F: FnOnce(E) -> bool](self, _: F) -> bool = IS_FAILURE_AND;
        fn ok_needs_hip_device(self) -> Option<T> = OK;
        fn err_needs_hip_device(self) -> Option<E> = ERR;
        fn map_needs_hip_device[U: Value, F: FnOnce(T) -> U](self, _: F) -> Result<U, E> = MAP;
        fn map_err_needs_hip_device[U: Value, F: FnOnce(E) -> U](self, _: F) -> Result<T, U> = MAP_ERR;
        fn map_or_needs_hip_device[U: Value, F: FnOnce(T) -> U](self, _: U, _: F) -> U = MAP_OR;
        fn map_or_else_needs_hip_device[U: Value, D: FnOnce(E) -> U, F: FnOnce(T) -> U](self, _: D, _: F) -> U = MAP_OR_ELSE;
        fn and_needs_hip_device[U: Value](self, _: Result<U, E>) -> Result<U, E> = AND;
        fn and_then_needs_hip_device[U: Value, F: FnOnce(T) -> Result<U, E>](self, _: F) -> Result<U, E> = AND_THEN;
        fn or_needs_hip_device[U: Value](self, _: Result<T, U>) -> Result<T, U> = OR;
        fn or_else_needs_hip_device[U: Value, F: FnOnce(E) -> Result<T, U>](self, _: F) -> Result<T, U> = OR_ELSE;
    }
}

impl<T: Value, E: Value> ResultTwins<T, E> for Result<T, E> {}

/// The twins of the methods of `bool`.
pub trait BoolTwins: Sized {
    twins! {
        fn then_needs_hip_device[T: Value, F: FnOnce() -> T](self, _: F) -> Option<T> = THEN;
        fn then_some_needs_hip_device[T: Value](self, _: T) -> Option<T> = THEN_SOME;
        fn into_needs_hip_device[T: super::Number + From<bool>](self) -> T = builtin("integers", "from").of::<T>();
    }
}

impl BoolTwins for bool {}
