//! A kernel that is ready to launch, and the launch itself. This is the hot path: it allocates
//! nothing while a buffer stays on one stream, and takes no lock unless a check can fail.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;

use super::access::{Access, Gates, Mode, OwnedAccess};
use super::arg::Arg;
use super::capture::{Action, Recording, Step};
use super::fault::Label;
use super::feeds::{self, Feeds};
use super::loans::Lent;
use super::module::{Image, Loaded};
use super::profile::Work;
use super::proved::Proved;
use super::queue::Ordered;
use super::recorded::RecordedLaunch;
use super::{Device, Stream};
use crate::abi::{Convention, Param, Slot};
use crate::driver::record::Sink;
use crate::driver::{Geometry, Handle, OwnedArgs, RawFunction, TensorMap};
use crate::error::{Error, Result, bail, cold};
use crate::rust::Axes;
use crate::rust::proof::Proof;
use crate::sync::{GrowingMap, lock};
use crate::target::Vendor;

/// The most parameters of a kernel. The macro has the same number.
const MOST_PARAMS: usize = 128;

/// Each may have a length, and there may be a sink.
const MOST_SLOTS: usize = 2 * MOST_PARAMS + 1;

/// NVIDIA's compiler refuses more than 32 KiB of arguments.
const MOST_MAPS: usize = (32 << 10) / size_of::<TensorMap>();

/// Stands for the sink of a launch that has no check.
static NO_SINK: [u64; size_of::<Sink>() / 8] = [0; size_of::<Sink>() / 8];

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

