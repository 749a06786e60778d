__constant__ unsigned factor;

__global__ void scaled_if_small(unsigned x, unsigned* y) {
    assert(x < 100);
    *y = x * factor;
}

#ifdef COUNTED
__device__ unsigned calls;

__global__ void counted_if_small(unsigned x, unsigned* y) {
    assert(x < 100);
    *y = ++calls;
}
#endif
