// A whole program. Comments mark its host code, so that a test can cut it by hand.
#include <cuda_runtime.h>
/*<*/#include <iostream>/*>*/
/*<*/#include <vector>/*>*/
/*<*/#include <torch/extension.h>/*>*/
/*<*/#include "not_installed.h"/*>*/

#include "util.h"

/*<*/static int n = std::rand();/*>*/

namespace demo {

template <class T, int Factor = 3> static __global__ void shift(T* x, int n) {
    const Span<T> all{x, n};
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < all.size()) all[i] = all[i] * Factor + offset(T()) + Extra<T>::value + PASTE(bias, 500)();
}

/*<*/template <class T> void shift(std::vector<T>& x) {
    T* copy;
    CHECK(cudaMalloc(&copy, x.size() * sizeof(T)));
#pragma omp parallel for
    for (int round = 0; round < 2; round++) shift<T><<<1, 32>>>(copy, x.size());
}/*>*/

}  // namespace demo

/*<*/void forward(torch::Tensor x) {
    AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "shift", [&] { demo::shift<scalar_t><<<1, 32>>>(x.data_ptr<scalar_t>(), n); });
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &forward); }

int main() {
    std::vector<unsigned> x(32);
    demo::shift(x);
    std::cout << Span<unsigned>{x.data(), 32} << std::endl;
}/*>*/
