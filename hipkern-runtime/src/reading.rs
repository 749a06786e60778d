//! Values that the host works out and that are then compiled into a kernel, which each launch looks at again.

use std::sync::Arc;

/// The value of one of a kernel's options.
#[derive(Clone)]
pub enum Given<T> {
    /// It is a literal or a constant.
    Fixed(T),
    /// It is any other expression, which this evaluates.
    Live(fn() -> T),
}

/// What some code was compiled for.
#[derive(Clone, Default)]
pub(crate) struct Readings(Vec<Reading>);

#[derive(Clone)]
struct Reading {
    /// Such as "its `block`".
    what: String,
    holds: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Readings {
    /// The value of `given` now, which is noted if it can change.
    pub fn read<T: Clone + PartialEq + Send + Sync + 'static>(&mut self, what: &str, given: &Given<T>) -> T {
        match *given {
            Given::Fixed(ref value) => value.clone(),
            Given::Live(get) => {
                let value = get();
                let then = value.clone();
                self.add(what.to_owned(), move || get() == then);
                value
            }
        }
    }

    /// `holds` says whether `what` is still as it was.
    pub fn add(&mut self, what: String, holds: impl Fn() -> bool + Send + Sync + 'static) {
        self.0.push(Reading { what, holds: Arc::new(holds) });
    }

    /// The first that has another value now.
    #[inline]
    pub fn changed(&self) -> Option<&str> {
        self.0.iter().find(|reading| !(reading.holds)()).map(|reading| reading.what.as_str())
    }

    #[inline]
    pub fn hold(&self) -> bool {
        self.changed().is_none()
    }
}
