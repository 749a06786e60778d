// The barrier of a whole grid. A vendor's own would wait for ever for a block whose threads have failed.
#ifndef HIPKERN_RUST_GRID_H
#define HIPKERN_RUST_GRID_H

#include <hipkern/rust/threads.h>

namespace rs {

#if defined(HIPKERN_CPU)
RS_FN unit grid_barrier(site) { return hipkern::cpu::grid_barrier(0, nullptr), unit{}; }
#else
// For a block's first thread: whether all blocks came, and none of their threads had failed.
RS_FN bool meet_blocks(site at) {
    u32* const claim = at.sink.record->claim;
    const dim3 own = rs::block_idx(), all = rs::grid_dim();
    // The shares add up to 2^31, so the top bit turns when the last block comes.
    const u32 share = own.x | own.y | own.z ? 1 : 0x80000001u - u32(all.x * all.y * all.z);
    rs::fence();
#if defined(HIPKERN_AMD)
    const u32 before = __atomic_fetch_add(claim + 1, share, __ATOMIC_RELAXED);
#define RS_BOTH_WORDS __atomic_load_n((u64*)claim, __ATOMIC_RELAXED)
#else
    const u32 before = atomicAdd(claim + 1, share);
#define RS_BOTH_WORDS *(volatile u64*)claim
#endif
    u64 both;
    do both = RS_BOTH_WORDS;
    while (u32(both) == 0 && (u32(both >> 32) ^ before) >> 31 == 0);
#undef RS_BOTH_WORDS
    rs::fence();
    return u32(both) == 0;
}

RS_FN unit grid_barrier(site at) {
    static RS_SHARED u32 is_through;
    // An earlier call may still be reading. If the first thread has failed, this stays 0.
    rs::barrier();
    rs::post(&is_through, 0);
#if defined(HIPKERN_AMD)
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
#endif
    rs::barrier();
    if (rs::thread_rank() == 0) rs::post(&is_through, rs::meet_blocks(at));
    rs::barrier();
#if defined(HIPKERN_AMD)
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
#endif
    // The record keeps the first fault.
    return rs::require(rs::posted(&is_through), at);
}
#endif

}  // namespace rs

#endif
