#include <hipkern/rust/ahead.h>
#include <hipkern/rust/integers.h>
#include <hipkern/rust/iterators.h>
#include <hipkern/rust/slices.h>
#include <hipkern/rust/threads.h>

namespace rs::user {

RS_KERNEL void axpy_kernel(f32 a, const f32* __restrict__ hipkern_data_x, usize hipkern_len_x, f32* hipkern_data_y, usize hipkern_len_y, hipkern::fault_sink sink) {
    rs::slice<const f32> x = {hipkern_data_x, hipkern_len_x};
    rs::slice<f32> y = {hipkern_data_y, hipkern_len_y};
    const auto i_all = rs::into_iter(rs::grid_stride<rs::strided>(rs::len(y)));
    const auto inside = rs::check_ahead(x, rs::counter(), i_all, {sink, 0});
    const auto inside_2 = rs::check_ahead(y, rs::counter(), i_all, {sink, 1});
    for (auto it = i_all; rs::more(it); rs::advance(it)) {
        auto i = rs::item(it);
        rs::at(y, i, {sink, 2}, inside_2) += a * rs::at(x, i, {sink, 3}, inside);
    }
}

}

