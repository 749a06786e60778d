// For CUDA files whose shared header has helpers in inline PTX. clang rejects PTX's constraints as
// it parses, even in a function that nothing calls. This turns each `asm` statement into one that
// parses, and that is an error only if a kernel reaches it.
//
// It would hide AMD's assembly too, so it is left out of any program that knows of AMD.
#ifndef HIPKERN_PARTS_UNUSED_PTX_H
#define HIPKERN_PARTS_UNUSED_PTX_H
#if !defined(HIPKERN_NVIDIA)

namespace hipkern {
// Whether the statement is just a compiler barrier: no instruction, and no value given out.
HIPKERN_FUNCTION constexpr bool is_barrier(const char* statement) {
    if (statement[0] != '"' || statement[1] != '"') return false;
    const char* next = statement + 2;
    while (*next == ' ') next++;
    if (*next == '"') return false;
    for (; *next; next++)
        if (*next == '=') return false;
    return true;
}
template <bool Barrier> struct is_ptx { enum { value = !Barrier }; };
}  // namespace hipkern

#if defined(HIPKERN_AMD)
#define HIPKERN_OPERAND "%0"
#else
#define HIPKERN_OPERAND "%c0"
#endif
#define HIPKERN_REFUSE(...)                                                                                    \
    (".if " HIPKERN_OPERAND "\n.error \"this kernel uses inline PTX, which runs only on NVIDIA GPUs\"\n.endif" \
     : : "n"((int)hipkern::is_ptx<hipkern::is_barrier(#__VA_ARGS__)>::value) : "memory")

#pragma GCC diagnostic push
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wkeyword-macro"
#endif
// Like any macro with parameters, these act only where a parenthesis follows.
#define asm(...) __asm HIPKERN_REFUSE(__VA_ARGS__)
#define __asm__(...) __asm HIPKERN_REFUSE(__VA_ARGS__)
#define volatile(...) HIPKERN_REFUSE(__VA_ARGS__)
#define __volatile__(...) HIPKERN_REFUSE(__VA_ARGS__)
#pragma GCC diagnostic pop

#endif
#endif
