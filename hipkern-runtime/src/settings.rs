//! How kernels are compiled and cached, from the environment or from the program.

use std::path::PathBuf;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::emit::Emit;
use crate::error::{Result, error};
use crate::locate::env_path;
use crate::runtime::Part;
use crate::sync::lock;

/// The process-wide settings. They start from the environment variables named below.
///
/// ```
/// let mut settings = hipkern::Settings::current()?;
/// settings.compile_timeout = std::time::Duration::from_secs(30);
/// settings.apply();
/// assert_eq!(hipkern::Settings::current()?.compile_timeout.as_secs(), 30);
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Whether code that is neither embedded nor in the bundle may be compiled or read from the cache. `HIPKERN_JIT`.
    pub jit: bool,
    /// A file from `hipkern cache export`, whose code and winners go before the cache's. `HIPKERN_BUNDLE`.
    ///
    /// Its code will run, so trust it as you do the executable.
    pub bundle: Option<PathBuf>,
    /// The disk cache's folder, or `None` for no cache. `HIPKERN_CACHE_DIR`, a path or `off`.
    pub cache_dir: Option<PathBuf>,
    /// The cache's size limit in bytes, 1 GiB at first. `HIPKERN_CACHE_SIZE`, such as `500M`.
    pub cache_size: u64,
    /// How long one compile may take, 10 minutes at first. `HIPKERN_COMPILE_TIMEOUT`, in seconds.
    pub compile_timeout: Duration,
    /// The most compiler processes, one a core at first. `HIPKERN_WORKERS`.
    ///
    /// With 0 the compiler runs in this process, which it can then crash or hang.
    pub workers: usize,
    /// Whether kernels that are loaded from now on are checked: on the CPU for races, stray accesses
    /// and wrong barriers, and on GPUs for the bounds of spans. `HIPKERN_CHECK`.
    pub check: bool,
    /// A folder that gets the text of all code that is compiled or loaded. `HIPKERN_DUMP`.
    pub dump_dir: Option<PathBuf>,
    /// The kinds of text that it gets, all at first. `HIPKERN_DUMP_KINDS`, such as `isa,resources`.
    pub dump_kinds: Vec<Emit>,
    /// Whether kernels that are translated or read from now on tell profilers and debuggers their lines. `HIPKERN_LINE_INFO`.
    pub line_info: bool,
    /// What a tuned launch does that has no stored winner. `HIPKERN_TUNE`.
    pub tune: Tune,
    /// The best instructions for the tiles of kernels that are translated from now on. `HIPKERN_TILES`.
    pub tile_instructions: TileInstructions,
}

/// Which instructions tiles may use. The lesser ones are for telling a fault of the better ones from one of the kernel.
///
/// ```
/// use hipkern::gpu::{Tensor, TensorMut, Tile};
/// use hipkern::prelude::*;
///
/// #[hip_kernel(block = 64, archs("gfx942"))]
/// fn square(a: Tensor<f16, 2>, mut c: TensorMut<f32, 2>) {
///     let a = Tile::<f16, 32, 32>::load(&a, [0, 0]);
///     Tile::product(a, a).store(&mut c, [0, 0]);
/// }
///
/// let mut settings = hipkern::Settings::current()?;
/// settings.tile_instructions = hipkern::TileInstructions::Plain;
/// settings.apply();
/// assert!(square::kernel().tile_paths(&"gfx942".parse()?)?[0].contains("by plain arithmetic"));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TileInstructions {
    /// The best that the target has. This is the default.
    Best,
    /// On Hopper, those of sm_80. `HIPKERN_TILES=mma`.
    Mma,
    /// No matrix instructions. `HIPKERN_TILES=plain`.
    Plain,
}

fn tile_instructions(text: &str) -> Option<TileInstructions> {
    match text {
        "best" => Some(TileInstructions::Best),
        "mma" => Some(TileInstructions::Mma),
        "plain" => Some(TileInstructions::Plain),
        _ => None,
    }
}

/// What a tuned launch does that has no stored winner.
///
/// The module [`tuning`](crate::tuning) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tune {
    /// It takes the first candidate that fits the device. `HIPKERN_TUNE=0`.
    ///
    /// With [`block_load`](fn@crate::gpu::block_load), those that hold most count as the first.
    Off,
    /// It times the candidates. This is the default.
    On,
    /// The same, with progress and a table on standard error. `HIPKERN_TUNE=show`.
    Show,
}

static EPOCH: AtomicU32 = AtomicU32::new(0);

/// Changes whenever a tuned launch might choose another candidate than before.
#[inline]
pub(crate) fn epoch() -> u32 {
    EPOCH.load(Ordering::Acquire)
}

pub(crate) fn start_epoch() {
    EPOCH.fetch_add(1, Ordering::Release);
}

/// The settings in force, once they have been read or applied.
#[derive(Default)]
struct InForce {
    settings: Mutex<Option<Arc<Settings>>>,
    /// What that holds, or null. A forked child reads this, since the lock may be held for good.
    unlocked: AtomicPtr<Settings>,
}

