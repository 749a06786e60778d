//! The one error type.

mod diagnostic;
mod fault;
mod finding;

use std::fmt;
use std::sync::Arc;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use fault::{Fault, FaultKind};
pub use finding::{Access, Memory, MemoryKind, Thread};

/// The result of anything in hipkern that can fail.
///
/// [`Error`] has an example.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and what to do about it.
///
/// `Debug` prints the same text as `Display`, so the error reads well when `main` returns it.
///
/// ```
/// use hipkern::prelude::*;
///
/// fn first_ten(x: &Buffer<u32>) -> hipkern::Result<Vec<u32>> {
///     x.view(..10)?.to_vec()
/// }
///
/// let x = Device::best()?.stream()?.zeros(4)?;
/// let error = first_ten(&x).unwrap_err();
/// eprintln!("{error}");
/// assert_eq!(error.kind(), hipkern::ErrorKind::InvalidInput);
/// # Ok::<(), hipkern::Error>(())
/// ```
///
/// [`Diagnostic`] has an example of a compiler's error, and [`Fault`] one of a kernel's.
#[derive(Clone)]
pub struct Error(Arc<Inner>);

#[derive(Clone)]
struct Inner {
    kind: ErrorKind,
    /// For a failed compile, the program's name and the target.
    compile: Option<(String, String)>,
    /// It may be empty for a failed compile, whose diagnostics then say all.
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
    diagnostics: Vec<Diagnostic>,
    fault: Option<Fault>,
    driver_code: Option<i32>,
}

/// The class of an [`Error`], for programs that react to some of them.
///
/// ```
/// use hipkern::prelude::*;
///
/// let device = match Device::open("amd:99") {
///     Err(error) if error.kind() == hipkern::ErrorKind::NoDevice => Device::open("cpu")?,
///     other => other?,
/// };
/// assert_eq!(device.id(), "cpu");
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A name, size, range, option or environment variable has a value that cannot work.
    InvalidInput,
    /// The device or its driver was not found.
    NoDevice,
    /// Code has to be compiled, and no compiler was found or allowed.
    NoCompiler,
    /// The compiler rejected the program. See [`Error::diagnostics`].
    Compile,
    /// The compiler crashed, exited or could not work on this machine.
    CompilerFailed,
    /// The compiler ran past its time limit.
    Timeout,
    /// A Rust signature differs from the kernel or variable that it names.
    SignatureMismatch,
    /// A code object is damaged, or made for another target.
    InvalidCodeObject,
    /// A launch breaks a limit of the device or a contract of the kernel. Nothing was launched.
    InvalidLaunch,
    /// Memory or a handle belongs to another device.
    WrongDevice,
    /// The device, target or kernel cannot do this.
    Unsupported,
    /// An allocation failed. The device still works.
    OutOfMemory,
    /// A check in a kernel failed. The device still works. See [`Error::fault`].
    Fault,
    /// A driver call failed. See [`Error::driver_code`].
    Driver,
}

