// `new` and `delete`, on `malloc` and `free`. NVRTC has them.
#ifndef HIPKERN_PARTS_NEW_H
#define HIPKERN_PARTS_NEW_H
#if !defined(HIPKERN_NVIDIA)

#pragma GCC diagnostic push
#if defined(__clang__)
#pragma clang diagnostic ignored "-Winline-new-delete"
#endif

#define HIPKERN_NEW(brackets)                                                                  \
    HIPKERN_INLINE void* operator new brackets(size_t bytes) { return malloc(bytes); }         \
    HIPKERN_INLINE void* operator new brackets(size_t, void* place) noexcept { return place; } \
    HIPKERN_INLINE void operator delete brackets(void* memory) noexcept { free(memory); }      \
    HIPKERN_INLINE void operator delete brackets(void* memory, size_t) noexcept { free(memory); }
HIPKERN_NEW()
HIPKERN_NEW([])
#undef HIPKERN_NEW

#pragma GCC diagnostic pop

#endif
#endif
