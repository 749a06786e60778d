//! What hipkern's macros and its runtime must agree on: how C++ files are read, and the tree of a
//! Rust body. Nothing here is a stable interface: use the `hipkern` crate.

mod decode;
mod disk;
mod edits;
mod gather;
mod identifier;
mod includes;
mod lex;
mod path;
pub mod tree;
pub mod walk;
pub mod wire;

pub use decode::decode;
pub use disk::{Disk, Unreadable, read};
pub use edits::Edits;
pub use gather::{Gathered, Gatherer, Link};
pub use identifier::{cpp_identifier, is_identifier};
pub use includes::{Include, Includes, Mention, includes, is_included_once};
pub use lex::{Token, is_word, lines, tokens, without_comments};
pub use path::{join, parent, relative};

/// The most bytes that a program's source files may hold together.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// The longest chain of files that include one another.
pub const MAX_INCLUDE_DEPTH: usize = 128;

// On Windows, the standard library's gives a form of path that compilers do not take.
#[cfg(windows)]
pub use dunce::canonicalize;
#[cfg(not(windows))]
pub use std::fs::canonicalize;