/// What a launch uses of its module.
#[derive(Clone, Copy)]
struct ModuleUse<'a> {
    image: &'a Image,
    function: Handle,
    /// That of the image, and that of the variables.
    accesses: [Option<Access<'a>>; 2],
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

    /// Launches it, or only checks the arguments if there is no `geometry`.
    ///
    /// # Safety
    ///
    /// The stream must be of its device, the geometry within its limits, and the arguments of its
    /// parameters' types and such as it [`serves`](Self::serves). The kernel must be sound to run with them.
    #[inline]
    pub unsafe fn launch(&self, stream: &Stream, geometry: Option<&Geometry>, args: &[Arg]) -> Result<()> {
        // SAFETY: the caller's duties.
        unsafe {
            match self.feeds.as_ref().filter(|_| geometry.is_some()) {
                Some(feeds) => self.launch_fed(feeds, stream, geometry, args),
                None => self.launch_with::<MOST_SLOTS>(stream, geometry, args, &[]),
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Self::launch`].
    #[inline(never)]
    unsafe fn launch_fed(&self, own: &Feeds, stream: &Stream, geometry: Option<&Geometry>, args: &[Arg]) -> Result<()> {
        let mut maps = SmallVec::<[TensorMap; 4]>::new();
        for map in &own.maps {
            maps.push(feeds::describe(&self.device, map, args).map_err(|error| self.refused(stream, error))?);
        }
        // SAFETY: the caller's duties.
        unsafe { self.launch_with::<{ MOST_SLOTS + MOST_MAPS }>(stream, geometry, args, &maps) }
    }

    /// # Safety
    ///
    /// As for [`Self::launch`], with the `maps` of its feeds. `SLOTS` is enough for its C++ parameters.
    #[inline(always)]
    unsafe fn launch_with<const SLOTS: usize>(
        &self,
        stream: &Stream,
        geometry: Option<&Geometry>,
        args: &[Arg],
        maps: &[TensorMap],
    ) -> Result<()> {
        let mut pointers = [MaybeUninit::<*const c_void>::uninit(); SLOTS];
        let mut count = 0;
        let mut push = |pointer: *const c_void| {
            pointers[count].write(pointer);
            count += 1;
        };
        // Whether it needs no event, no gate and no recording, and whether no fault can flow through it.
        let mut is_ordered = !self.uses_module && !self.needs_coarse_memory && !stream.queue.runtime.needs_attention();
        let epoch = stream.queue.epochs.current();
        let mut is_clean = true;
        let mut is_loose = self.has_addresses;
        for (index, (arg, has_length)) in args.iter().zip(&self.has_length).enumerate() {
            push(if arg.value.is_null() { (&raw const arg.address).cast() } else { arg.value });
            if *has_length {
                push((&raw const arg.len).cast());
            }
            is_loose |= arg.is_untracked();
            if let Some(region) = &arg.region {
                stream.owns(region, || self.describe_argument(index))?;
                is_ordered &= region.allocation.is_ready_for(epoch, arg.write);
                is_clean &= !region.allocation.provenance.is_marked();
            }
        }
        maps.iter().for_each(|map| push(std::ptr::from_ref(map).cast()));
        let Some(geometry) = geometry else { return Ok(()) };
        // SAFETY: the first `count` pointers were written, and there is room for one more.
        let pointers = unsafe {
            pointers[count].write(NO_SINK.as_ptr().cast());
            std::slice::from_raw_parts_mut(pointers.as_mut_ptr().cast(), count + usize::from(self.has_sink))
        };
        // SAFETY: the caller's duties. The proved form runs only where none of the checks that it lacks can fail.
        unsafe {
            let proved = self.proved.as_ref().filter(|proved| proved.serves(&self.name, geometry, args));
            let function = proved.map_or(self.raw.handle, |proved| proved.raw.handle);
            // The CPU's executor reports to the sink too.
            let can_fail =
                self.has_sink && (proved.is_none_or(|proved| proved.can_fail) || self.device.vendor() == Vendor::Cpu);
            if !is_ordered || is_loose || stream.queue.epochs.owes_point() {
                return self.launch_slowly(stream, function, geometry, args, pointers, is_loose);
            }
            let _ordered = Ordered { queue: &stream.queue, epoch, accesses: args.iter().filter_map(Arg::access) };
            match is_clean && !can_fail {
                true => self.put(stream, function, geometry, pointers),
                false => self.put_checked(stream, function, geometry, args, pointers),
            }
        }
    }

    /// # Safety
    ///
    /// As for [`Self::launch`], with `pointers` to the C++ arguments. All memory has been ordered, so it outlives the kernel.
    #[inline(always)]
    unsafe fn put(
        &self,
        stream: &Stream,
        function: Handle,
        geometry: &Geometry,
        pointers: &[*const c_void],
    ) -> Result<()> {
        self.allow_shared(function, geometry.all_shared_bytes)?;
        // SAFETY: the caller's duties.
        match unsafe { self.device().driver().launch(function, geometry, pointers, &self.sizes, stream.handle) } {
            Ok(()) => {
                stream.queue.note_launch(self.label);
                Ok(())
            }
            Err(error) => Err(self.refused(stream, error)),
        }
    }

    /// A launch that needs nothing but for its faults to flow.
    ///
    /// # Safety
    ///
    /// As for [`Self::put`]. The last of `pointers` is free for the sink, if it has one.
    #[inline(never)]
    unsafe fn put_checked(
        &self,
        stream: &Stream,
        function: Handle,
        geometry: &Geometry,
        args: &[Arg],
        pointers: &mut [*const c_void],
    ) -> Result<()> {
        // SAFETY: the caller's duties.
        unsafe {
            self.put_traced(stream, (function, None), geometry, args.iter().filter_map(Arg::access), pointers, false)
        }
    }

    /// # Safety
    ///
    /// As for [`Self::put_checked`].
    #[inline(always)]
    unsafe fn put_traced<'a>(
        &self,
        stream: &Stream,
        (function, image): (Handle, Option<&Image>),
        geometry: &Geometry,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
        pointers: &mut [*const c_void],
        is_loose: bool,
    ) -> Result<()> {
        let asserting = image.filter(|_| self.module.has_asserts());
        let mut watch = lock(&stream.queue.watch);
        let mut own_tick = None;
        let sink: Sink;
        if self.has_sink || asserting.is_some() {
            let (tick, timeline, records) = watch.advance(self.device, stream.queue.id(), 1)?;
            own_tick = Some(tick);
            sink = records.sink(tick, self.label, geometry.shared_bytes);
            if let Some(last) = pointers.last_mut().filter(|_| self.has_sink) {
                *last = (&raw const sink).cast();
            }
            if let Some(image) = asserting {
                self.module.bind(image, stream, timeline, tick, self.label)?;
            }
        }
        // SAFETY: the caller's duties.
        unsafe { self.put(stream, function, geometry, pointers)? };
        watch.trace(accesses.clone(), own_tick, is_loose || has_no_output(accesses));
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`Self::launch`], with `pointers` as for [`Self::put_checked`].
    #[inline(never)]
    unsafe fn launch_slowly(
        &self,
        stream: &Stream,
        function: Handle,
        geometry: &Geometry,
        args: &[Arg],
        pointers: &mut [*const c_void],
        is_loose: bool,
    ) -> Result<()> {
        let recording = stream.recording()?;
        if self.needs_coarse_memory {
            self.refuse_fine_grained(args)?;
        }
        let module = self.use_module(stream, function, recording.is_some())?;
        // A slice's iterator is cheap to clone, and a chain is not.
        let mut all = SmallVec::<[Access; 8]>::new();
        args.iter().filter_map(Arg::access).for_each(|access| all.push(access));
        module.accesses.iter().flatten().for_each(|access| all.push(*access));
        let accesses = all.iter().copied();
        if let Some(recording) = recording {
            // SAFETY: the caller's duties.
            return unsafe { self.record(&recording, *geometry, accesses, pointers, module, is_loose) };
        }
        stream.not_overtaking(accesses.clone())?;
        let lent = if is_loose { stream.queue.loans.all() } else { Lent::new() };
        let _gates = Gates::of(accesses.clone());
        stream.queue.pay_point(stream.handle)?;
        let _ordered = stream.queue.order(stream.handle, accesses.clone())?;
        self.module.bring_variables(module.image, stream).map_err(|error| self.refused(stream, error))?;

        let traced = accesses.map(|access| Access { ..access }).chain(lent.iter().map(OwnedAccess::get));
        let is_marked = traced.clone().any(|access| access.allocation.provenance.is_marked());
        // SAFETY: the caller's duties, and all memory was ordered.
        stream.queue.timed(stream.handle, Work::Kernel(self.label), || unsafe {
            match is_marked || self.has_sink || self.module.has_asserts() {
                true => {
                    self.put_traced(stream, (module.function, Some(module.image)), geometry, traced, pointers, is_loose)
                }
                false => self.put(stream, module.function, geometry, pointers),
            }
        })
    }

    fn refuse_fine_grained(&self, args: &[Arg]) -> Result<()> {
        let is_lost = |arg: &Arg| arg.write && arg.region.is_some_and(|region| region.allocation.is_fine_grained());
        let Some(index) = args.iter().position(is_lost) else { return Ok(()) };
        bail!(
            InvalidLaunch,
            "{} is pinned or managed, and there {} drops the additions of `fast_atomics`; pass a `Buffer`, give managed \
             memory `Advice::CoarseGrained`, or remove the option",
            self.describe_argument(index),
            self.device.target().processor()
        )
    }

    /// Whether all that a launch with `args` can write is among their buffers.
    pub fn writes_only_buffers(&self, stream: &Stream, args: &[Arg]) -> bool {
        let has_variables = self.module.access_to_variables(stream, false).is_some_and(|access| access.writes());
        !has_variables && !self.has_addresses && !args.iter().any(|arg| arg.write && arg.is_untracked())
    }

    /// `first` is what would run in the first image. The others have only the checked form.
    fn use_module(&self, stream: &Stream, first: Handle, is_recorded: bool) -> Result<ModuleUse<'_>> {
        let image = self.module.image_for(stream)?;
        let function = match (image.index, self.copies.get(&image.index)) {
            (0, _) => first,
            (_, Some(function)) => *function,
            (index, None) => {
                let function = image.function(&self.symbol, &self.name)?.handle;
                *self.copies.get_or_insert(&index, || function)
            }
        };
        let accesses = [self.module.access_to(image), self.module.access_to_variables(stream, is_recorded)];
        Ok(ModuleUse { image, function, accesses })
    }

    /// # Safety
    ///
    /// As for [`Self::launch_slowly`].
    #[cold]
    unsafe fn record<'a>(
        &self,
        recording: &Recording,
        geometry: Geometry,
        accesses: impl Iterator<Item = Access<'a>> + Clone,
        pointers: &[*const c_void],
        module: ModuleUse,
        is_loose: bool,
    ) -> Result<()> {
        if geometry.cooperative && self.device().vendor() == Vendor::Amd {
            bail!(
                Unsupported,
                "HIP cannot capture the cooperative launch of `{}`; launch it between replays",
                self.name
            );
        }
        self.allow_shared(module.function, geometry.all_shared_bytes)?;
        let count = pointers.len() - usize::from(self.has_sink);
        let launch = RecordedLaunch {
            module: self.module.clone(),
            image: module.image.index,
            variables: module.accesses[1].map(Access::to_owned),
            function: module.function,
            geometry,
            // SAFETY: `sizes` are those of the arguments.
            args: unsafe { OwnedArgs::new(&pointers[..count], &self.sizes[..count]) },
            sizes: self.sizes.clone(),
            label: self.label,
            has_sink: self.has_sink,
        };
        let lent = if is_loose { recording.loans.all() } else { Lent::new() };
        let is_loose = is_loose || has_no_output(accesses.clone());
        recording.add([Step::new(Action::Launch(Arc::new(launch)), accesses, &lent, is_loose)]);
        Ok(())
    }

    #[cold]
    fn refused(&self, stream: &Stream, error: Error) -> Error {
        stream.queue.blame(error).reword(|why| format!("cannot launch `{}`: {why}", self.name))
    }

    #[cold]
    fn describe_argument(&self, index: usize) -> String {
        let name = self.param_names[index];
        let name = if name.is_empty() { (index + 1).to_string() } else { format!("`{name}`") };
        format!("cannot launch `{}`: argument {name}", self.name)
    }
}

/// Whether nothing that a fault would spoil can be read, so that no read would report it.
#[inline]
fn has_no_output<'a>(mut accesses: impl Iterator<Item = Access<'a>>) -> bool {
    !accesses.any(|access| access.mode == Mode::Update && access.allocation.is_buffer() && access.start < access.end)
}
