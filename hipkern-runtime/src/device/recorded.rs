//! A launch that a capture has recorded.

use std::ffi::c_void;
use std::slice;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Stream;
use super::access::{Access, OwnedAccess};
use super::fault::{Records, Timeline};
use super::module::{Image, Loaded};
use crate::driver::{Geometry, Handle, OwnedArgs};
use crate::error::Result;

pub(super) struct RecordedLaunch {
    pub module: Arc<Loaded>,
    /// The index of the image that `function` is in.
    pub image: usize,
    pub variables: Option<OwnedAccess>,
    pub function: Handle,
    pub geometry: Geometry,
    /// All but the sink.
    pub args: OwnedArgs,
    pub sizes: Arc<[usize]>,
    pub label: u32,
    pub has_sink: bool,
    /// Whether its arguments may hold bytes that are not initialised.
    pub has_padding: bool,
}

impl RecordedLaunch {
    pub fn can_fail(&self) -> bool {
        self.has_sink || self.module.has_asserts()
    }

    pub fn variables(&self) -> Option<Access<'_>> {
        self.variables.as_ref().map(OwnedAccess::get)
    }

    fn image(&self) -> &Image {
        self.module.image(self.image)
    }

    pub fn image_id(&self) -> usize {
        self.image().id()
    }

    pub fn bring_variables(&self, stream: &Stream) -> Result<()> {
        self.module.bring_variables(self.image(), stream)
    }

    /// Makes a failed `assert` that of the launch at `tick`.
    pub fn bind(&self, stream: &Stream, timeline: &Arc<Timeline>, tick: u64) -> Result<()> {
        self.module.bind(self.image(), stream, timeline, tick, self.label)
    }

    /// Whether it can take the place of `old` in a driver's graph.
    pub fn fits(&self, old: &Self) -> bool {
        Arc::ptr_eq(&self.module, &old.module)
            && Arc::ptr_eq(&self.sizes, &old.sizes)
            && self.image == old.image
            && !self.geometry.cooperative
            && !old.geometry.cooperative
    }

    /// Whether it is known to do just what `old` does, which it [`fits`](Self::fits).
    pub fn repeats(&self, old: &Self) -> bool {
        let pairs = self.args.pointers().iter().zip(old.args.pointers());
        let is_same = |((new, old), size): ((&*const c_void, &*const c_void), &usize)| {
            // SAFETY: both have that many bytes, and with no padding all are initialised.
            unsafe { slice::from_raw_parts(new.cast::<u8>(), *size) == slice::from_raw_parts(old.cast(), *size) }
        };
        self.function == old.function
            && self.geometry == old.geometry
            && !self.has_padding
            && pairs.zip(self.sizes.iter()).all(is_same)
    }

    /// Calls `work` with all of its arguments. If it has a sink, there must be `records`.
    pub fn with_args<T>(&self, records: Option<&Records>, ticket: u64, work: impl FnOnce(&[*const c_void]) -> T) -> T {
        let records = records.filter(|_| self.has_sink);
        let sink = records.map(|records| records.sink(ticket, self.label, self.geometry.shared_bytes));
        let mut pointers = SmallVec::<[*const c_void; 32]>::from_slice(self.args.pointers());
        pointers.extend(sink.as_ref().map(|sink| std::ptr::from_ref(sink).cast()));
        work(&pointers)
    }

    /// # Safety
    ///
    /// The stream must be of its device, and its memory valid until it has ended. If it has a sink,
    /// there must be `records`, and they must outlive it.
    pub unsafe fn run(&self, records: Option<&Records>, ticket: u64, stream: Handle) -> Result<()> {
        let driver = self.module.device.driver();
        // SAFETY: the caller's duties, and the arguments were checked when they were recorded.
        self.with_args(records, ticket, |args| unsafe {
            driver.launch(self.function, &self.geometry, args, &self.sizes, stream)
        })
    }
}
