// Saved on Windows, with a Latin-1 comment: café
#define SEVEN \
    7
extern "C" __global__ void windows(int* x) { x[threadIdx.x] = SEVEN; }
