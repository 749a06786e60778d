//! A launch that a capture has recorded.

use std::ffi::c_void;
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

    /// # Safety
    ///
    /// The stream must be of its device, and its memory valid until it has ended. If it has a sink,
    /// there must be `records`, and they must outlive it.
    pub unsafe fn run(&self, records: Option<&Records>, ticket: u64, stream: Handle) -> Result<()> {
        let records = records.filter(|_| self.has_sink);
        let sink = records.map(|records| records.sink(ticket, self.label, self.geometry.shared_bytes));
        let mut pointers = SmallVec::<[*const c_void; 32]>::from_slice(self.args.pointers());
        pointers.extend(sink.as_ref().map(|sink| std::ptr::from_ref(sink).cast()));
        // SAFETY: the caller's duties, and the arguments were checked when they were recorded.
        unsafe { self.module.device.driver().launch(self.function, &self.geometry, &pointers, &self.sizes, stream) }
    }
}
