// Each test has variables of its own.
#ifndef REAL
#define REAL float
#endif
#ifndef COUNT
#define COUNT 2
#endif

#if TEST == 1
__constant__ float gain;
template <int N> __global__ void amplify(float* y) { y[0] = gain * N; }
#elif TEST == 2
namespace tally { __device__ unsigned total = 100; }
const __device__ unsigned steps[4] = {0, 1, 2, 3};
template <int N> __global__ void count(unsigned* y) { y[0] = tally::total = tally::total * 2 + steps[N + threadIdx.x]; }
#elif TEST == 3
__device__ REAL table[COUNT] = {COUNT};
__global__ void first(float* y) { y[0] = table[0]; }
#else
#define FIELD(name) name##_value
struct Inner { short low, high; };
struct Node { Node* next; int value; };
struct Outer {
    char tag;
    double gain[2];
    Inner range;
    const float* data;
    union { int count; float ratio; };
    __device__ int method() const { return count; }
    static constexpr int limit = 3;
    typedef int kind;
};
struct Pasted { int FIELD(first); };
__constant__ Outer outer[2];
__device__ Pasted pasted;
__device__ Node* list;
__device__ float4 vectors[2][3];
__device__ __half half_one;
__device__ unsigned long long wide;
__global__ void typed(float* y) { y[0] = outer[1].gain[1] + vectors[1][2].w + pasted.first_value + (float)half_one + wide + !!list; }
#endif
