//! A module on the CPU: a shared library, loaded from memory.

use std::collections::HashMap;
use std::sync::Arc;

use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

use super::abi::{EntryPoint, Request};
use super::check::Layout;
use crate::error::{Location, Result, error};
use crate::object::{CodeObject, elf};
use crate::program::{ENTRY_PREFIX, GENERATED, SourceMap};
use crate::target::cpu::{BOUND, PLACE_SHARED, STEP, kernel_pointer, shared_size};

pub(super) struct Library {
    _loaded: libloading::Library,
    pub functions: HashMap<String, Arc<Entry>>,
    /// The address and the size of each variable.
    pub variables: HashMap<String, (u64, usize)>,
}

/// A kernel of a library.
pub(super) struct Entry {
    pub run: EntryPoint,
    pub wave_size: u32,
    /// Its `__launch_bounds__`.
    pub most_threads: Option<u32>,
    pub static_shared_bytes: u32,
    /// Whether its threads record their paths.
    pub has_paths: bool,
    /// Takes the address of the calling thread's dynamic shared memory. Without it the library has its own, or none.
    pub place_shared: Option<unsafe extern "C" fn(usize)>,
    /// Only checked code has one.
    pub layout: Option<Arc<Layout>>,
    map: Arc<SourceMap>,
}

impl Entry {
    /// Where the thread stands, unless that is in text which the user did not write.
    pub fn locate(&self, request: &Request) -> Option<Location> {
        let file = request.file()?.to_string_lossy();
        (!file.starts_with('<') && file != GENERATED).then(|| self.map.locate(&file, request.line, 0, []))
    }
}

impl Library {
    /// # Safety
    ///
    /// `code` must come from hipkern's compile for this machine.
    pub unsafe fn load(code: &CodeObject, wave_size: u32) -> Result<Self> {
        let file = elf::parse(code.bytes())?;
        // SAFETY: the caller's duty.
        let loaded =
            unsafe { open(code.bytes()) }.map_err(|why| error!(Driver, "cannot load a kernel for the CPU: {why}"))?;
        let mut entries = Vec::new();
        let mut variables = HashMap::new();
        let mut base = None;
        for symbol in file.dynamic_symbols().filter(|symbol| symbol.is_definition()) {
            let name = symbol.name().unwrap_or_default();
            // SAFETY: only an entry is ever called through this type, which is the header's.
            let Ok(entry) = (unsafe { loaded.get::<EntryPoint>(name) }).map(|entry| *entry) else { continue };
            base = Some((entry as usize as u64).wrapping_sub(symbol.address()));
            if name.starts_with(ENTRY_PREFIX) {
                entries.push((name, entry));
            }
        }
        for symbol in file.symbols() {
            let name = symbol.name().unwrap_or_default();
            let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
            let writable = section.is_some_and(|section| {
                matches!(section.kind(), SectionKind::Data | SectionKind::UninitializedData)
                    && section.name() != Ok(".data.rel.ro")
            });
            if let Some(base) = base.filter(|_| writable && symbol.kind() == SymbolKind::Data) {
                variables.insert(name.to_owned(), (base.wrapping_add(symbol.address()), symbol.size() as usize));
            }
        }
        let layout = base.and_then(|base| Layout::read(code, &file, base)).map(Arc::new);
        // SAFETY: `compile/cpu/link.rs` writes this function, with this type.
        let place_shared = unsafe { loaded.get(PLACE_SHARED) }.ok().map(|function| *function);
        let has_paths = file.symbol_by_name(STEP).is_some();
        let map = Arc::new(code.program.as_ref().map(|program| program.map.clone()).unwrap_or_default());
        let describe = |(name, run): (&str, EntryPoint)| {
            let most_threads = launch_bound(code, &file, name);
            let entry = Entry {
                run,
                wave_size,
                most_threads,
                static_shared_bytes: file
                    .symbol_by_name(&shared_size(name))
                    .map_or(0, |size| size.address().min(u32::MAX.into()) as u32),
                has_paths,
                place_shared,
                layout: layout.clone(),
                map: map.clone(),
            };
            (name.to_owned(), Arc::new(entry))
        };
        let functions: HashMap<_, _> = entries.into_iter().map(describe).collect();
        Ok(Self { _loaded: loaded, functions, variables })
    }
}

/// The size of the array [`BOUND`] in the kernel that `entry` runs.
fn launch_bound(code: &CodeObject, file: &elf::File, entry: &str) -> Option<u32> {
    let kernel = elf::pointee(code.bytes(), &kernel_pointer(entry))?;
    // A local's symbol holds that of its function, or for `extern "C"` its name.
    let function = kernel.strip_prefix("_Z").map_or(format!("{}{kernel}", kernel.len()), String::from);
    let array = file.symbol_by_name(&format!("_ZZ{function}E{}{BOUND}", BOUND.len()))?;
    Some(array.size() as u32)
}

/// Loads `bytes` through a file in memory, since no folder need allow execution.
///
/// # Safety
///
/// The library's initialisers run.
#[cfg(target_os = "linux")]
unsafe fn open(bytes: &[u8]) -> Result<libloading::Library, Box<dyn std::error::Error>> {
    use std::io::Write;
    use std::os::fd::FromRawFd;
    use std::sync::atomic::{AtomicU64, Ordering};

    use crate::runtime::Part;

    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"hipkern".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(std::io::Error::last_os_error().into());
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut file = unsafe { std::fs::File::from_raw_fd(descriptor) };
    file.write_all(bytes)?;
    // The loader takes equal paths for one library, and descriptors are reused. So each load spells
    // the path differently, with a number's bits written as `/` and `./`. The counter's address keeps
    // the numbers apart from those of a parent process, whose libraries are still loaded.
    #[derive(Default)]
    struct Loads(AtomicU64);
    impl Part for Loads {}
    let loads = Loads::get();
    let number = format!("{:064b}{:b}", std::ptr::from_ref(loads).addr(), loads.0.fetch_add(1, Ordering::Relaxed));
    let spelling = number.replace('0', "/").replace('1', "./");
    // SAFETY: the caller's duty.
    let loaded = unsafe { libloading::Library::new(format!("/proc/self/fd/{spelling}{descriptor}")) };
    loaded.map_err(|error| crate::locate::loader_message(&error).into())
}

#[cfg(not(target_os = "linux"))]
unsafe fn open(_: &[u8]) -> Result<libloading::Library, Box<dyn std::error::Error>> {
    Err("the CPU device needs Linux".into())
}
