//! The device-side headers that ship inside the library.

macro_rules! table {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../include/", $folder, $name)))),*]
    };
}

/// hipkern's own headers, as the name to include and the text.
pub(crate) const OWN: &[(&str, &str)] = table!("":
    "hipkern/base.h",
    "hipkern/cpu/executor.h",
    "hipkern/fault.h",
);

/// Stand-ins for the headers of C, C++, HIP and CUDA. A program's own file of the same name wins.
pub(crate) const STAND_INS: &[(&str, &str)] = table!("stand-ins/":);

/// A piece of the prelude that costs compile time, and is left out unless the program needs it.
pub(crate) struct Part {
    /// Included after `hipkern/prelude.h`.
    pub header: &'static str,
    /// The part is included when a program's text holds one of these.
    pub triggers: &'static [&'static str],
}

/// The optional parts, in the order in which they are included.
pub(crate) const PARTS: &[Part] = &[];
