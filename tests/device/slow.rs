//! A kernel that is still running when the host's next calls arrive, so that a missing wait shows.

use hipkern::prelude::*;

use crate::support::scaled;

#[hip_kernel(block = 32)]
unsafe fn copy_after(rounds: u32, from: &[u32], to: &mut [u32]) {
    hip!(
        r#"
        // NVIDIA's assembler removes a loop over a local variable, even a volatile one.
        __shared__ volatile unsigned count;
        if (threadIdx.x == 0)
            for (count = 0; count < rounds;) count = count + 1;
        __syncthreads();
        for (size_t i = threadIdx.x; i < to.size(); i += 32) to[i] = from[i];
        "#
    )
}

/// Copies after some milliseconds. `from` is at least as long as `to`.
pub unsafe fn slow_copy(
    stream: &Stream,
    from: &impl hipkern::DeviceSlice<u32>,
    to: &mut impl hipkern::DeviceSliceMut<u32>,
) -> hipkern::Result<()> {
    let on_cpu = if hipkern::Settings::current()?.check { 200_000 } else { 20_000_000 };
    let rounds = if stream.device().vendor() == hipkern::Vendor::Cpu { on_cpu } else { scaled(200_000) };
    unsafe { copy_after(stream.grid(1), rounds as u32, from, to) }
}
