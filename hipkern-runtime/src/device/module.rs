//! Code that is loaded on a device.
//!
//! A kernel in a file has no parameter to say where a failed `assert` reports to, so its module has a
//! variable for that. A module with `assert`s is therefore loaded once for each stream that uses it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use super::access::{Access, Mode};
use super::allocation::{Allocation, Kind, Share};
use super::fault::{Records, Suspect, Timeline, Visit};
use super::queue::Queue;
use super::variables::{Scope, Variables};
use super::{Device, Stream};
use crate::driver::{Handle, Pattern, RawFunction};
use crate::error::{Error, Result, bail, error};
use crate::object::CodeObject;
use crate::program::SourceMap;
use crate::sync::{GrowingMap, lock};

/// The variable through which C++ `assert` reports.
const MODULE_SINK: &str = "hipkern_module_sink";

/// Streams beyond this many share images, and so take turns.
const MOST_IMAGES: usize = 32;

/// Dropping it waits for its kernels, and unloads it.
pub(crate) struct Loaded {
    pub device: Device,
    pub code: CodeObject,
    wave_size: u32,
    map: Arc<SourceMap>,
    /// Whether it is never dropped.
    is_permanent: bool,
    has_asserts: bool,
    /// Ahead of the images, so that its drop has waited for any copy between them.
    pub(super) variables: Option<Variables>,
    /// By their indices.
    images: GrowingMap<usize, Image>,
    /// The queue that each image is kept for.
    owners: Mutex<Vec<Weak<Queue>>>,
    /// Which image the next stream shares, once there are no more.
    turn: AtomicUsize,
}

/// One copy of a module's code and variables on the device.
pub(super) struct Image {
    pub index: usize,
    allocation: Arc<Allocation>,
    handle: Handle,
    /// The address of [`MODULE_SINK`], and what makes launches take the gate.
    sink: Option<(u64, Share)>,
    /// The record that the sink points to, and the timeline that looks at it.
    bound: Mutex<Option<(Weak<Timeline>, Arc<Records>)>>,
}

/// How a module's variables relate to those of other modules.
pub(crate) enum Sharing {
    /// It has its own, and may be unloaded.
    Alone,
    /// It shares them within the scope of this name, as [`Variables::class`] says, and is never dropped.
    Within { scope: String, class: String },
}

impl Loaded {
    /// # Safety
    ///
    /// `code` must be what a compiler or an assembler made.
    pub unsafe fn new(
        device: Device,
        code: CodeObject,
        wave_size: u32,
        map: &SourceMap,
        sharing: Sharing,
    ) -> Result<Arc<Self>> {
        device.ready()?;
        if !code.runs_on(device.target()) {
            bail!(
                InvalidCodeObject,
                "the code is for {}, and does not run on {device}; compile it for that",
                code.target()
            );
        }
        let is_permanent = matches!(sharing, Sharing::Within { .. });
        let symbols = code.variables();
        let variables = match sharing {
            _ if symbols.is_empty() => None,
            Sharing::Alone => Some(Variables::new(Arc::new(Scope::new(device)), String::new(), symbols)),
            Sharing::Within { scope, class } => {
                let scope = device.0.scopes.get_or_make(scope, || Ok(Arc::new(Scope::new(device))))?;
                Some(Variables::new(scope, class, symbols))
            }
        };
        let loaded = Self {
            device,
            // Asking the driver for a name that is absent makes HIP log an error.
            has_asserts: code.has_variable(MODULE_SINK),
            code,
            wave_size,
            map: Arc::new(map.clone()),
            is_permanent,
            images: GrowingMap::new(),
            owners: Mutex::new(vec![Weak::new()]),
            turn: AtomicUsize::new(0),
            variables,
        };
        loaded.load_image(0).map_err(|error| loaded.explain(error))?;
        Ok(Arc::new(loaded))
    }

    /// Adds the likely cause to the driver's refusal of the code.
    fn explain(&self, refusal: Error) -> Error {
        let target = self.code.target();
        if target.is_generic() {
            refusal.reword(|why| format!("{why}. Code for the family {target} needs a runtime of ROCm 6.4 or later"))
        } else if self.code.is_ptx() {
            refusal.reword(|why| {
                format!("{why}. The PTX may be newer than the driver, or wrong; `ptxas` shows its errors")
            })
        } else {
            refusal
        }
    }

    fn load_image(&self, index: usize) -> Result<&Image> {
        // SAFETY: the duty of the caller of `new`, and the target fits.
        let handle = unsafe { self.device.driver().load(&self.code, self.wave_size)? };
        let allocation = Allocation::of_handle(self.device, Kind::Module(handle));
        let mut image = Image { index, allocation, handle, sink: None, bound: Mutex::new(None) };
        if self.has_asserts {
            let found = image.variable(MODULE_SINK)?.filter(|(_, bytes)| *bytes >= size_of::<u64>());
            let (address, _) = found.ok_or_else(|| error!(InvalidCodeObject, "the code hides `{MODULE_SINK}`"))?;
            image.sink = Some((address, Share::new(&image.allocation)));
        }
        Ok(self.images.get_or_insert(&index, || image))
    }

