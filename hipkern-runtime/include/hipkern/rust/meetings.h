// Makes it a fault that threads of a block wait at different barriers. rewrite/barriers.rs places the calls.
#ifndef HIPKERN_RUST_MEETINGS_H
#define HIPKERN_RUST_MEETINGS_H

#include <hipkern/rust/threads.h>

namespace rs {

// How many barriers the block has passed, and the one at which some thread waits now.
struct meetings { u32 passed, place; };

RS_FN meetings* block_meetings() {
    static RS_SHARED meetings all;
    return &all;
}

RS_FN unit open_meetings() { return rs::post(&rs::block_meetings()->passed, 0); }

// Lanes that run in step take one side of a branch after the other. The count shows that to the later ones.
RS_FN unit meet(u32* passed, u32 place, site at) {
    meetings* const all = rs::block_meetings();
    check(rs::posted(&all->passed) == *passed, at, hipkern::fault_barrier);
    rs::post(&all->place, place);
    rs::barrier();
    const bool is_same = rs::posted(&all->place) == place;
    rs::post(&all->passed, ++*passed);
    rs::barrier();
    check(is_same, at, hipkern::fault_barrier);
    return {};
}

}  // namespace rs

#endif
