//! The shared libraries of this process.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use libloading::Library;
use object::LittleEndian;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, ProgramHeader};

use super::HIP;
use super::names::Naming;
use crate::runtime::Part;

/// Loads a shared library for good: neither HIP nor LLVM is safe to unload. `path` is absolute, or the bare
/// name of a driver.
///
/// # Safety
///
/// The library's initialisers run.
pub(crate) unsafe fn load(path: &Path) -> Result<&'static Library, String> {
    if is_cut_short(path) == Some(true) {
        return Err(format!("{} could not be loaded: the file is cut short; install it again", path.display()));
    }
    // SAFETY: the caller vouches for the library.
    match unsafe { open(path) } {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => {
            // Windows has the same words for a library that is missing, and for one that it needs.
            let advice = match cfg!(windows) && path.is_file() {
                true => ". The DLLs that it needs must be beside it, and all must be for this processor",
                false => "",
            };
            let why = loader_message(&error);
            Err(format!("{} could not be loaded: {why}{advice}", path.display()))
        }
    }
}

/// Whether `path` is an ELF file that ends within a segment. The loader would map that, and die on reading it.
fn is_cut_short(path: &Path) -> Option<bool> {
    let file = File::open(Some(path).filter(|path| path.is_absolute())?).ok()?;
    let length = file.metadata().ok()?.len();
    let mut start = Vec::new();
    file.take(4096).read_to_end(&mut start).ok()?;
    let segments = FileHeader64::<LittleEndian>::parse(&*start).ok()?.program_headers(LittleEndian, &*start).ok()?;
    Some(
        segments
            .iter()
            .map(|segment| segment.file_range(LittleEndian))
            .any(|(at, size)| at.saturating_add(size) > length),
    )
}

/// # Safety
///
/// As for [`load`].
#[cfg(not(windows))]
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    // SAFETY: the caller's duty.
    unsafe { Library::new(path) }
}

/// Unless it is told to, Windows does not look for a DLL's imports beside it, and does look in the working folder.
///
/// # Safety
///
/// As for [`load`].
#[cfg(windows)]
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    use libloading::os::windows::{self, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR};
    let beside = if path.is_absolute() { LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR } else { 0 };
    // A long path needs the form that starts with `\\?\`.
    let long = (path.as_os_str().len() >= 260).then(|| std::fs::canonicalize(path).ok()).flatten();
    let path = long.as_deref().unwrap_or(path);
    // SAFETY: the caller's duty.
    unsafe { windows::Library::load_with_flags(path, beside | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) }.map(Library::from)
}

/// The system loader's own words, which libloading keeps behind a general message.
pub(crate) fn loader_message(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or(error.to_string(), ToString::to_string)
}

/// The function `name` of `library`.
///
/// # Safety
///
/// `F` must be the function's type.
pub(crate) unsafe fn symbol<F: Copy>(library: &'static Library, name: &str) -> Result<F, String> {
    const { assert!(size_of::<F>() == size_of::<*const ()>()) };
    let address = address_of(library, name)?;
    // SAFETY: the caller gives the right type, and the library stays loaded.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}

/// It is not generic, so that it is compiled once for the drivers' many types of function.
fn address_of(library: &Library, name: &str) -> Result<*const (), String> {
    // SAFETY: any symbol is an address.
    let found = unsafe { library.get::<*const ()>(name) };
    found.map(|symbol| *symbol).map_err(|_| format!("the library has no function `{name}`"))
}

#[derive(Default)]
struct LoadedHip(OnceLock<PathBuf>);

impl Part for LoadedHip {}

/// The file of the HIP runtime that this process has loaded, if it has. The first that is seen stays the answer.
pub(crate) fn loaded_hip() -> Option<&'static Path> {
    let seen = &LoadedHip::get().0;
    let is_hip = |path: &Path| path.file_name().and_then(|name| Naming::HOST.version(name.to_str()?, HIP)).is_some();
    if seen.get().is_none() {
        _ = seen.set(find_loaded(is_hip)?);
    }
    seen.get().map(PathBuf::as_path)
}

/// The loader's own list has a lock, which a `fork` could leave held.
#[cfg(unix)]
fn find_loaded(is_wanted: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    let maps = std::fs::read("/proc/self/maps").ok()?;
    let mut files = maps.split(|byte| *byte == b'\n').filter_map(|line| {
        let file = &line[line.iter().position(|byte| *byte == b'/')?..];
        Some(Path::new(std::ffi::OsStr::from_bytes(file.strip_suffix(b" (deleted)").unwrap_or(file))))
    });
    files.find(|file| is_wanted(file)).map(PathBuf::from)
}

#[cfg(windows)]
fn find_loaded(is_wanted: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    use std::os::windows::ffi::OsStringExt;

    use windows_sys::Win32::System::LibraryLoader::GetModuleFileNameW;
    use windows_sys::Win32::System::ProcessStatus::K32EnumProcessModules;
    use windows_sys::Win32::System::Threading::GetCurrentProcess;

    let mut modules = vec![std::ptr::null_mut(); 1 << 13];
    let mut bytes = size_of_val(&modules[..]) as u32;
    // SAFETY: the list has that many bytes.
    if unsafe { K32EnumProcessModules(GetCurrentProcess(), modules.as_mut_ptr(), bytes, &mut bytes) } == 0 {
        return None;
    }
    modules.truncate(bytes as usize / size_of::<usize>());
    let mut name = vec![0; 1 << 15];
    let file = |module| {
        // SAFETY: the buffer has that length. A module that has gone meanwhile has an empty name.
        let length = unsafe { GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32) };
        PathBuf::from(std::ffi::OsString::from_wide(&name[..length as usize]))
    };
    modules.into_iter().map(file).find(|file| is_wanted(file))
}
