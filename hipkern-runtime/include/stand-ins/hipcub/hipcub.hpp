#ifndef HIPKERN_CUB_FOR_HIP
#define HIPKERN_CUB_FOR_HIP
#define HIPCUB_ARCH 1
#define HIPCUB_WARP_THREADS HIPKERN_WAVE_SIZE
#define HIPCUB_DEVICE_WARP_THREADS HIPKERN_WAVE_SIZE
enum { hipSharedMemBankSizeFourByte = 1, hipSharedMemBankSizeEightByte };
#define HIPKERN_CUB hipcub
#define HIPKERN_CUB_WARP HIPKERN_WAVE_SIZE
#include <hipkern/cub/all.h>
#endif
