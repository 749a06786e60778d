// `print!` and `println!`, through the device's `printf`.
#ifndef HIPKERN_RUST_PRINT_H
#define HIPKERN_RUST_PRINT_H

#include <hipkern/rust/types.h>

#if defined(HIPKERN_AMD)
extern "C" __attribute__((device)) int printf(const char* format, ...);
#elif defined(HIPKERN_CPU)
extern "C" __attribute__((visibility("default"))) int printf(const char* format, ...);
#endif

#endif
