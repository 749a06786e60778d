#include <hipkern/rust/ahead.h>
#include <hipkern/rust/integers.h>
#include <hipkern/rust/iterators.h>
#include <hipkern/rust/slices.h>
#include <hipkern/rust/threads.h>

namespace rs::user {

RS_KERNEL void strider_kernel(const u32* __restrict__ hipkern_data_x, usize hipkern_len_x, u32* hipkern_data_out, usize hipkern_len_out, usize end, usize slope, hipkern::fault_sink sink) {
    rs::slice<const u32> x = {hipkern_data_x, hipkern_len_x};
    rs::slice<u32> out = {hipkern_data_out, hipkern_len_out};
    rs::open(sink);
    rs::strided all = rs::grid_stride<rs::strided>(end);
    (void)rs::check_ahead(x, usize(0) * slope, usize(1) * slope, all, {sink, 0});
    (void)rs::check_ahead(out, usize(0), usize(1), all, {sink, 1});
    for (auto it = rs::into_iter(all); rs::more(it); rs::advance(it)) {
        usize i = rs::item(it);
        out.data[i] = x.data[i * slope];
    }
}

RS_KERNEL void strider_kernel_proved(const u32* __restrict__ hipkern_data_x, usize hipkern_len_x, u32* hipkern_data_out, usize hipkern_len_out, usize end, usize slope, hipkern::fault_sink sink) {
    rs::slice<const u32> x = {hipkern_data_x, hipkern_len_x};
    rs::slice<u32> out = {hipkern_data_out, hipkern_len_out};
    rs::open(sink);
    for (auto it = rs::into_iter(rs::grid_stride<rs::strided>(end)); rs::more(it); rs::advance(it)) {
        usize i = rs::item(it);
        out.data[i] = x.data[i * slope];
    }
}

}

