#include <hipkern/rust/halves.h>
#include <hipkern/rust/integers.h>
#include <hipkern/rust/print.h>
#include <hipkern/rust/slices.h>

namespace rs::user {

RS_KERNEL void show_kernel(i8 n, const f32* __restrict__ hipkern_data_x, usize hipkern_len_x, hipkern::fault_sink sink) {
    rs::slice<const f32> x = {hipkern_data_x, hipkern_len_x};
    rs::open(sink);
    rs::line temp;
    bool temp_2;
    i8 temp_3;
    const f32* temp_4;
    rs::line temp_5;
    f16 half = rs::from<f16>(1.5f);
    temp = rs::unused<rs::line>();
    rs::show(&temp, n, {" ", 0, 0, false, false, false, 0, -1});
    rs::put(&temp, " of ");
    rs::show(&temp, 18446744073709551615ull, {" ", 0, 0, false, false, false, 0, -1});
    rs::put(&temp, ": ");
    rs::flush(&temp);
    temp_2 = n < i8(0);
    temp_3 = rs::wrapping_add(n, i8(5));
    temp_4 = rs::ref(rs::at(x, usize(0), {sink, 0}));
    temp_5 = rs::unused<rs::line>();
    rs::show(&temp_5, temp_3, {" ", 0, 'x', false, false, true, 4, -1});
    rs::put(&temp_5, " ");
    rs::show(&temp_5, temp_2, {" ", 0, 0, false, false, false, 0, -1});
    rs::put(&temp_5, " ");
    rs::show(&temp_5, *temp_4, {" ", 0, 0, false, false, false, 0, 3});
    rs::put(&temp_5, " ");
    rs::show(&temp_5, half, {" ", 0, 0, false, false, false, 0, -1});
    rs::put(&temp_5, " {100%} \303\251\302\253\042\077\n");
    rs::flush(&temp_5);
}

RS_KERNEL void show_kernel_proved(i8 n, const f32* __restrict__ hipkern_data_x, usize hipkern_len_x, hipkern::fault_sink sink) {
    rs::slice<const f32> x = {hipkern_data_x, hipkern_len_x};
    rs::open(sink);
    rs::line temp;
    bool temp_2;
    i8 temp_3;
    const f32* temp_4;
    rs::line temp_5;
    f16 half = rs::from<f16>(1.5f);
    temp = rs::unused<rs::line>();
    rs::show(&temp, n, {" ", 0, 0, false, false, false, 0, -1});
    rs::put(&temp, " of ");
    rs::show(&temp, 18446744073709551615ull, {" ", 0, 0, false, false, false, 0, -1});
    rs::put(&temp, ": ");
    rs::flush(&temp);
    temp_2 = n < i8(0);
    temp_3 = rs::wrapping_add(n, i8(5));
    temp_4 = rs::ref(x.data[usize(0)]);
    temp_5 = rs::unused<rs::line>();
    rs::show(&temp_5, temp_3, {" ", 0, 'x', false, false, true, 4, -1});
    rs::put(&temp_5, " ");
    rs::show(&temp_5, temp_2, {" ", 0, 0, false, false, false, 0, -1});
    rs::put(&temp_5, " ");
    rs::show(&temp_5, *temp_4, {" ", 0, 0, false, false, false, 0, 3});
    rs::put(&temp_5, " ");
    rs::show(&temp_5, half, {" ", 0, 0, false, false, false, 0, -1});
    rs::put(&temp_5, " {100%} \303\251\302\253\042\077\n");
    rs::flush(&temp_5);
}

}

