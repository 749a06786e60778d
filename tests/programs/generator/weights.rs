//! Every construct, and how often it is tried. The operations on numbers have a table of their own.

use super::iterators::Iterable;
use super::values::Want;
use super::{Generator as G, Row};

/// Expressions that nest only as deep as their type does.
pub const LEAVES: &[Row<Want>] = &[
    (60, G::read),
    (25, G::converted),
    (8, G::lucky),
    (5, G::literal),
    (4, G::constant),
    (15, G::aggregate),
    (60, G::borrow),
    (8, G::promoted),
    (10, G::borrowed_temporary),
    (25, G::subslice),
    (20, G::lookup),
    (40, G::halves),
];

pub const VALUES: &[Row<Want>] = &[
    (12, G::leaf),
    (60, G::operation),
    (6, G::cast),
    (1, G::widened),
    (40, G::aggregate),
    (15, G::shuffled_struct),
    (3, G::projection),
    (3, G::unwrapped),
    (3, G::option_test),
    (8, G::copied_option),
    (30, G::borrow),
    (6, G::promoted),
    (10, G::borrowed_temporary),
    (20, G::subslice),
    (30, G::lookup),
    (60, G::halves),
    (3, G::dereferenced),
    (1, G::length),
    (4, G::noted),
    (14, G::exchanged),
    (8, G::clash),
    (16, G::effect_block),
    (25, G::call),
    (2, G::block),
    (6, G::branch),
    (2, G::if_let),
    (2, G::choice),
    (5, G::matches),
    (5, G::gamble),
    (3, G::dead_constant),
    (3, G::exit_or_value),
    (2, G::labelled_block),
    (1, G::loop_value),
    (8, G::attempt),
    (10, G::combinator),
    (4, G::consumed),
    (10, G::compared),
    (1, G::derived),
    (15, G::built_array),
];

/// Statements that change a variable.
pub const EFFECTS: &[Row<()>] =
    &[(10, G::assignment), (10, G::compound_assignment), (1, G::tuple_assignment), (1, G::swap), (1, G::slice_update)];

/// Statements without a block.
pub const SIMPLE_STATEMENTS: &[Row<()>] = &[
    (6, G::let_any),
    (10, G::assignment),
    (10, G::compound_assignment),
    (6, G::noted_statement),
    (2, G::slice_update),
    (2, |g, _| g.unit(G::exit_or_value)),
];

pub const STATEMENTS: &[Row<()>] = &[
    (24, G::let_any),
    (6, G::let_reference_to_reference),
    (6, G::let_pattern),
    (4, G::let_late),
    (4, G::let_else),
    (4, G::let_untyped),
    (10, G::assignment),
    (3, G::assignment_through),
    (3, G::tuple_assignment),
    (12, G::compound_assignment),
    (2, G::swap),
    (4, G::slice_update),
    (14, G::noted_statement),
    (1, G::discarded),
    (4, G::any_call_statement),
    (3, G::assertion),
    (1, G::panic),
    (4, G::let_closure),
    (24, G::consumed_statement),
    (12, G::combinator_statement),
    (2, G::ring),
    (5, G::gather),
    (11, G::for_loop),
    (4, G::counted_loop),
    (3, G::while_loop),
    (4, |g, _| g.unit(G::branch)),
    (4, |g, _| g.unit(G::if_let)),
    (4, |g, _| g.unit(G::choice)),
    (2, |g, _| g.unit(G::block)),
    (3, |g, _| g.unit(G::gamble)),
    (4, |g, _| g.unit(G::exit_or_value)),
    (1, |g, _| g.unit(G::labelled_block)),
];

pub const SOURCES: &[Row<(), Iterable>] = &[
    (4, G::range_source),
    (1, G::array_source),
    (2, G::reference_source),
    (2, G::started_array),
    (2, G::started_reference),
    (8, G::method_source),
];

pub const ADAPTERS: &[Row<Iterable, Iterable>] = &[
    (4, G::reversed),
    (2, G::stepped),
    (2, G::skipped),
    (2, G::taken),
    (3, G::enumerated),
    (3, G::copied),
    (3, G::zipped),
    (4, G::mapped),
    (5, G::filtered),
    (3, G::flat_mapped),
    (4, G::flattened),
    (2, G::chained),
];

pub const HELPERS: &[Row<()>] = &[
    (8, G::free_function),
    (2, G::static_function),
    (4, G::method),
    (2, G::marked_trait),
    (3, G::operator),
    (2, G::provided_trait),
];