impl Part for InForce {
    fn inherit(parent: &Self) -> Self {
        let own = Self::default();
        // SAFETY: `set` stores the pointer before it drops the settings that it replaces, and no thread
        // of the parent runs here to replace these.
        if let Some(settings) = unsafe { parent.unlocked.load(Ordering::Acquire).as_ref() } {
            own.set(&mut lock(&own.settings), settings.clone());
        }
        own
    }
}

impl InForce {
    fn set(&self, locked: &mut Option<Arc<Settings>>, settings: Settings) -> Arc<Settings> {
        let settings = Arc::new(settings);
        self.unlocked.store(Arc::as_ptr(&settings).cast_mut(), Ordering::SeqCst);
        locked.insert(settings).clone()
    }
}

impl Settings {
    /// The settings in force.
    ///
    /// # Errors
    ///
    /// If an environment variable has a value that makes no sense.
    pub fn current() -> Result<Self> {
        Ok(Self::clone(&*Self::shared()?))
    }

    /// Puts these settings in force, for work that starts from now on.
    pub fn apply(self) {
        let in_force = InForce::get();
        in_force.set(&mut lock(&in_force.settings), self);
        start_epoch();
    }

    pub(crate) fn shared() -> Result<Arc<Self>> {
        let in_force = InForce::get();
        let mut current = lock(&in_force.settings);
        match &*current {
            Some(settings) => Ok(settings.clone()),
            None => Ok(in_force.set(&mut current, Self::from_env()?)),
        }
    }

    fn from_env() -> Result<Self> {
        let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok().filter(|time| !time.is_zero());
        let kinds = |list: &str| list.split(',').map(|kind| kind.parse().ok()).collect();
        let cache_off = std::env::var_os("HIPKERN_CACHE_DIR").is_some_and(|value| value == "off" || value == "0");
        Ok(Self {
            jit: switch("HIPKERN_JIT")?.unwrap_or(true),
            bundle: env_path("HIPKERN_BUNDLE"),
            cache_dir: env_path("HIPKERN_CACHE_DIR").or_else(default_cache_dir).filter(|_| !cache_off),
            cache_size: variable("HIPKERN_CACHE_SIZE", "a size such as 500M or 2G", bytes)?.unwrap_or(1 << 30),
            compile_timeout: variable("HIPKERN_COMPILE_TIMEOUT", "a number of seconds above 0", seconds)?
                .unwrap_or(Duration::from_secs(600)),
            workers: variable("HIPKERN_WORKERS", "a number of processes", |text| text.parse().ok())?
                .unwrap_or_else(cores),
            check: switch("HIPKERN_CHECK")?.unwrap_or(false),
            dump_dir: env_path("HIPKERN_DUMP"),
            dump_kinds: variable("HIPKERN_DUMP_KINDS", "some of source, ir, isa and resources, with commas", kinds)?
                .unwrap_or(Emit::ALL.into()),
            line_info: switch("HIPKERN_LINE_INFO")?.unwrap_or(false),
            tune: variable("HIPKERN_TUNE", "0, 1 or show", tune)?.unwrap_or(Tune::On),
            tile_instructions: variable("HIPKERN_TILES", "best, mma or plain", tile_instructions)?
                .unwrap_or(TileInstructions::Best),
        })
    }
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The value of an environment variable, unless it is unset or empty.
pub(crate) fn variable<T>(name: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
    let value = std::env::var_os(name).unwrap_or_default();
    match value.to_string_lossy().trim() {
        "" => Ok(None),
        text => parse(text).map(Some).ok_or_else(|| error!(InvalidInput, "{name} is `{text}`; set it to {expected}")),
    }
}

/// The value of an environment variable that turns something on or off.
pub(crate) fn switch(name: &str) -> Result<Option<bool>> {
    variable(name, "0 or 1", is_on)
}

fn is_on(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Some(true),
        "0" | "false" | "off" | "no" => Some(false),
        _ => None,
    }
}

fn tune(text: &str) -> Option<Tune> {
    let switched = is_on(text).map(|is_on| if is_on { Tune::On } else { Tune::Off });
    switched.or(text.eq_ignore_ascii_case("show").then_some(Tune::Show))
}

fn bytes(text: &str) -> Option<u64> {
    let text = text.to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power =
        ["", "k", "m", "g", "t"].iter().position(|name| *name == unit.trim_end_matches('b').trim_end_matches('i'))?;
    let size = number.trim().parse::<f64>().ok()? * 1024f64.powi(power as i32);
    (size >= 0.0).then_some(size as u64)
}

fn default_cache_dir() -> Option<PathBuf> {
    let base = match cfg!(windows) {
        true => env_path("LOCALAPPDATA"),
        false => env_path("XDG_CACHE_HOME").or_else(|| Some(env_path("HOME")?.join(".cache"))),
    };
    Some(base?.join("hipkern"))
}

#[test]
fn sizes_take_the_usual_units() {
    let sizes = ["100", "2k", "1.5 MiB", "1GB", "-1", "lots"].map(bytes);
    assert_eq!(sizes, [Some(100), Some(2048), Some(3 << 19), Some(1 << 30), None, None]);
}
