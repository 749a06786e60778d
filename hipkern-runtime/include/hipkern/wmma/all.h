// `nvcuda::wmma`. On NVIDIA, a program gets CUDA's own header in its place, if that is installed.
#ifndef HIPKERN_WMMA_ALL_H
#define HIPKERN_WMMA_ALL_H

#if defined(HIPKERN_NVIDIA)
#warning "nvcuda::wmma will not use the tensor cores, since CUDA's mma.h or crt/mma.h is missing. Install the CUDA toolkit and set CUDA_HOME, or pip's nvidia-cuda-runtime and nvidia-cuda-crt"
#endif

#include <hipkern/wmma/fragment.h>
#include <hipkern/wmma/memory.h>
#include <hipkern/wmma/product.h>
#include <hipkern/wmma/sub_byte.h>

#endif
