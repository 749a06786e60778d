#include <hipkern/rust/integers.h>
#include <hipkern/rust/memory.h>
#include <hipkern/rust/slices.h>
#include <hipkern/rust/types.h>

namespace rs::user {

RS_FN u32 element(rs::slice<const u32> x, usize i, hipkern::fault_sink sink) {
    return rs::at(x, i, {sink, 21});
}

RS_KERNEL void fail_kernel(u32 which, usize n, u32* hipkern_data_x, usize hipkern_len_x, hipkern::fault_sink sink) {
    rs::slice<u32> x = {hipkern_data_x, hipkern_len_x};
    auto t0 = rs::tuple<rs::array<u32, 3>, i32>{rs::array<u32, 3>{{1u, 2u, 3u}}, rs::wrapping_sub(i32(n), 9)};
    auto local = rs::bind<rs::array<u32, 3>>(rs::place(t0)._0);
    auto minus_one = rs::bind<i32>(rs::place(t0)._1);
    u32 t1;
    if (rs::place(which) == rs::like(rs::place(which), 0ull)) {
        t1 = rs::at(x, n, {sink, 0});
    } else if (rs::place(which) == rs::like(rs::place(which), 1ull)) {
        t1 = rs::at(local, n, {sink, 1});
    } else if (rs::place(which) == rs::like(rs::place(which), 2ull)) {
        auto t2 = rs::shared<rs::array<u32, 4>, 2>();
        t1 = rs::at(*t2, n, {sink, 3});
    } else if (rs::place(which) == rs::like(rs::place(which), 3ull)) {
        auto t3 = rs::dynamic_shared<u32>({sink, 4});
        t1 = rs::at(t3, n, {sink, 5});
    } else if (rs::place(which) == rs::like(rs::place(which), 4ull)) {
        t1 = u32(rs::len(rs::part(x, rs::range<usize>{usize(1), n + usize(1)}, {sink, 6})));
    } else if (rs::place(which) == rs::like(rs::place(which), 5ull)) {
        t1 = u32(rs::len(rs::part(x, rs::range<usize>{n, usize(2)}, {sink, 7})));
    } else if (rs::place(which) == rs::like(rs::place(which), 6ull)) {
        t1 = rs::div(7u, (u32(n)) - 8u, {sink, 8});
    } else if (rs::place(which) == rs::like(rs::place(which), 7ull)) {
        t1 = u32(rs::rem(i32(-2147483648), minus_one, {sink, 9}));
    } else if (rs::place(which) == rs::like(rs::place(which), 8ull)) {
        auto t4 = rs::get(x, n);
        t1 = *rs::unwrap(t4, {sink, 10});
    } else if (rs::place(which) == rs::like(rs::place(which), 9ull)) {
        auto t5 = rs::load<rs::array<u32, 4>>(x, n - usize(6), {sink, 11});
        t1 = rs::at(t5, usize(0), {sink, 12});
    } else if (rs::place(which) == rs::like(rs::place(which), 10ull)) {
        auto t6 = rs::load<rs::array<u32, 4>>(rs::read_only(rs::part(x, rs::range_to<usize>{usize(7)}, {sink, 13})), usize(4), {sink, 14});
        t1 = rs::at(t6, usize(0), {sink, 15});
    } else if (rs::place(which) == rs::like(rs::place(which), 11ull)) {
        auto t7 = 5u;
        t1 = rs::clamp(t7, u32(n), 1u, {sink, 16});
    } else if (rs::place(which) == rs::like(rs::place(which), 12ull)) {
        rs::check(false, {sink, 17}, hipkern::fault_panic);
    } else if (rs::place(which) == rs::like(rs::place(which), 13ull)) {
        rs::check(n != usize(8), {sink, 18}, hipkern::fault_assert);
        t1 = 0u;
    } else if (rs::place(which) == rs::like(rs::place(which), 14ull)) {
        auto t8 = rs::load<rs::array<u32, 2>>(x, usize(0xffffffffffffffffull) - usize(1), {sink, 19});
        t1 = rs::at(t8, usize(0), {sink, 20});
    } else if (rs::place(which) == rs::like(rs::place(which), 15ull)) {
        t1 = user::element(x, rs::wrapping_shl(n, 40), sink);
    } else {
        t1 = 77u;
    }
    rs::at(x, usize(0), {sink, 22}) = t1;
}

}

