// The checker's state. Each struct mirrors one in driver/cpu/check/abi.rs.
#ifndef HIPKERN_CHECK_WATCH_H
#define HIPKERN_CHECK_WATCH_H

namespace hipkern {
namespace check {

typedef unsigned u32;
typedef unsigned long long u64;

// One access. It counts only in its own round: a launch, or the part of one between grid barriers.
struct mark {
    u32 round, block;
    // By its block's clock.
    u32 time;
    // The thread's rank, two flags, and the site: a quarter of the code's offset in the library.
    u32 rest;
};
constexpr u32 thread_bits = 1023, is_atomic = 1 << 10, has_second = 1 << 11, site_shift = 12;
// Among the second reads, the last flag marks a plain write that an atomic one has replaced.
constexpr u32 was_write = has_second;

// A buffer or a variable. Each cell of `1 << shift` bytes has a mark in each of the three tables.
struct area {
    u64 start, bytes;
    // Null for memory that is not watched.
    mark *writes, *reads, *second_reads;
    u32 shift, shared, written;
};

struct thread_state {
    // Since the last barrier: a bit for each site that it reached, and the last of them.
    u64 sites;
    u32 last_site;
    // When its wave last met, and where it waits.
    u32 wave_time, wait_site;
};

enum finding_kind : u32 { found_race, found_outside, found_unwritten, found_index, found_skip };

struct finding {
    u32 kind, write, other_write;
    mark access, other;
    // For an index, the index and the length.
    u64 address, bytes;
};

// One host thread's view of a launch.
struct watch {
    u64 code;
    // The lock around the areas, where blocks run side by side.
    u32* lock;
    // For each block, the time of its last fence.
    u32* fences;
    u32 fence_mask;
    u32 first_round, round, block, thread;
    // The block's clock, and the times of its last barrier and its last fence of any scope.
    u32 now, barrier_time, fence_time;
    // Whether the block has used an atomic, by which it could learn of a fence.
    u32 listening;
    // A site behind a barrier, at which a thread that did not wait there has been.
    u32 skipped_site;
    // A bit for each kind of finding that the host has no more use for.
    u32 muted;
    void* host;
    // The area that holds these bytes, with cells no larger than `1 << shift`. Null if there is none.
    area* (*find)(void* host, u64 address, u64 bytes, u32 shift, const void* thread_local_anchor);
    void (*found)(void* host, const finding* what, const void* thread_local_anchor);
    // Tells of the kernel's own `malloc`, or with a size of -1 of its `free`.
    void (*heap)(void* host, u64 address, u64 bytes);
    area* by_site[64];
    area* recent[16];
    u32 next_recent;
    thread_state threads[1024];
};

}  // namespace check
}  // namespace hipkern

#endif
