//! What the CPU device's compiler and its executor agree on.

/// A block's shared memory: that of a gfx1250, which has the most of any GPU.
pub(crate) const SHARED_BYTES: u32 = 320 << 10;

/// The symbol of the area that all `extern __shared__` arrays start at.
pub(crate) const DYNAMIC_SHARED: &str = "hipkern_dynamic_shared";

/// The most local memory that one function may use, which is also about AMD's limit.
pub(crate) const STACK_FRAME_BYTES: usize = 256 << 10;

/// A thread's stack lies in a region of this size and alignment, so that code can find its end.
pub(crate) const STACK_REGION_BYTES: usize = 2 << 20;

/// That end holds the thread's path. `compile/cpu/steps.rs` says what that is.
pub(crate) const PATH_BYTES: usize = 64 << 10;

/// The function that only code which records paths has.
pub(crate) const STEP: &str = "hipkern_step";

/// The function that tells a library where the calling thread's dynamic shared memory is, if it can be told.
pub(crate) const PLACE_SHARED: &str = "hipkern_place_shared";

/// The array in a kernel that is as long as its `__launch_bounds__`.
pub(crate) const BOUND: &str = "hipkern_bound";

/// The pointer to the kernel that the function `entry` runs.
pub(crate) fn kernel_pointer(entry: &str) -> String {
    format!("hipkern_kernel_of_{entry}")
}

/// The symbol whose value is the static shared memory of that kernel, if it has any.
pub(crate) fn shared_size(entry: &str) -> String {
    format!("hipkern_shared_of_{entry}")
}

/// How the symbols start that mark the lines of checked code.
pub(crate) const SITE_PREFIX: &str = "hipkern_site.";
