//! The twins of the methods of `u8` that take it for a character.

use crate::rust::builtin::builtin;
use crate::rust::rivals::ByRef;

/// Holds them.
pub trait AsciiTwins {
    twins! {
        as Self, ByRef:
        fn is_ascii_needs_hip_device(&self) -> bool = builtin("ascii", "is_ascii");
        fn is_ascii_alphabetic_needs_hip_device(&self) -> bool = builtin("ascii", "is_ascii_alphabetic");
        fn is_ascii_alphanumeric_needs_hip_device(&self) -> bool = builtin("ascii", "is_ascii_alphanumeric");
        fn is_ascii_digit_needs_hip_device(&self) -> bool = builtin("ascii", "is_ascii_digit");
        fn is_ascii_hexdigit_needs_hip_device(&self) -> bool = builtin("ascii", "is_ascii_hexdigit");
        fn is_ascii_lowercase_needs_hip_device(&self) -> bool = builtin("ascii", "is_ascii_lowercase");
        fn is_ascii_uppercase_needs_hip_device(&self) -> bool = builtin("ascii", "is_ascii_uppercase");
        fn is_ascii_whitespace_needs_hip_device(&self) -> bool = builtin("ascii", "is_ascii_whitespace");
        fn to_ascii_lowercase_needs_hip_device(&self) -> u8 = builtin("ascii", "to_ascii_lowercase");
        fn to_ascii_uppercase_needs_hip_device(&self) -> u8 = builtin("ascii", "to_ascii_uppercase");
    }
}

impl AsciiTwins for u8 {}
