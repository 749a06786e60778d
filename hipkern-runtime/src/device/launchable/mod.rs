//! A kernel that is ready to launch. [`launch`] does that.

mod launch;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Device;
use super::arg::Arg;
use super::fault::Label;
use super::feeds::{self, Feeds};
use super::module::Loaded;
use super::proved::Proved;
use crate::abi::{Convention, Param, Passing, Slot};
use crate::driver::record::Sink;
use crate::driver::{Handle, RawFunction, TensorMap};
use crate::error::{Result, bail, cold};
use crate::rust::Axes;
use crate::rust::proof::Proof;
use crate::sync::GrowingMap;
use crate::target::Vendor;

/// The most parameters of a kernel. The macro has the same number.
const MOST_PARAMS: usize = 128;

/// What every launch reads comes first.
#[repr(C)]
pub(crate) struct Launchable {
    /// The module's, kept here to spare a launch two reads.
    device: Device,
    /// In the module's first image.
    pub raw: RawFunction,
    /// The only block size that it may be launched with, if it has one.
    pub block: Option<[u32; 3]>,
    /// The axes along which it must not have several threads or blocks.
    pub single: Axes,
    /// Those of its `gpu::shared` that lie behind the dynamic shared memory.
    pub placed_bytes: u32,
    /// Whether every launch is cooperative.
    pub is_cooperative: bool,
    /// Whether it has float atomics that its device drops on fine-grained memory.
    needs_coarse_memory: bool,
    label: u32,
    has_sink: bool,
    /// Whether its launches use the module itself: its variables, its `assert`s or its life.
    uses_module: bool,
    /// Whether a parameter's type holds a `DevicePtr`.
    has_addresses: bool,
    /// Whether one may hold bytes that are not initialised.
    has_padding: bool,
    /// Set once it may use more shared memory than kernels have by default. The second is for its proved form.
    has_more_shared: [AtomicBool; 2],
    /// Those of a kernel that has a form for each way in which its tensors can lie.
    feeds: Option<Box<Feeds>>,
    /// Whether a length follows each Rust parameter.
    has_length: Box<[bool]>,
    /// The size of each C++ parameter.
    sizes: Arc<[usize]>,
    proved: Option<Proved>,
    pub module: Arc<Loaded>,
    pub name: String,
    /// Why not, for some of those each.
    pub limits: Vec<(Axes, String)>,
    symbol: String,
    param_names: Vec<&'static str>,
    /// Its handle in each further image, by that one's index.
    copies: GrowingMap<usize, Handle>,
}

impl Launchable {
    /// The kernel `symbol` of `module`, whose parameters have been checked against `params`.
    pub fn new(
        module: &Arc<Loaded>,
        symbol: &str,
        label: Label,
        params: &[Param],
        convention: Convention,
    ) -> Result<Self> {
        let device = module.device;
        let name = label.name.clone();
        device.ready()?;
        let raw = module.first_image().function(symbol, &name)?;
        if params.len() > MOST_PARAMS {
            bail!(InvalidInput, "`{name}` has more than {MOST_PARAMS} parameters; pass some in a struct");
        }
        let mut sizes = Vec::new();
        for param in params {
            sizes.extend(param.slots(convention).iter().map(|slot| param.size_of(*slot)));
        }
        // The CPU's executor reports to a sink too, which the kernel itself may not see.
        let has_sink = convention == Convention::SpansAndSink || device.vendor() == Vendor::Cpu;
        sizes.extend(has_sink.then_some(size_of::<Sink>()));
        Ok(Self {
            device,
            raw,
            block: None,
            single: Axes::NONE,
            placed_bytes: 0,
            is_cooperative: false,
            needs_coarse_memory: false,
            limits: Vec::new(),
            label: device.0.labels.intern(label),
            has_sink,
            uses_module: module.is_used_by_launches(),
            has_addresses: params.iter().any(|param| param.ty.holds_address()),
            has_padding: params.iter().any(|param| param.passing == Passing::Value && param.ty.has_padding()),
            has_more_shared: Default::default(),
            proved: None,
            feeds: None,
            has_length: params.iter().map(|param| param.slots(convention).contains(&Slot::Length)).collect(),
            sizes: sizes.into(),
            module: module.clone(),
            name,
            symbol: symbol.to_owned(),
            param_names: params.iter().map(|param| param.name).collect(),
            copies: GrowingMap::new(),
        })
    }

