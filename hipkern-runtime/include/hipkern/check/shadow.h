// Judges each access against the earlier ones. It is C++ so that it is fast in a debug build too.
#ifndef HIPKERN_CHECK_SHADOW_H
#define HIPKERN_CHECK_SHADOW_H

#include <hipkern/check/watch.h>

extern "C" {
// The host finds the shared arrays from this variable's address.
__thread struct {
    // Null unless a kernel's thread is running.
    hipkern::check::watch* watch;
    const hipkern::cpu::block* block;
    bool parked;
    int patience_left;
} hipkern_check_anchor;
// The program sees these as constants, for which GCC calls no hook.
__thread uint3 hipkern_check_thread, hipkern_check_block, hipkern_check_block_dim, hipkern_check_grid_dim;
int sched_yield() __attribute__((visibility("default")));
}

namespace hipkern {
namespace check {

#define HIPKERN_HOT __attribute__((always_inline)) inline
#define HIPKERN_COLD __attribute__((noinline, cold))

// A thread whose stack overflows ends on the spot. This makes that happen before it takes a lock, or
// calls the host, which does. An outer call asks for more than the ones inside it.
HIPKERN_HOT void need_stack(int locks) { (void)*((volatile char*)__builtin_frame_address(0) - locks * (48 << 10)); }

HIPKERN_HOT u32 site_of(const watch& w, const void* caller) {
    const u64 site = ((u64)caller - w.code) / 4;
    return site >> (32 - site_shift) ? 0 : (u32)site;
}

HIPKERN_HOT mark present(const watch& w, u32 site, u32 flags = 0) {
    return {w.round, w.block, w.now, w.thread | flags | site << site_shift};
}

HIPKERN_COLD void report(watch& w, finding_kind kind, mark access, bool write, u64 address, u64 bytes, mark other = {},
                         bool other_write = false) {
    const finding what = {kind, write, other_write, access, other, address, bytes};
    if (!(w.muted >> kind & 1)) need_stack(1), w.found(w.host, &what, &hipkern_check_anchor);
}

[[noreturn]] HIPKERN_COLD void end_thread() {
    const cpu::block* block = hipkern_check_anchor.block;
    const cpu::wait_request request = {cpu::wait_exit, hipkern_check_anchor.watch->thread, 0, 0, 0, 0, nullptr};
    hipkern_check_anchor.watch = nullptr;
    block->wait(block->fiber, &request);
    __builtin_unreachable();
}

// Whether nothing orders the access `m` before what the running thread does now.
HIPKERN_HOT bool concurrent(const watch& w, const area& a, const mark& m) {
    if (m.round != w.round) return false;
    if (m.block != w.block)
        return !a.shared && !(w.listening && m.time < __atomic_load_n(&w.fences[m.block & w.fence_mask], __ATOMIC_RELAXED));
    const u32 thread = m.rest & thread_bits;
    if (thread == w.thread || m.time < w.barrier_time) return false;
    if ((thread ^ w.thread) < HIPKERN_WAVE_SIZE && m.time < w.threads[w.thread].wave_time) return false;
    return !(w.listening && m.time < w.fence_time);
}

// Records an access to one cell, and says whether this block had written it.
template <bool Write> HIPKERN_HOT bool visit(watch& w, area& a, u64 cell, mark now, u64 address, u64 bytes) {
    const auto conflict = [&](const mark& m, bool write) __attribute__((always_inline)) {
        const bool unordered = concurrent(w, a, m);
        if (unordered && !(m.rest & now.rest & is_atomic)) report(w, found_race, now, Write, address, bytes, m, write);
        return unordered;
    };
    // A plain access must be remembered past an atomic one, since other atomics race with it alone.
    const auto outlasts = [&](const mark& m) __attribute__((always_inline)) {
        return now.rest & ~m.rest & is_atomic && m.round == w.round &&
               (!a.shared || (m.block == w.block && m.time >= w.barrier_time));
    };
    mark& read = a.reads[cell];
    bool written = false, contended = false;
    if (Write || a.written) {
        const mark& write = a.writes[cell];
        written = write.round >= w.first_round && write.block == w.block;
        contended = conflict(write, true);
    }
    if (Write) {
        if (read.round == w.round) {
            conflict(read, false);
            if (read.rest & has_second) conflict(a.second_reads[cell], a.second_reads[cell].rest & was_write);
        }
        if (!contended && outlasts(a.writes[cell])) {
            a.second_reads[cell] = a.writes[cell];
            a.second_reads[cell].rest |= was_write;
            if (read.round != w.round || (a.shared && read.block != w.block)) read = now;
            read.rest |= has_second;
        }
        // Among atomics the first is kept, so that the last one's thread cannot read the result unseen.
        if (!contended) a.writes[cell] = now;
        a.written = true;
    } else if (!concurrent(w, a, read)) {
        if (outlasts(read)) return written;
        now.rest |= read.round == w.round ? read.rest & has_second : 0;
        read = now;
    } else if (!(read.rest & has_second) || (read.rest & ~now.rest & is_atomic) ||
               (((read.rest ^ now.rest) & thread_bits) >= HIPKERN_WAVE_SIZE && !(now.rest & is_atomic))) {
        // The first reader may yet write. A reader from another wave is the likeliest to race with that.
        read.rest |= has_second;
        a.second_reads[cell] = now;
    }
    return written;
}

HIPKERN_HOT bool holds(const area* a, u64 address, u64 bytes) {
    return a && address - a->start < a->bytes && bytes <= a->bytes - (address - a->start);
}

// The log of the largest cell that the access covers whole.
HIPKERN_HOT u32 shift_of(u64 offset, u64 bytes) { return __builtin_ctzll(offset | bytes | 8); }

// Any access: of several cells, to another area than its site's last, or beside other blocks.
template <bool Write> __attribute__((noinline)) void any_access(watch& w, mark now, u64 address, u64 bytes, bool reads) {
    const auto is_in = [&](const uint3& index) { return address - (u64)&index < sizeof index; };
    if (is_in(hipkern_check_thread) || is_in(hipkern_check_block) || is_in(hipkern_check_block_dim) ||
        is_in(hipkern_check_grid_dim))
        return;
    if (w.lock) need_stack(2);
    while (w.lock && __atomic_exchange_n(w.lock, 1, __ATOMIC_ACQUIRE)) sched_yield();
    area*& a = w.by_site[(now.rest >> site_shift) % 64];
    for (u32 i = 0; i < 16 && !holds(a, address, bytes); i++) a = w.recent[i];
    if (!holds(a, address, bytes) || shift_of(address - a->start, bytes) < a->shift) {
        need_stack(1);
        a = w.find(w.host, address, bytes, shift_of(address, bytes), &hipkern_check_anchor);
        w.recent[w.next_recent++ % 16] = a;
    }
    if (a && a->writes) {
        bool written = false;
        for (u64 at = address; at < address + bytes; at += 1 << a->shift)
            written |= visit<Write>(w, *a, (at - a->start) >> a->shift, now, at, bytes);
        // A struct may be copied with its padding, so one written byte is enough.
        if (!written && a->shared && reads) report(w, found_unwritten, now, Write, address, bytes);
    }
    if (w.lock) __atomic_store_n(w.lock, 0, __ATOMIC_RELEASE);
    if (!a) {
        report(w, found_outside, now, Write, address, bytes);
        end_thread();
    }
}

// `flags` is `is_atomic` or 0. A write that `updates` depends on the old value.
template <bool Write>
HIPKERN_HOT void access(const volatile void* pointer, u64 bytes, u32 flags, const void* caller, bool updates = false) {
    const u64 address = (u64)pointer;
    watch* const active = hipkern_check_anchor.watch;
    // The block's description is the top of the thread's stack.
    const u64 bottom = (u64)__builtin_frame_address(0), top = (u64)hipkern_check_anchor.block;
    if (!active || address - bottom < top - bottom || !bytes) return;
    watch& w = *active;
    const u32 site = site_of(w, caller);
    const mark now = present(w, site, flags);
    thread_state& self = w.threads[w.thread];
    self.sites |= 1ull << site % 64;
    self.last_site = site;
    if (flags) w.listening = true;
    if (site == w.skipped_site) report(w, found_skip, now, Write, address, bytes);

    area* a = w.by_site[site % 64];
    if (flags || w.lock || !holds(a, address, bytes) || !a->writes || bytes != 1ull << a->shift ||
        ((address - a->start) & (bytes - 1))) {
        any_access<Write>(w, now, address, bytes, !Write || updates);
    } else if (!visit<Write>(w, *a, (address - a->start) >> a->shift, now, address, bytes) && !Write && a->shared) {
        report(w, found_unwritten, now, Write, address, bytes);
    }
}

// Makes the block's accesses so far visible to whoever then uses an atomic.
HIPKERN_HOT void fence(int order, bool whole_grid) {
    watch* w = hipkern_check_anchor.watch;
    if (!w || order < __ATOMIC_RELEASE) return;
    w->fence_time = ++w->now;
    if (whole_grid) __atomic_store_n(&w->fences[w->block & w->fence_mask], w->now, __ATOMIC_RELAXED);
}

}  // namespace check
}  // namespace hipkern

#endif
