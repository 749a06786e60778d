//! The form of a kernel that lacks the checks which a launch can prove.

use super::arg::Arg;
use crate::driver::{Geometry, RawFunction};
use crate::rust::proof::{ALIGNMENT, Input, Judge, Proof};

pub(super) struct Proved {
    pub raw: RawFunction,
    /// Whether it has a check left.
    pub can_fail: bool,
    judge: Judge,
    wave_size: u32,
}

impl Proved {
    pub fn new(raw: RawFunction, proof: Proof, wave_size: u32) -> Self {
        Self { raw, can_fail: !proof.is_complete, judge: Judge::new(proof), wave_size }
    }

    /// Whether it may run in place of the kernel `name`.
    ///
    /// # Safety
    ///
    /// The arguments must be of the kernel's parameters' types.
    #[inline]
    pub unsafe fn serves(&self, name: &str, geometry: &Geometry, args: &[Arg]) -> bool {
        let read = |input: Input| match input {
            Input::Value { param, offset, width } => {
                let mut bytes = [0; 8];
                // SAFETY: the prover found an integer of this size there, in the parameter's type.
                unsafe {
                    args[param].value.cast::<u8>().add(offset).copy_to(bytes.as_mut_ptr(), width.bits as usize / 8)
                };
                width.wrap(u64::from_le_bytes(bytes).into())
            }
            Input::Length(param) => args[param].len as i128,
            Input::Presence(param) => (args[param].address != 0).into(),
            Input::Skew(param) => (args[param].address % ALIGNMENT).into(),
            Input::Grid(axis) => geometry.grid[axis].into(),
            Input::Block(axis) => geometry.block[axis].into(),
            Input::Wave => self.wave_size.into(),
        };
        // How many blocks fit at once was worked out for the checked form.
        !geometry.cooperative
            && geometry.block.iter().product::<u32>() <= self.raw.max_threads
            && self.judge.holds(name, read)
    }
}
