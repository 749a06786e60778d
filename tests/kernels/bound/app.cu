#include <cuda_fp16.h>
#include <torch/extension.h>

/** A point, as in `p[i]`.
 *
 *      <not code> */
struct __align__(16) Particle {
    float3 position;  // in metres
    float invMass;
    bool isAlive;
    union { int id; short halves[2]; };
};
template <class T> struct Range { T least, most; };
struct Bits { float x; char low; int high : 3; };
struct Node { Node* next; };
enum class Mode { Keep, Negate };
struct Twice { __device__ float operator()(float x) { return 2 * x; } };

namespace demo {
// Clamps each element.
template <typename scalar_t, int STEP = 1, typename Index = size_t>
static __global__ void clampKernel(scalar_t* x,  // in and out
                                   Range<scalar_t> in, size_t N) {
    const Index i = threadIdx.x * STEP;
    if (i < N) x[i] = min(max(x[i], in.least), in.most);
}
}  // namespace demo

__global__ void drift(Particle* all, const bool* moves, at::Half by) {
    if (moves[threadIdx.x] && all[threadIdx.x].isAlive) all[threadIdx.x].position.y += by * all[threadIdx.x].invMass * SCALE;
}
template <Mode mode> __global__ void sign(float* x, int) { x[0] *= mode == Mode::Negate ? -1 : 1; }
template <class Op> __global__ void apply(float* x) { x[0] = Op()(x[0]); }
template <class T> __global__ void shift(T* x) { x[0] <<= 1; }

__global__ void overloaded(int*) {}
__global__ void overloaded(float*) {}
__global__ void with_bits(Bits) {}
__global__ void with_list(Node*) {}
__global__ void broken(float* x) { x[0] = no_such_name; }

#define MAKE(T) extern "C" __global__ void clear_##T(T* x) { x[0] = 0; }
MAKE(double)

void launch(torch::Tensor x) {
    apply<Twice><<<1, 1>>>(x.data_ptr<float>());
    demo::clampKernel<double, 2><<<1, 1>>>(nullptr, {}, 0);
    demo::clampKernel<int, 1><<<1, 1>>>(nullptr, {}, 0);
}