impl Error {
    /// An error of your own, such as that of a library built on hipkern.
    ///
    /// ```
    /// use hipkern::{Error, ErrorKind};
    /// use std::error::Error as _;
    ///
    /// let why = "many".parse::<u32>().unwrap_err();
    /// let error = Error::new(ErrorKind::InvalidInput, "the order must be a number").with_source(why);
    /// assert!(error.source().unwrap().is::<std::num::ParseIntError>());
    /// ```
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Inner {
            kind,
            compile: None,
            message: message.into(),
            source: None,
            diagnostics: Vec::new(),
            fault: None,
            driver_code: None,
        }))
    }

    /// Sets the error that caused this one, which [`source`](std::error::Error::source) then gives.
    #[must_use]
    pub fn with_source(mut self, source: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Arc::make_mut(&mut self.0).source = Some(source.into().into());
        self
    }

    /// Ends the message with what `cause` says, and keeps that as the source.
    pub(crate) fn because(self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.reword(|what| format!("{what}: {cause}")).with_source(cause)
    }

    /// Rewrites the message, to say what was being done or what to do next.
    pub(crate) fn reword(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        let message = reword(&self.message());
        let inner = Arc::make_mut(&mut self.0);
        inner.message = message;
        inner.compile = None;
        self
    }

    /// Makes it the reason why the program `name` could not be compiled for `target`.
    pub(crate) fn of_compile(self, name: &str, target: &impl fmt::Display) -> Self {
        let mut error = self.reword(str::to_owned);
        Arc::make_mut(&mut error.0).compile = Some((name.to_owned(), target.to_string()));
        error
    }

    pub(crate) fn with_diagnostics(mut self, diagnostics: Vec<Diagnostic>) -> Self {
        Arc::make_mut(&mut self.0).diagnostics = diagnostics;
        self
    }

    pub(crate) fn with_driver_code(mut self, code: i32) -> Self {
        Arc::make_mut(&mut self.0).driver_code = Some(code);
        self
    }

    /// The message, without the diagnostics.
    pub(crate) fn message(&self) -> String {
        match (&self.0.compile, self.0.message.as_str()) {
            (None, message) => message.to_owned(),
            (Some((name, target)), "") => format!("could not compile `{name}` for {target}"),
            (Some((name, target)), why) => format!("could not compile `{name}` for {target}: {why}"),
        }
    }

    /// What the message adds to the diagnostics, in words that are the same for every target.
    pub(crate) fn summary(&self) -> Option<String> {
        match (&self.0.compile, self.0.message.as_str()) {
            (_, "") => None,
            (None, message) => Some(message.to_owned()),
            (Some((name, _)), why) => Some(format!("could not compile `{name}`: {why}")),
        }
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What the compiler said, placed in your own files. Empty for other errors.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The name in an `#include` that the compiler could not find, such as `rocwmma/rocwmma.hpp`.
    pub fn missing_header(&self) -> Option<&str> {
        self.diagnostics().iter().find_map(|diagnostic| missing_header(&diagnostic.message))
    }

    /// The check that failed, for [`ErrorKind::Fault`].
    pub fn fault(&self) -> Option<&Fault> {
        self.0.fault.as_ref()
    }

    /// The `hipError_t` or `CUresult`, if a driver call failed.
    pub fn driver_code(&self) -> Option<i32> {
        self.0.driver_code
    }
}

/// How the warning ends that takes the place of a missing header, in a file with host code.
pub(crate) const COUNTS_AS_EMPTY: &str = "so it counts as empty";

/// The header that such a warning, or a message of clang's, GCC's or NVRTC's says there is none of.
pub(crate) fn missing_header(message: &str) -> Option<&str> {
    let clang = || message.split_once("' file not found")?.0.split_once('\'').map(|(_, name)| name);
    let nvrtc = || message.split_once(" open source file \"")?.1.split_once('"').map(|(name, _)| name);
    clang().or_else(|| message.strip_suffix(": No such file or directory")).or_else(nvrtc)
}

/// For a source file that could not be read.
pub(crate) fn unreadable(why: hipkern_source::Unreadable) -> Error {
    let error = Error::new(ErrorKind::InvalidInput, why.to_string());
    why.cause.into_iter().fold(error, Error::with_source)
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let mut error = Self::new(ErrorKind::Fault, fault.to_string());
        Arc::make_mut(&mut error.0).fault = Some(fault);
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message())?;
        self.diagnostics().iter().try_for_each(|diagnostic| write!(f, "\n\n{diagnostic}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

// It never changes once it is shared. Only the source's type keeps the compiler from seeing that.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}

/// Runs `rare` out of line. A driver call empties the instruction cache, so a launch pays for the
/// size of its code more than for its work.
#[cold]
#[inline(never)]
pub(crate) fn cold<T>(rare: impl FnOnce() -> T) -> T {
    rare()
}

/// Makes an [`Error`] from the name of an [`ErrorKind`] and a format string.
macro_rules! error {
    ($kind:ident, $($format:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, format!($($format)+))
    };
}

/// Returns early with [`error!`].
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error::error!($($error)+))
    };
}

pub(crate) use {bail, error};
