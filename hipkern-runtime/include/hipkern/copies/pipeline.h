// `cuda::pipeline` for one thread. Its copies are made at once, so it has nothing to wait for.
#ifndef HIPKERN_COPIES_PIPELINE_H
#define HIPKERN_COPIES_PIPELINE_H

#include <hipkern/copies/sizes.h>
#include <hipkern/std/atomic.h>

namespace cuda {

template <thread_scope Scope> struct pipeline {
    static_assert(Scope == thread_scope_thread,
                  "a cuda::pipeline that threads share needs an NVIDIA GPU and CUDA's own headers: "
                  "use `cuda::thread_scope_thread` and `__syncthreads()`");

    HIPKERN_FUNCTION void producer_acquire() {}
    HIPKERN_FUNCTION void producer_commit() {}
    HIPKERN_FUNCTION void consumer_wait() {}
    HIPKERN_FUNCTION void consumer_release() {}
};

HIPKERN_FALLBACK pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <unsigned char Pending> HIPKERN_FUNCTION void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}

template <class Size>
HIPKERN_FUNCTION void memcpy_async(void* to, const void* from, Size bytes, pipeline<thread_scope_thread>&) {
    hipkern::copies::copy(to, from, bytes, 0, 1);
}

}  // namespace cuda

#endif