    pub(super) fn first_image(&self) -> &Image {
        self.image(0)
    }

    pub(super) fn image(&self, index: usize) -> &Image {
        self.images.get(&index).expect("an index is given out only for an image that is loaded")
    }

    #[inline]
    pub(super) fn has_asserts(&self) -> bool {
        self.has_asserts
    }

    pub(super) fn is_used_by_launches(&self) -> bool {
        !self.is_permanent || self.has_asserts || self.variables.iter().flat_map(Variables::names).next().is_some()
    }

    /// The image that launches on `stream` use.
    pub(super) fn image_for(&self, stream: &Stream) -> Result<&Image> {
        if !self.has_asserts {
            return Ok(self.first_image());
        }
        let mut owners = lock(&self.owners);
        if let Some(index) = owners.iter().position(|owner| owner.as_ptr() == Arc::as_ptr(&stream.queue)) {
            return Ok(self.image(index));
        }
        let is_free = |owner: &Weak<Queue>| owner.upgrade().is_none_or(|queue| queue.is_closed());
        // Kernels that share a variable which they can write have to be in one image.
        let can_copy = || self.variables.as_ref().is_none_or(|variables| variables.are_constant(&self.code));
        let index = match owners.iter().position(is_free) {
            Some(index) => index,
            None if owners.len() < MOST_IMAGES && can_copy() => {
                self.load_image(owners.len())?;
                owners.push(Weak::new());
                owners.len() - 1
            }
            None => self.turn.fetch_add(1, Ordering::Relaxed) % owners.len(),
        };
        owners[index] = Arc::downgrade(&stream.queue);
        Ok(self.image(index))
    }

    /// What a launch does to `image`. Pointing the sink elsewhere is a write.
    pub(super) fn access_to<'a>(&self, image: &'a Image) -> Option<Access<'a>> {
        let mode = if self.has_asserts { Mode::Write } else { Mode::Read };
        (self.has_asserts || !self.is_permanent).then(|| image.allocation.whole().access(mode))
    }

    pub(super) fn access_to_variables(&self, stream: &Stream, is_recorded: bool) -> Option<Access<'_>> {
        self.variables.as_ref()?.access(&self.code, stream, is_recorded)
    }

    /// Gives `image` the current values of the variables that it shares. The caller holds their gate.
    pub(super) fn bring_variables(&self, image: &Image, stream: &Stream) -> Result<()> {
        self.variables.as_ref().map_or(Ok(()), |variables| variables.bring_all(&self.code, image, stream))
    }

    /// Makes an `assert` that fails in the next launch on `stream` that of the kernel `label` at `tick`.
    /// The caller holds the image's gate, and has ordered the stream for it.
    pub(super) fn bind(
        &self,
        image: &Image,
        stream: &Stream,
        timeline: &Arc<Timeline>,
        tick: u64,
        label: u32,
    ) -> Result<()> {
        let Some((sink, _)) = image.sink else { return Ok(()) };
        let mut bound = lock(&image.bound);
        if bound.as_ref().is_none_or(|(other, _)| other.as_ptr() != Arc::as_ptr(timeline)) {
            *bound = None;
            let records = Records::new(self.device, 1)?;
            let address = records.sink(0, label, 0).record;
            for (offset, word) in [(0, address as u32), (4, (address >> 32) as u32)] {
                // SAFETY: the sink starts with the record's address, and the image outlives the work on this stream.
                unsafe { self.device.driver().fill(sink + offset, Pattern::U32(word), 4, stream.handle)? };
            }
            *bound = Some((Arc::downgrade(timeline), Arc::new(records)));
        }
        if let Some((_, records)) = &*bound {
            timeline.host(&Visit {
                records,
                first: tick,
                last: tick,
                suspect: Some(Suspect { label, map: &self.map }),
            });
        }
        Ok(())
    }
}

impl Image {
    pub fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// The kernel `symbol`, which messages call `name`.
    pub fn function(&self, symbol: &str, name: &str) -> Result<RawFunction> {
        // SAFETY: the image is loaded.
        let found = unsafe { self.allocation.device.driver().function(self.handle, symbol)? };
        found.ok_or_else(|| error!(InvalidInput, "`{name}` is not a kernel of the module; declare it `__global__`"))
    }

    /// The address and the size of a variable.
    pub fn variable(&self, symbol: &str) -> Result<Option<(u64, usize)>> {
        // SAFETY: the image is loaded.
        unsafe { self.allocation.device.driver().variable(self.handle, symbol) }
    }
}
