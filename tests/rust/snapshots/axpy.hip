#include <hipkern/rust/ahead.h>
#include <hipkern/rust/integers.h>
#include <hipkern/rust/iterators.h>
#include <hipkern/rust/slices.h>
#include <hipkern/rust/threads.h>

namespace rs::user {

RS_KERNEL void axpy_kernel(f32 a, const f32* __restrict__ hipkern_data_x, usize hipkern_len_x, f32* hipkern_data_y, usize hipkern_len_y, hipkern::fault_sink sink) {
    rs::slice<const f32> x = {hipkern_data_x, hipkern_len_x};
    rs::slice<f32> y = {hipkern_data_y, hipkern_len_y};
    rs::open(sink);
    rs::strided all = rs::grid_stride<rs::strided>(rs::len(rs::read_only(y)));
    (void)rs::check_ahead(x, usize(0), usize(1), all, {sink, 0});
    (void)rs::check_ahead(y, usize(0), usize(1), all, {sink, 1});
    for (auto it = rs::into_iter(all); rs::more(it); rs::advance(it)) {
        usize i = rs::item(it);
        y.data[i] += a * x.data[i];
    }
}

RS_KERNEL void axpy_kernel_proved(f32 a, const f32* __restrict__ hipkern_data_x, usize hipkern_len_x, f32* hipkern_data_y, usize hipkern_len_y, hipkern::fault_sink sink) {
    rs::slice<const f32> x = {hipkern_data_x, hipkern_len_x};
    rs::slice<f32> y = {hipkern_data_y, hipkern_len_y};
    rs::open(sink);
    for (auto it = rs::into_iter(rs::grid_stride<rs::strided>(rs::len(rs::read_only(y)))); rs::more(it); rs::advance(it)) {
        usize i = rs::item(it);
        y.data[i] += a * x.data[i];
    }
}

}

