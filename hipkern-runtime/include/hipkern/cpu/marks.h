// What compile/cpu/rewrite.rs puts into a program's preprocessed text, for its second compile.
#ifndef HIPKERN_CPU_MARKS_H
#define HIPKERN_CPU_MARKS_H

#if !defined(HIPKERN_CPU_REWRITTEN)
#define HIPKERN_CPU_KERNEL(symbol, ...)
#else

// The bound is moved into the kernel's body, as the size of an array. This pointer leads the host to that.
#undef __launch_bounds__
#define __launch_bounds__(...) hipkern_launch_bounds(__VA_ARGS__)
#define HIPKERN_CPU_KERNEL(symbol, ...) \
    extern "C" { __attribute__((used)) extern const auto symbol = &__VA_ARGS__; }

namespace hipkern {
namespace cpu {

// A bound of 0 is none.
template <class... Rest> constexpr unsigned first_bound(long long threads, Rest...) {
    return threads > 0 && threads < 1024 ? threads : 1024;
}

#if defined(HIPKERN_CPU_STEPS)
// A value that the compiler cannot know, and code that it cannot drop.
HIPKERN_INLINE bool hidden_false() {
    bool value = false;
    __asm__ volatile("" : "+r"(value));
    return value;
}
#else
HIPKERN_INLINE bool hidden_false() { return false; }
#endif

// These keep each loop of the source one loop of the code, with a start and an end of its own.
HIPKERN_INLINE constexpr bool start_round() {
    if (!__builtin_is_constant_evaluated()) hidden_false();
    return false;
}

HIPKERN_INLINE constexpr void end_round() { start_round(); }

// Takes its place in a program whose loops may be waiting for a `volatile`.
HIPKERN_INLINE constexpr void end_round_and_poll() {
    end_round();
    if (!__builtin_is_constant_evaluated()) poll(cost_of_round);
}

// Guards a `break` or a `return`, so that the code which leads to it stays a part of its loop.
HIPKERN_INLINE constexpr bool stays() { return !__builtin_is_constant_evaluated() && hidden_false(); }

}  // namespace cpu
}  // namespace hipkern

#endif
#endif
