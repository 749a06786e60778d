#include <hipkern/rust/ahead.h>
#include <hipkern/rust/integers.h>
#include <hipkern/rust/iterators.h>
#include <hipkern/rust/slices.h>
#include <hipkern/rust/threads.h>

namespace rs::user {

RS_KERNEL void strider_kernel(const u32* __restrict__ hipkern_data_x, usize hipkern_len_x, u32* hipkern_data_out, usize hipkern_len_out, usize end, usize slope, hipkern::fault_sink sink) {
    rs::slice<const u32> x = {hipkern_data_x, hipkern_len_x};
    rs::slice<u32> out = {hipkern_data_out, hipkern_len_out};
    const auto i_all = rs::into_iter(rs::grid_stride<rs::strided>(end));
    const auto inside = rs::check_ahead(x, rs::times(rs::counter(), rs::fixed(slope)), i_all, {sink, 0});
    const auto inside_2 = rs::check_ahead(out, rs::counter(), i_all, {sink, 1});
    for (auto it = i_all; rs::more(it); rs::advance(it)) {
        auto i = rs::item(it);
        rs::at(out, i, {sink, 2}, inside_2) = rs::at(x, i * slope, {sink, 3}, inside);
    }
}

}

