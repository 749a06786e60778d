//! The launch itself. This is the hot path: it allocates nothing while a buffer stays on one
//! stream, and takes no lock unless a check can fail.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Launchable, MOST_PARAMS};
use crate::device::Stream;
use crate::device::access::{Access, Gates, Mode, OwnedAccess};
use crate::device::arg::Arg;
use crate::device::capture::{Action, Recording, Step};
use crate::device::feeds::{self, Feeds};
use crate::device::loans::Lent;
use crate::device::module::Image;
use crate::device::profile::Work;
use crate::device::queue::Ordered;
use crate::device::recorded::RecordedLaunch;
use crate::driver::record::Sink;
use crate::driver::{Geometry, Handle, OwnedArgs, TensorMap};
use crate::error::{Error, Result, bail};
use crate::sync::lock;
use crate::target::Vendor;

/// Each may have a length, and there may be a sink.
const MOST_SLOTS: usize = 2 * MOST_PARAMS + 1;

/// NVIDIA's compiler refuses more than 32 KiB of arguments.
const MOST_MAPS: usize = (32 << 10) / size_of::<TensorMap>();

/// Stands for the sink of a launch that has no check.
static NO_SINK: [u64; size_of::<Sink>() / 8] = [0; size_of::<Sink>() / 8];

/// What a launch uses of its module.
#[derive(Clone, Copy)]
struct ModuleUse<'a> {
    image: &'a Image,
    function: Handle,
    /// That of the image, and that of the variables.
    accesses: [Option<Access<'a>>; 2],
}

impl Launchable {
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
                return self.launch_slowly(stream, (function, can_fail), geometry, args, pointers, is_loose);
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
        let is_unseen = stream.is_captured_by_owner();
        if is_unseen && asserting.is_some() {
            bail!(
                Unsupported,
                "the graph of the stream's owner could not report an `assert` of `{}`; define NDEBUG",
                self.name
            );
        }
        let mut watch = lock(&stream.queue.watch);
        let mut own_tick = None;
        let sink: Sink;
        if self.has_sink || asserting.is_some() {
            let (tick, timeline, records) = watch.advance(self.device, stream.queue.id(), 1)?;
            own_tick = Some(tick);
            if let Some(image) = asserting {
                self.module.bind(image, stream, timeline, tick, self.label)?;
            }
            sink = match is_unseen {
                true => watch.unseen_sink(self.device, stream.queue.id(), self.label, geometry.shared_bytes)?,
                false => records.sink(tick, self.label, geometry.shared_bytes),
            };
            if let Some(last) = pointers.last_mut().filter(|_| self.has_sink) {
                *last = (&raw const sink).cast();
            }
        }
        // SAFETY: the caller's duties.
        unsafe { self.put(stream, function, geometry, pointers)? };
        watch.trace(accesses.clone(), own_tick, is_loose || has_no_output(accesses));
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`Self::launch`], with `pointers` as for [`Self::put_checked`]. `can_fail` is whether `function` has a check.
    #[inline(never)]
    unsafe fn launch_slowly(
        &self,
        stream: &Stream,
        (function, can_fail): (Handle, bool),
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
        let can_fail = can_fail || (self.has_sink && module.function != function);
        // SAFETY: the caller's duties, and all memory was ordered.
        stream.queue.timed(stream.handle, Work::Kernel(self.label), || unsafe {
            match is_marked || can_fail || self.module.has_asserts() {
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
            has_padding: self.has_padding,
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
