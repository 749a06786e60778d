//! Changes the arguments of a graph.
//!
//! The work is recorded again, and not patched. So the new arguments pass every check and proof of a launch, and an
//! `unsafe` launch gets none that its caller has not vouched for.

use std::sync::Arc;

use super::{Executable, Graph};
use crate::device::Stream;
use crate::device::allocation::Kind;
use crate::device::capture::{Action, Step};
use crate::error::{Error, Result};
use crate::sync::lock;

impl Step {
    /// Whether a driver's graph that has `old` can be changed to have this.
    fn fits(&self, old: &Self) -> bool {
        match (&self.action, &old.action) {
            (Action::Commands(new), Action::Commands(old)) => new == old,
            (Action::Launch(new), Action::Launch(old)) => new.fits(old),
            (Action::Foreign(new), Action::Foreign(old)) => Arc::ptr_eq(new, old),
            _ => false,
        }
    }
}

impl Graph {
    fn fits(&self, old: &Self) -> bool {
        self.device == old.device
            && self.steps.len() == old.steps.len()
            && self.steps.iter().zip(&old.steps).all(|(new, old)| new.fits(old))
    }

    /// Changes one of `old`'s executables to run these steps, which fit. Unless that gives true, it runs neither's.
    fn take_over(&self, old: &Self, executable: &Executable) -> Result<bool> {
        let Some(Kind::Graph(graph)) = executable.graph.as_ref().map(|own| own.kind) else { return Ok(true) };
        let pairs = self.steps.iter().zip(&old.steps).filter_map(|(new, old)| new.launch().zip(old.launch()));
        let mut ticket = 0;
        for ((new, old), node) in pairs.zip(&executable.nodes) {
            if !new.repeats(old) {
                let Some(node) = node else { return Ok(false) };
                // SAFETY: the node is this graph's, and the arguments were checked when they were recorded. Replays
                // that are under way keep the old ones, whose memory is freed only after them.
                let is_changed = new.with_args(executable.records.as_deref(), ticket, |args| unsafe {
                    self.device.driver().change_launch(graph, *node, new.function, &new.geometry, args)
                })?;
                if !is_changed {
                    return Ok(false);
                }
            }
            ticket += u64::from(new.can_fail());
        }
        Ok(true)
    }
}

impl Stream {
    /// Records as [`capture`](Self::capture) does, in place of what `graph` holds. Replays that are under way are not changed.
    ///
    /// It is quick, and waits for nothing, if only the arguments, the grids and the blocks of the launches differ.
    /// Anything else, such as another fill, copy or kernel, makes a new graph and waits for the old one's replays.
    ///
    /// ```
    /// use hipkern::prelude::*;
    ///
    /// #[hip_kernel(block = 1)]
    /// fn square(step: usize, squares: &mut [usize]) {
    ///     squares[step] = step * step;
    /// }
    ///
    /// let stream = Device::best()?.stream()?;
    /// let mut squares = stream.zeros(4)?;
    /// let mut graph = stream.capture(|stream| square(stream.over(1), 0, &mut squares))?;
    /// for step in 1..4 {
    ///     stream.recapture(&mut graph, |stream| square(stream.over(1), step, &mut squares))?;
    ///     stream.replay(&graph)?;
    /// }
    /// assert_eq!(squares.to_vec()?, [0, 1, 4, 9]);
    /// # Ok::<(), hipkern::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// That of `record`, or the driver's. The graph then does what it did before.
    pub fn recapture<E: From<Error>>(
        &self,
        graph: &mut Graph,
        record: impl FnOnce(&Stream) -> Result<(), E>,
    ) -> Result<(), E> {
        let new = Graph::of(*self.device(), self.record_steps(record)?);
        if new.fits(graph) {
            let executables = std::mem::take(&mut *lock(&graph.executables));
            let changed =
                executables.iter().try_fold(true, |all, one| Ok::<_, Error>(all && new.take_over(graph, one)?));
            if changed.inspect_err(|why| log::debug!("a graph is made anew: {why}")).unwrap_or(false) {
                *lock(&new.executables) = executables;
                *graph = new;
                return Ok(());
            }
        }
        *graph = new.made_executable()?;
        Ok(())
    }
}
