// The checker's own unit, which is linked to each checked program on the CPU.
//
// The program is compiled with -fsanitize=thread and linked without that runtime. These functions
// take its place, and also run the threads of a block, since they must know which one is running.
#ifndef HIPKERN_CHECK_HOOKS_H
#define HIPKERN_CHECK_HOOKS_H

#include <hipkern/cpu/abi.h>
#include <hipkern/check/shadow.h>

using namespace hipkern::check;
using hipkern::cpu::block;
typedef decltype(sizeof(0)) size_t;

#define CALLER __builtin_return_address(0)

extern "C" {

static bool enter(watch* w, u32 thread) {
    w->thread = thread;
    w->threads[thread] = {};
    hipkern_check_anchor.watch = w;
    hipkern_check_anchor.patience_left = hipkern::cpu::patience;
    return true;
}

// Comes ahead of all else. A thread whose stack overflowed has left its watch behind, which may be gone by now.
void hipkern_check_rest() { hipkern_check_anchor.watch = nullptr; }

bool hipkern_check_first(const block* b) {
    const uint3 size = b->block_dim;
    const u32 first = b->first_thread;
    hipkern_check_anchor.block = b;
    hipkern_check_anchor.parked = false;
    hipkern_check_thread = {first % size.x, first / size.x % size.y, first / size.x / size.y};
    hipkern_check_block = b->block_idx;
    hipkern_check_block_dim = size;
    hipkern_check_grid_dim = b->grid_dim;
    return enter((watch*)b->watch, first);
}

// Ends a thread, and says whether this fiber has another to run.
bool hipkern_check_next() {
    watch* w = hipkern_check_anchor.watch;
    hipkern_check_anchor.watch = nullptr;
    if (hipkern_check_anchor.parked) return false;
    uint3& at = hipkern_check_thread;
    const uint3& size = hipkern_check_block_dim;
    if (++at.x == size.x) {
        at.x = 0;
        if (++at.y == size.y) {
            at.y = 0;
            if (++at.z == size.z) return false;
        }
    }
    return enter(w, w->thread + 1);
}

u64 hipkern_check_wait(u32 kind, u32 line, u64 value, u64 mask, u32 source, const char* file) {
    watch* w = hipkern_check_anchor.watch;
    const block* b = hipkern_check_anchor.block;
    const uint3 index = hipkern_check_thread;
    const hipkern::cpu::wait_request request = {kind, w->thread, line, source, value, mask, file};
    w->threads[w->thread].wait_site = site_of(*w, CALLER);
    hipkern_check_anchor.watch = nullptr;
    const u64 answer = b->wait(b->fiber, &request);
    hipkern_check_anchor = {w, b, true, hipkern_check_anchor.patience_left};
    hipkern_check_thread = index;
    w->thread = request.thread;
    return answer;
}

void hipkern_check_poll(int cost) {
    if ((hipkern_check_anchor.patience_left -= cost) >= 0) return;
    hipkern_check_wait(hipkern::cpu::wait_pause, 0, 0, 0, 0, nullptr);
    hipkern_check_anchor.patience_left = hipkern::cpu::patience;
}

[[noreturn]] void hipkern_check_index(size_t index, size_t length) {
    watch& w = *hipkern_check_anchor.watch;
    report(w, found_index, present(w, site_of(w, CALLER)), false, index, length);
    end_thread();
}

void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void** at) { access<false>(at, 8, 0, CALLER); }
void __tsan_vptr_update(void** at, void*) { access<true>(at, 8, 0, CALLER); }
void __tsan_read_range(void* at, size_t bytes) { access<false>(at, bytes, 0, CALLER); }
void __tsan_write_range(void* at, size_t bytes) { access<true>(at, bytes, 0, CALLER); }

// GPU code uses `volatile` where C++ would use a relaxed atomic. The rarer kinds share one body.
#define SHARED_BODY __attribute__((noinline)) static void
SHARED_BODY other_read(const volatile void* at, u64 bytes, u32 flags, void* caller) {
    access<false>(at, bytes, flags, caller);
}
SHARED_BODY other_write(const volatile void* at, u64 bytes, u32 flags, void* caller, bool updates = false) {
    access<true>(at, bytes, flags, caller, updates);
}
#define RARE(prefix, n, flags)                                                 \
    void prefix##read##n(void* at) { other_read(at, n, flags, CALLER); }       \
    void prefix##write##n(void* at) { other_write(at, n, flags, CALLER); }
#define OTHERS(n) \
    RARE(__tsan_unaligned_, n, 0) RARE(__tsan_volatile_, n, is_atomic) RARE(__tsan_unaligned_volatile_, n, is_atomic)
