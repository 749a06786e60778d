// The part of the C library that a GPU offers too, with its clocks and fences.
#ifndef HIPKERN_CPU_LIBC_H
#define HIPKERN_CPU_LIBC_H

#pragma GCC visibility push(default)
extern "C" {
int printf(const char* format, ...);
void* malloc(size_t bytes) noexcept;
void free(void* memory) noexcept;
void* memcpy(void* to, const void* from, size_t bytes) noexcept;
void* memset(void* to, int byte, size_t bytes) noexcept;
int abs(int value) noexcept;
long labs(long value) noexcept;
long long llabs(long long value) noexcept;
}
#pragma GCC visibility pop

// A loop that waits for a plain variable has a fence in it, to make it read again.
HIPKERN_FALLBACK void __threadfence() { hipkern::poll(), __atomic_thread_fence(__ATOMIC_SEQ_CST); }
HIPKERN_FALLBACK void __threadfence_system() { hipkern::poll(), __atomic_thread_fence(__ATOMIC_SEQ_CST); }
// A block's threads share one host thread.
HIPKERN_FALLBACK void __threadfence_block() { hipkern::poll(), __atomic_signal_fence(__ATOMIC_SEQ_CST); }

#endif
