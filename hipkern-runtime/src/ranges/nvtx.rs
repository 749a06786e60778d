//! NVTX 3 has no library. A profiler names its own in a variable, and that writes its functions into the program's tables.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};

use super::Listener;
use crate::locate;

type Slot = AtomicPtr<c_void>;

/// How many functions each group has, from number 1: the core, CUDA, OpenCL, CUDA's runtime, domains and locks.
const COUNTS: [usize; 6] = [15, 8, 14, 6, 15, 6];
const MOST: usize = 15;
const PUSH: usize = 9;
const POP: usize = 11;

static SLOTS: [[Slot; MOST + 1]; COUNTS.len()] =
    [const { [const { AtomicPtr::new(std::ptr::null_mut()) }; MOST + 1] }; COUNTS.len()];

/// `NvtxExportTableCallbacks`.
#[repr(C)]
struct Callbacks {
    size: usize,
    table_of: unsafe extern "C" fn(c_int, *mut *const Option<&'static Slot>, *mut c_uint) -> c_int,
}

/// `NvtxExportTableVersionInfo`.
#[repr(C)]
struct Version {
    size: usize,
    version: u32,
    reserved: u32,
    set_profilers_version: extern "C" fn(u32),
}

/// Gives the addresses of a group's slots, with null ahead of them and behind them.
///
/// # Safety
///
/// `table` and `size` are null, or valid to write.
unsafe extern "C" fn table_of(group: c_int, table: *mut *const Option<&'static Slot>, size: *mut c_uint) -> c_int {
    let Some((slots, count)) = SLOTS.iter().zip(COUNTS).nth((group as usize).wrapping_sub(1)) else { return 0 };
    let addresses = Vec::from_iter((0..count + 2).map(|at| (1..=count).contains(&at).then(|| &slots[at])));
    // SAFETY: the caller's duty.
    unsafe {
        table.as_mut().into_iter().for_each(|table| *table = addresses.clone().leak().as_ptr());
        size.as_mut().into_iter().for_each(|size| *size = count as c_uint + 1);
    }
    1
}

extern "C" fn export(id: u32) -> *const c_void {
    extern "C" fn ignore(_: u32) {}
    static CALLBACKS: Callbacks = Callbacks { size: size_of::<Callbacks>(), table_of };
    static VERSION: Version =
        Version { size: size_of::<Version>(), version: 3, reserved: 0, set_profilers_version: ignore };
    match id {
        1 => (&raw const CALLBACKS).cast(),
        3 => (&raw const VERSION).cast(),
        _ => std::ptr::null(),
    }
}

/// The profiler that started this process, if one did.
pub(super) fn attach() -> Option<Listener> {
    type Start = unsafe extern "C" fn(extern "C" fn(u32) -> *const c_void) -> c_int;
    type Push = unsafe extern "C" fn(*const c_char) -> c_int;
    type Pop = unsafe extern "C" fn() -> c_int;
    // ncu gives a bare name, for the loader to find.
    let path = std::path::PathBuf::from(std::env::var_os("NVTX_INJECTION64_PATH").filter(|path| !path.is_empty())?);
    let function = |at: usize| SLOTS[0][at].load(Ordering::Acquire);
    // SAFETY: it is a profiler's library. The types are those of NVTX's headers, and a slot that it left is `None`.
    unsafe {
        let start: Start = locate::symbol(locate::load(&path).ok()?, "InitializeInjectionNvtx2").ok()?;
        (start(export) != 0).then_some(())?;
        let push = std::mem::transmute::<*mut c_void, Option<Push>>(function(PUSH))?;
        let pop = std::mem::transmute::<*mut c_void, Option<Pop>>(function(POP))?;
        Some(Listener { push, pop })
    }
}
