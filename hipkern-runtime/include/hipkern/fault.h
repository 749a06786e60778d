// How a thread reports a failed check: it fills in a record that the host reads at its next
// wait, and ends. A trap would poison the device, or abort the process on ROCm before 7.
#ifndef HIPKERN_FAULT_H
#define HIPKERN_FAULT_H

#include <hipkern/base.h>

namespace hipkern {

// In host memory. Mirrors `Record` in driver/record.rs.
struct fault_record {
    // In device memory, because atomics on host memory need support from the PCIe bus.
    unsigned* claim;
    unsigned filled, kind, kernel, site;
    unsigned long long first, second;
    unsigned ticket;
    // Only checked code on the CPU says who failed.
    unsigned has_thread, block[3], thread[3];
};

// Mirrors `Sink` there.
struct fault_sink {
    fault_record* record;
    unsigned kernel;
    // The launch's dynamic shared memory, which not every device lets a kernel ask for.
    unsigned shared_bytes;
    // Which launch this is, of those that take turns at the record.
    unsigned ticket;
    // The host leaves this to `rs::open`, which on AMD notes the packed index of the wave's first thread.
    unsigned first_thread;
};

// Mirrors `FaultKind::from_code` in error/fault.rs.
enum fault_kind : unsigned {
    fault_assert = 1,  // site: a line; first: `name_hash` of its file
    fault_index = 2,   // first: the index, or where a load that ends too late starts; second: the length
    fault_on_host = 3,  // first: the ticket of what the CPU's executor or its checker found
    fault_range_end = 16,    // first: the end; second: the length
    fault_range_order = 17,  // first: the start; second: the end
    fault_alignment = 18,    // first: the alignment
    fault_zero_divisor = 19,
    fault_division_overflow = 20,
    fault_unwrap = 21,
    fault_argument = 22,
    fault_panic = 23,
    fault_overflow = 24,
    fault_barrier = 25,
    fault_comparison = 64,  // plus the type of both sides; first, second: their bits
    fault_row = 27,   // first: the stride
    fault_share = 28,  // first: the length; second: what the block holds
    fault_axis = 32,  // plus the axis; first: the index; second: the size
    fault_remainder = 26,  // first: the bytes; second: the size of the new type
};

// FNV-1a. Mirrors `name_hash` in program/source_map.rs.
HIPKERN_DEVICE constexpr unsigned long long name_hash(const char* name,
                                                      unsigned long long hash = 0xcbf29ce484222325ull) {
    return *name ? name_hash(name + 1, (hash ^ (unsigned char)*name) * 0x100000001b3ull) : hash;
}

// Records the fault, unless another thread was first, and says whether it did.
HIPKERN_INLINE bool record_fault(fault_sink sink, unsigned kind, unsigned site, unsigned long long first,
                                 unsigned long long second) {
    // With `volatile` on more than the last store, NVIDIA's compiler takes more registers.
    fault_record* record = sink.record;
#if defined(HIPKERN_NVIDIA)
    bool mine = atomicExch(record->claim, 1u) == 0;
#else
    bool mine = __atomic_exchange_n(record->claim, 1u, __ATOMIC_RELAXED) == 0;
#endif
    if (mine) {
        record->kind = kind;
        record->kernel = sink.kernel;
        record->site = site;
        record->first = first;
        record->second = second;
        record->ticket = sink.ticket;
        record->has_thread = 1;
#if defined(HIPKERN_AMD)
#define HIPKERN_AXES(to, from) to[0] = from##x(), to[1] = from##y(), to[2] = from##z()
        HIPKERN_AXES(record->block, __builtin_amdgcn_workgroup_id_);
        HIPKERN_AXES(record->thread, __builtin_amdgcn_workitem_id_);
#undef HIPKERN_AXES
#else
        record->block[0] = blockIdx.x, record->block[1] = blockIdx.y, record->block[2] = blockIdx.z;
        record->thread[0] = threadIdx.x, record->thread[1] = threadIdx.y, record->thread[2] = threadIdx.z;
#endif
#if defined(HIPKERN_NVIDIA)
        __threadfence_system();
#else
        __atomic_thread_fence(__ATOMIC_RELEASE);
#endif
        *(volatile unsigned*)&record->filled = 1;
    }
    return mine;
}

#if defined(HIPKERN_AMD)

// A plain constant would be put in its register ahead of a loop, and hold that all through it.
template <unsigned Value> HIPKERN_INLINE unsigned made_here() {
    unsigned value;
    asm volatile("v_mov_b32 %0, %1" : "=v"(value) : "n"(Value));
    return value;
}

// The same goes for the offset of 0 that an access needs beside a scalar address.
HIPKERN_INLINE auto* word_at(unsigned long long address) {
    typedef __attribute__((address_space(1))) char byte;
    return (__attribute__((address_space(1))) unsigned*)((byte*)address + made_here<0>());
}

// Records the fault, unless another thread was first, and ends the calling thread's whole wave.
// The compiler is not told that it ends: it would put off every such path to the end of the kernel,
// and keep the values of all of them in registers until then.
//
// A kernel gets as many vector registers as its greediest path needs, however cold that is. So this
// moves the words out one at a time, each by way of a zero that cannot be made ahead of a loop.
//
// For the same reason no thread keeps its index. The host counts on from the wave's first by the lane.
HIPKERN_INLINE void end_wave(fault_sink sink, unsigned kind, unsigned site, unsigned long long first,
                             unsigned long long second) {
    typedef __attribute__((address_space(4))) const unsigned long long fixed;
    const unsigned long long address = (unsigned long long)sink.record;
    if (__atomic_exchange_n(word_at(*(fixed*)address), made_here<1>(), __ATOMIC_RELAXED) == 0) {
        // In the order of the record's fields, from `kind` on. One lane comes here.
        const unsigned words[] = {
            kind, sink.kernel, site, (unsigned)first, (unsigned)(first >> 32), (unsigned)second,
            (unsigned)(second >> 32), sink.ticket, 2,
            __builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(), __builtin_amdgcn_workgroup_id_z(),
            sink.first_thread, (unsigned)__builtin_ctzll(__builtin_amdgcn_read_exec()),
            (unsigned)__builtin_amdgcn_workgroup_size_x() | __builtin_amdgcn_workgroup_size_y() << 16};
        volatile auto* record = word_at(address);
#pragma unroll
        for (unsigned index = 0; index < 15; index++) {
            record[3 + index] = words[index] | made_here<0>();
#if __has_builtin(__builtin_amdgcn_sched_barrier)
            __builtin_amdgcn_sched_barrier(0);
#endif
        }
        __atomic_thread_fence(__ATOMIC_RELEASE);
        record[2] = made_here<1>();
    }
    asm volatile("s_endpgm" : : : "memory");
}

#endif

#if defined(HIPKERN_BEFORE_EXIT)
HIPKERN_INLINE void before_exit();
#endif

[[noreturn]] HIPKERN_INLINE void exit_thread() {
#if defined(HIPKERN_BEFORE_EXIT)
    before_exit();
#endif
#if defined(HIPKERN_AMD)
    __builtin_amdgcn_endpgm();
#elif defined(HIPKERN_NVIDIA)
    asm volatile("exit;");
#else
    cpu::exit_thread();
#endif
    __builtin_unreachable();
}

// Records the fault, and ends the calling thread.
[[noreturn]] HIPKERN_INLINE void fail(fault_sink sink, unsigned kind, unsigned site,
                                      unsigned long long first, unsigned long long second) {
    record_fault(sink, kind, site, first, second);
    hipkern::exit_thread();
}

}  // namespace hipkern

#endif
