//! Makes random programs that rustc accepts, that end, and that stay within what the device has.
//!
//! A construct is a function that writes its text, or gives `None` where it does not fit, and a row in `weights`.
//! Types are right because each expression is made for a wanted type, and borrows because `scope` keeps a list of
//! loans. Programs end because each loop has a bound, and a function calls only those above it.

mod branches;
mod calls;
mod closures;
mod combinators;
mod constants;
mod consumers;
mod exits;
mod forms;
mod functions;
mod gathers;
mod inference;
mod items;
mod iterators;
mod loops;
mod numbers;
mod patterns;
mod places;
mod records;
mod references;
mod scope;
mod statements;
mod text;
mod traits;
mod types;
mod values;
mod weights;

use exits::Target;
use functions::{Body, Helper};
pub use records::DERIVES;
use scope::{Loan, Variable};
use types::Ty;

/// A construct with its weight. `A` is what it is asked for.
type Row<A, R = String> = (u32, fn(&mut Generator, &A) -> Option<R>);

#[derive(Default)]
struct Generator {
    rng: fastrand::Rng,
    /// The numbers that this program prefers, so that its values meet.
    numbers: Vec<Ty>,
    /// Its other types that hold no references.
    compounds: Vec<Ty>,
    helpers: Vec<Helper>,
    body: Body,
    variables: Vec<Variable>,
    loans: Vec<Loan>,
    targets: Vec<Target>,
    /// The variable that was used last.
    recent: usize,
    /// How many more expressions the function should get.
    fuel: i32,
    /// How many expressions enclose this point.
    depth: u32,
    /// How many blocks do.
    nesting: u32,
    /// Whether few inputs reach this point, so that it may well panic.
    is_seldom_reached: bool,
    /// Whether this point may run more often on a device than on the host, so that it must not panic.
    is_careful: bool,
    names: u32,
    notes: u32,
}

/// The text of a module with the function `entry(u64, u64, u64, &mut Log)`. It does not depend on how many are made.
pub fn program(seed: u32, number: u32) -> String {
    let rng = fastrand::Rng::with_seed(u64::from(seed) << 32 | u64::from(number));
    let mut generator = Generator { rng, ..Generator::default() };
    generator.declare_log();
    let mut items = vec!["use crate::library::*;".to_owned()];
    items.extend(generator.type_items());
    items.push(generator.constant_items());
    for _ in 0..generator.rng.usize(2..5) {
        items.extend(generator.choose(weights::HELPERS, &()));
    }
    items.push(generator.entry());
    text::indent(&items.join("\n\n"))
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.rng.usize(..all.len())].clone()
    }

    /// Removes a random one of `all`, by its weight.
    fn draw<T>(&mut self, all: &mut Vec<(u32, T)>) -> Option<T> {
        let mut left = self.rng.choice(0..all.iter().map(|(weight, _)| weight).sum::<u32>())?;
        let index = all.iter().position(|(weight, _)| left.checked_sub(*weight).map(|rest| left = rest).is_none())?;
        Some(all.swap_remove(index).1)
    }

    /// Tries rows until one fits. One that does not leaves nothing behind.
    fn choose<A, R>(&mut self, table: &[Row<A, R>], asked: &A) -> Option<R> {
        let mut rows = table.to_vec();
        let variables = self.variables.len();
        let loans = self.loans.len();
        let counters = (self.fuel, self.names, self.notes);
        while let Some(construct) = self.draw(&mut rows) {
            if let Some(made) = construct(self, asked) {
                return Some(made);
            }
            self.variables.truncate(variables);
            self.loans.truncate(loans);
            (self.fuel, self.names, self.notes) = counters;
        }
        None
    }

    /// Whether to write something here that can panic.
    fn dares(&mut self) -> bool {
        !self.is_careful && self.rng.u32(..1000) < if self.is_seldom_reached { 500 } else { 4 }
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }
}

/// Lets a construct give up with `?`.
fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
