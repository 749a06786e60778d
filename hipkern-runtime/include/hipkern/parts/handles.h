// The runtime's handles, for a struct that both sides use. No kernel can do anything with one.
#ifndef HIPKERN_PARTS_HANDLES_H
#define HIPKERN_PARTS_HANDLES_H

#if !defined(HIPKERN_NVIDIA)
typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
#endif
typedef struct ihipStream_t* hipStream_t;
typedef struct ihipEvent_t* hipEvent_t;

#endif
