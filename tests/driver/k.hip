// The code that the fake drivers load.
__device__ int v;
extern "C" __global__ void k(int* x) { *x = v; }
