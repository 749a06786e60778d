// `assert`, `abort()` and `__trap()`. Each ends its thread and becomes an error on the host, after
// which the device still works.
#ifndef HIPKERN_PARTS_ASSERT_H
#define HIPKERN_PARTS_ASSERT_H

#include <hipkern/fault.h>

// The host fills this in when it loads the module.
extern "C" {
#if defined(HIPKERN_CPU)
__attribute__((visibility("default")))
#endif
__device__ hipkern::fault_sink hipkern_module_sink;
}

namespace hipkern {
template <unsigned long long File> [[noreturn]] HIPKERN_FUNCTION void assert_failed(unsigned line) {
    fail(hipkern_module_sink, fault_assert, line, File, 0);
}
}  // namespace hipkern

// Renamed, since the compilers' own trap. A file's own function of either name is renamed too, and wins.
#ifndef abort
#define abort hipkern_abort
#endif
#ifndef __trap
#define __trap hipkern_trap
#endif
#define __builtin_trap hipkern_trap

#define HIPKERN_STOP(name)                                                                                           \
    template <int = 0>                                                                                               \
    [[noreturn]] HIPKERN_FUNCTION void name(unsigned line = __builtin_LINE(), const char* file = __builtin_FILE()) { \
        hipkern::fail(hipkern_module_sink, hipkern::fault_assert, line, hipkern::name_hash(file), 0);                \
    }
HIPKERN_STOP(hipkern_abort)
HIPKERN_STOP(hipkern_trap)
#undef HIPKERN_STOP

namespace std {
using ::hipkern_abort;
}

#endif

// As in C, each inclusion follows NDEBUG anew.
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : hipkern::assert_failed<hipkern::name_hash(__FILE__)>(__LINE__))
#endif
