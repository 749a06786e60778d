// The runtime's structs for memory with padded rows, which kernels take as parameters.
#ifndef HIPKERN_PARTS_PITCHED_H
#define HIPKERN_PARTS_PITCHED_H

#if !defined(HIPKERN_AMD)
struct hipPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
struct hipExtent { size_t width, height, depth; };
struct hipPos { size_t x, y, z; };
#endif
#if !defined(HIPKERN_NVIDIA) || !defined(__DRIVER_TYPES_H__)
struct cudaPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
#endif

#endif
