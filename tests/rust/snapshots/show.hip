#include <hipkern/rust/halves.h>
#include <hipkern/rust/integers.h>
#include <hipkern/rust/print.h>
#include <hipkern/rust/slices.h>

namespace rs::user {

RS_KERNEL void show_kernel(i8 n, const f32* __restrict__ hipkern_data_x, usize hipkern_len_x, hipkern::fault_sink sink) {
    rs::slice<const f32> x = {hipkern_data_x, hipkern_len_x};
    f16 half = rs::from<f16>(1.5f);
    ::printf("%lld of %llu: ", i64(n), u64(18446744073709551615ull));
    bool temp = n < i8(0);
    i8 temp_2 = rs::wrapping_add(n, i8(5));
    f32 temp_3 = *rs::ref(rs::at(x, usize(0), {sink, 0}));
    ::printf("%04llx %-s %.3f %.9g {100%%} \303\251\302\253\042\077\n", u64(rs::bits_of(temp_2)), (temp) ? "true" : "false", f64(temp_3), f64(half));
}

}

