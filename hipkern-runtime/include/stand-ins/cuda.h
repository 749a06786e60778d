// Of the driver's header, device code uses only the version.
#if defined(CUDART_VERSION) && !defined(CUDA_VERSION)
#define CUDA_VERSION CUDART_VERSION
#endif
