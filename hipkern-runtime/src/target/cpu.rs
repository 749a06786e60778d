//! What the CPU device's compiler and its executor agree on.

/// A block's shared memory, as on AMD GPUs.
pub(crate) const SHARED_BYTES: u32 = 64 << 10;

/// The symbol of the area that all `extern __shared__` arrays start at.
pub(crate) const DYNAMIC_SHARED: &str = "hipkern_dynamic_shared";

/// The most local memory that one function may use, which is also about AMD's limit.
pub(crate) const STACK_FRAME_BYTES: usize = 256 << 10;

/// The function that only checked code has.
pub(crate) const CHECK_REPORT: &str = "hipkern_check_report";

/// How the symbols start that mark the lines of checked code.
pub(crate) const SITE_PREFIX: &str = "hipkern_site.";
