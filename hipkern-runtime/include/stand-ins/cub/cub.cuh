#ifndef HIPKERN_CUB_FOR_CUDA
#define HIPKERN_CUB_FOR_CUDA
#define CUB_VERSION 200800
#define CUB_PTX_ARCH 0
#define CUB_PTX_WARP_THREADS 32
#if !defined(HIPKERN_NVIDIA)
enum { cudaSharedMemBankSizeFourByte = 1, cudaSharedMemBankSizeEightByte };
#endif
#define HIPKERN_CUB cub
#define HIPKERN_CUB_WARP 32
#include <hipkern/cub/all.h>
#endif
