// The preprocessor may leave each of these with no body.

__global__ void from_the_future(int* out) {
#if __CUDA_ARCH__ >= 9000
    out[0] = 9;
#endif
}

__global__ void of_today(int* out) {
#if __CUDA_ARCH__ >= 700
    out[0] = 1;
#endif
}

__global__ void optional(int* out) {
#ifdef WITH_EXTRAS
    out[1] = 2;
#endif
}