OTHERS(1) OTHERS(2) OTHERS(4) OTHERS(8) OTHERS(16)
RARE(__tsan_, 1, 0) RARE(__tsan_, 2, 0) RARE(__tsan_, 8, 0) RARE(__tsan_, 16, 0)
void __tsan_read4(void* at) { access<false>(at, 4, 0, CALLER); }
void __tsan_write4(void* at) { access<true>(at, 4, 0, CALLER); }

void __tsan_atomic_thread_fence(int order) {
    fence(order, true);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
// This is what `__threadfence_block` is on the CPU.
void __tsan_atomic_signal_fence(int order) { fence(order, false); }

SHARED_BODY atomic_write(const volatile void* at, u64 bytes, int order, void* caller, bool updates) {
    other_write(at, bytes, is_atomic, caller, updates);
    fence(order, true);
}
#define UPDATE(bits, Type, name, builtin, updates)                   \
    Type __tsan_atomic##bits##_##name(Type* at, Type value, int order) { \
        atomic_write(at, sizeof(Type), order, CALLER, updates);      \
        return __atomic_##builtin(at, value, __ATOMIC_SEQ_CST);      \
    }
#define FETCH(bits, Type, name) UPDATE(bits, Type, fetch_##name, fetch_##name, true)
#define SWAP(bits, Type, name)                                                                          \
    int __tsan_atomic##bits##_compare_exchange_##name(Type* at, Type* old, Type value, int order, int) { \
        atomic_write(at, sizeof(Type), order, CALLER, true);                                            \
        return __atomic_compare_exchange_n(at, old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);  \
    }
#define ATOMICS(bits, Type)                                                                       \
    Type __tsan_atomic##bits##_load(Type* at, int) {                                              \
        other_read(at, sizeof(Type), is_atomic, CALLER);                                          \
        return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                             \
    }                                                                                             \
    Type __tsan_atomic##bits##_compare_exchange_val(Type* at, Type old, Type value, int order, int) { \
        atomic_write(at, sizeof(Type), order, CALLER, true);                                      \
        __atomic_compare_exchange_n(at, &old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);  \
        return old;                                                                               \
    }                                                                                             \
    UPDATE(bits, Type, store, exchange_n, false) UPDATE(bits, Type, exchange, exchange_n, false)  \
    FETCH(bits, Type, add) FETCH(bits, Type, sub) UPDATE(bits, Type, fetch_and, fetch_and, true) \
    UPDATE(bits, Type, fetch_or, fetch_or, true) UPDATE(bits, Type, fetch_xor, fetch_xor, true)   \
    FETCH(bits, Type, nand) SWAP(bits, Type, strong) SWAP(bits, Type, weak)
ATOMICS(8, unsigned char) ATOMICS(16, unsigned short) ATOMICS(32, u32) ATOMICS(64, u64)

// The linker sends the program's calls of these C functions here. Newer compilers call `__tsan_` ones.
#pragma GCC visibility push(default)
void* __real_memmove(void* to, const void* from, size_t bytes);
void* __real_memset(void* to, int byte, size_t bytes);
void* __real_malloc(size_t bytes);
void __real_free(void* memory);
#pragma GCC visibility pop

#define COPY(name)                                       \
    void* name(void* to, const void* from, size_t bytes) { \
        other_read(from, bytes, 0, CALLER);              \
        other_write(to, bytes, 0, CALLER);               \
        return __real_memmove(to, from, bytes);          \
    }
#define SET(name)                                \
    void* name(void* to, int byte, size_t bytes) { \
        other_write(to, bytes, 0, CALLER);       \
        return __real_memset(to, byte, bytes);   \
    }
COPY(__wrap_memcpy) COPY(__wrap_memmove) COPY(__tsan_memcpy) COPY(__tsan_memmove)
SET(__wrap_memset) SET(__tsan_memset)

static void* note_heap(void* memory, u64 bytes) {
    watch* w = hipkern_check_anchor.watch;
    if (w && memory) {
        while (w->lock && __atomic_exchange_n(w->lock, 1, __ATOMIC_ACQUIRE)) sched_yield();
        w->heap(w->host, (u64)memory, bytes);
        if (w->lock) __atomic_store_n(w->lock, 0, __ATOMIC_RELEASE);
    }
    return memory;
}
void* __wrap_malloc(size_t bytes) { return need_stack(1), note_heap(__real_malloc(bytes), bytes); }
void __wrap_free(void* memory) { need_stack(1), __real_free(note_heap(memory, ~0ull)); }

}  // extern "C"

#endif
