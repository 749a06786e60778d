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
enum wait_kind : unsigned { wait_barrier, wait_grid, wait_shuffle, wait_ballot, wait_pause, wait_exit, wait_failed };

struct wait_request {
    unsigned kind, thread, line, source;
    u64 value, mask;
    const char* file;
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

// A thread lets the others of its block run once it has spent this much on what may be a wait for them.
constexpr int patience = 4096, cost_of_atomic = 16, cost_of_round = 1;

}  // namespace cpu
}  // namespace hipkern

#endif