    pub fn limit(&mut self, limits: Vec<(Axes, String)>) {
        self.single = limits.iter().fold(Axes::NONE, |all, (axes, _)| all | *axes);
        self.limits = limits;
    }

    /// Says that it was compiled with `fast_atomics`.
    pub fn note_fast_atomics(&mut self) {
        self.needs_coarse_memory = self.device.target().drops_fine_grained_atomics();
    }

    /// Has a launch run the kernel `symbol` in its place, where `proof` holds.
    pub fn add_proved_form(&mut self, symbol: &str, proof: Proof, wave_size: u32) -> Result<()> {
        let raw = self.module.first_image().function(symbol, &self.name)?;
        let fits = raw.static_shared_bytes <= self.raw.static_shared_bytes;
        self.proved = fits.then(|| Proved::new(raw, proof, wave_size));
        Ok(())
    }

    /// Makes it one form of its kernel. Its maps go ahead of the sink.
    pub fn add_feeds(&mut self, feeds: Feeds) {
        let (sink, others) = self.sizes.split_last().expect("a Rust body has a sink");
        let maps = feeds.maps.iter().map(|_| size_of::<TensorMap>());
        self.sizes = others.iter().copied().chain(maps).chain([*sink]).collect();
        self.feeds = Some(Box::new(feeds));
    }

    /// Whether it is the form of its kernel that `args` need.
    #[inline]
    pub fn serves(&self, args: &[Arg]) -> bool {
        self.feeds.as_ref().is_none_or(|own| feeds::form_of(&own.sources, args) == own.form)
    }

    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The most dynamic shared memory that a launch can have.
    #[inline]
    pub fn most_shared_bytes(&self) -> u32 {
        self.device().limits().shared_bytes_per_block.saturating_sub(self.raw.static_shared_bytes)
    }

    /// What to ask the driver for, if a launch asks for so many `bytes` of dynamic shared memory.
    #[inline]
    pub fn with_placed(&self, bytes: u32) -> u32 {
        if self.placed_bytes == 0 { bytes } else { bytes.next_multiple_of(16) + self.placed_bytes }
    }

    /// NVIDIA gives a kernel more than 48 KiB only when asked.
    #[inline]
    fn allow_shared(&self, function: Handle, bytes: u32) -> Result<()> {
        let default = self.device().0.properties.default_shared_bytes;
        if bytes <= default.saturating_sub(self.raw.static_shared_bytes) {
            return Ok(());
        }
        cold(|| {
            let forms = [Some(self.raw.handle), self.proved.as_ref().map(|proved| proved.raw.handle)];
            let flag = forms.iter().position(|own| *own == Some(function)).map(|form| &self.has_more_shared[form]);
            if !flag.is_some_and(|flag| flag.load(Ordering::Acquire)) {
                // SAFETY: the function's module is loaded.
                unsafe { self.device().driver().allow_shared(function, self.most_shared_bytes())? };
                flag.inspect(|flag| flag.store(true, Ordering::Release));
            }
            Ok(())
        })
    }

    /// How many such blocks one multiprocessor holds. They must be within its limits.
    pub fn blocks_per_multiprocessor(&self, threads: u32, shared_bytes: u32) -> Result<u32> {
        self.device.ready()?;
        let shared_bytes = self.with_placed(shared_bytes);
        self.allow_shared(self.raw.handle, shared_bytes)?;
        // SAFETY: the function's module is loaded.
        unsafe { self.device().driver().occupancy(self.raw.handle, threads, shared_bytes) }
    }
}
