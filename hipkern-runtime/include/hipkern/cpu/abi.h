// What the CPU executor and its kernels tell each other.
#ifndef HIPKERN_CPU_ABI_H
#define HIPKERN_CPU_ABI_H

struct uint3 {
    unsigned x, y, z;
};

namespace hipkern {
namespace cpu {

typedef unsigned long long u64;

// These three mirror driver/cpu/abi.rs.
enum wait_kind : unsigned { wait_barrier, wait_grid, wait_shuffle, wait_ballot, wait_exit };

struct wait_request {
    unsigned kind, thread, line, source;
    u64 value, mask;
};

struct block {
    uint3 grid_dim, block_dim, block_idx;
    unsigned first_thread;
    void* const* args;
    void* fiber;
    u64 (*wait)(void* fiber, const wait_request* request);
    // The checker's state, or null.
    void* watch;
};

}  // namespace cpu
}  // namespace hipkern

#endif
