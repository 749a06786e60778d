// Makes a fault of an integer division that the processor would trap on, and of a misaligned access.
//
// The program is compiled with the compiler's checks for those, and these take the place of their runtime.
#ifndef HIPKERN_CPU_UNDEFINED_H
#define HIPKERN_CPU_UNDEFINED_H

namespace hipkern {
namespace cpu {

// What the compiler says of a division.
struct division {
    const char* file;
    unsigned line, column;
    // The second word is twice the log of the type's bits, plus 1 if it has a sign.
    const unsigned short* type;
};

// What it says of an access.
struct access {
    const char* file;
    unsigned line, column;
    const void* type;
    unsigned char log_of_alignment;
};

}  // namespace cpu
}  // namespace hipkern

// What a handler reads is the compiler's own, and none of the checker's business.
#define HIPKERN_HANDLER [[noreturn]] __attribute__((noinline, cold, no_sanitize("thread")))

extern "C" {

// A divisor of more than 64 bits comes by its address. It is 0 or -1.
HIPKERN_HANDLER void __ubsan_handle_divrem_overflow_abort(void* data, void*, void* divisor) {
    using namespace hipkern::cpu;
    const division& at = *(const division*)data;
    const bool overflows = at.type[1] / 2 > 6 ? *(const u64*)divisor != 0 : divisor != nullptr;
    wait(wait_failed, at.line, overflows, 0, 0, at.file);
    __builtin_unreachable();
}

[[noreturn]] __attribute__((cold)) void __ubsan_handle_divrem_overflow(void* data, void* dividend, void* divisor) {
    __ubsan_handle_divrem_overflow_abort(data, dividend, divisor);
}

HIPKERN_HANDLER void __ubsan_handle_type_mismatch_v1_abort(void* data, void*) {
    using namespace hipkern::cpu;
    const access& at = *(const access*)data;
    wait(wait_failed, at.line, 1ull << at.log_of_alignment, 0, 1, at.file);
    __builtin_unreachable();
}

// Some versions of clang check all other signed arithmetic too, which wraps as on a GPU. These fold away.
#if defined(__clang__)
__attribute__((used)) HIPKERN_INLINE void __ubsan_handle_add_overflow(void*, hipkern::cpu::u64, hipkern::cpu::u64) {}
__attribute__((used)) HIPKERN_INLINE void __ubsan_handle_sub_overflow(void*, hipkern::cpu::u64, hipkern::cpu::u64) {}
__attribute__((used)) HIPKERN_INLINE void __ubsan_handle_mul_overflow(void*, hipkern::cpu::u64, hipkern::cpu::u64) {}
__attribute__((used)) HIPKERN_INLINE void __ubsan_handle_negate_overflow(void*, hipkern::cpu::u64) {}
#endif

}  // extern "C"

#endif
