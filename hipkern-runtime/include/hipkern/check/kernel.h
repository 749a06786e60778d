// What a program gets when it is checked: bounds on spans, and on the CPU the hooks.
#ifndef HIPKERN_CHECK_KERNEL_H
#define HIPKERN_CHECK_KERNEL_H

#include <hipkern/fault.h>

#if defined(HIPKERN_CPU)

// The host compiles this as a unit of its own. It is named here so that it travels with the program.
#if defined(HIPKERN_NEVER_DEFINED)
#include <hipkern/check/hooks.h>
#endif

#else

#include <hipkern/parts/assert.h>

[[noreturn]] HIPKERN_INLINE void hipkern_check_index(hipkern::usize index, hipkern::usize length) {
    hipkern::fail(hipkern_module_sink, hipkern::fault_index, 0, index, length);
}

#endif

#endif
