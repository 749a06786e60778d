#include <hipkern/rust/integers.h>
#include <hipkern/rust/memory.h>
#include <hipkern/rust/slices.h>
#include <hipkern/rust/threads.h>
#include <hipkern/rust/types.h>

namespace rs::user {

RS_FN u32 element(rs::slice<const u32> x, usize i, hipkern::fault_sink sink) {
    return rs::at(x, i, {sink, 0});
}

RS_KERNEL void fail_kernel(u32 which, usize n, u32* hipkern_data_x, usize hipkern_len_x, hipkern::fault_sink sink) {
    rs::slice<u32> x = {hipkern_data_x, hipkern_len_x};
    rs::open(sink);
    rs::clear_shared<rs::array<u32, 4>, 0>();
    rs::clear_dynamic_shared({sink, 1});
    rs::barrier();
    rs::tuple<rs::array<u32, 3>, i32> temp = rs::tuple<rs::array<u32, 3>, i32>{rs::array<u32, 3>{{1u, 2u, 3u}}, rs::wrapping_sub((i32)n, 9)};
    rs::array<u32, 3> local = temp._0;
    i32 minus_one = temp._1;
    u32 temp_2;
    {
        if (which == 0u) {
            temp_2 = rs::at(x, n, {sink, 2});
            goto end;
        }
        if (which == 1u) {
            temp_2 = rs::at(local, n, {sink, 3});
            goto end;
        }
        if (which == 2u) {
            rs::array<u32, 4>* temp_3 = rs::shared<rs::array<u32, 4>, 0>();
            temp_2 = rs::at(*temp_3, n, {sink, 4});
            goto end;
        }
        if (which == 3u) {
            rs::slice<u32> temp_4 = rs::dynamic_shared<u32, 1>({sink, 5});
            temp_2 = rs::at(temp_4, n, {sink, 6});
            goto end;
        }
        if (which == 4u) {
            temp_2 = (u32)rs::len(rs::read_only(rs::part(x, rs::range<usize>{usize(1), n + usize(1)}, {sink, 7})));
            goto end;
        }
        if (which == 5u) {
            temp_2 = (u32)rs::len(rs::read_only(rs::part(x, rs::range<usize>{n, usize(2)}, {sink, 8})));
            goto end;
        }
        if (which == 6u) {
            temp_2 = rs::div(7u, ((u32)n) - 8u, {sink, 9});
            goto end;
        }
        if (which == 7u) {
            temp_2 = (u32)rs::rem(i32(-2147483648), minus_one, {sink, 10});
            goto end;
        }
        if (which == 8u) {
            rs::option<const u32*> temp_5 = rs::get(rs::read_only(x), n);
            (void)rs::expect(temp_5.some, {sink, 11});
            const u32* temp_6 = temp_5.value;
            temp_2 = *temp_6;
            goto end;
        }
        if (which == 9u) {
            rs::array<u32, 4> temp_7 = rs::load<rs::array<u32, 4>>(x, n - usize(6), {sink, 12});
            temp_2 = temp_7.items[usize(0)];
            goto end;
        }
        if (which == 10u) {
            temp_2 = rs::load<rs::array<u32, 4>>(rs::read_only(rs::part(x, rs::range_to<usize>{usize(7)}, {sink, 13})), usize(4), {sink, 14}).items[usize(0)];
            goto end;
        }
        if (which == 11u) {
            temp_2 = rs::clamp(5u, (u32)n, 1u, {sink, 15});
            goto end;
        }
        if (which == 12u) {
            (void)rs::panic({sink, 16});
        }
        if (which == 13u) {
            (void)rs::require_of<12>(n != usize(8), n, usize(8), {sink, 17});
            temp_2 = 0u;
            goto end;
        }
        if (which == 14u) {
            rs::array<u32, 2> temp_8 = rs::load<rs::array<u32, 2>>(x, usize(0xfffffffffffffffeull), {sink, 18});
            temp_2 = temp_8.items[usize(0)];
            goto end;
        }
        if (which == 15u) {
            u32 temp_9 = user::element(rs::read_only(x), rs::wrapping_shl(n, 40), sink);
            temp_2 = temp_9;
            goto end;
        }
        temp_2 = 77u;
        goto end;
    }
    end:;
    rs::at(x, usize(0), {sink, 19}) = temp_2;
}

RS_KERNEL void fail_kernel_proved(u32 which, usize n, u32* hipkern_data_x, usize hipkern_len_x, hipkern::fault_sink sink) {
    rs::slice<u32> x = {hipkern_data_x, hipkern_len_x};
    rs::open(sink);
    rs::clear_shared<rs::array<u32, 4>, 0>();
    rs::clear_dynamic_shared({sink, 20});
    rs::barrier();
    rs::tuple<rs::array<u32, 3>, i32> temp = rs::tuple<rs::array<u32, 3>, i32>{rs::array<u32, 3>{{1u, 2u, 3u}}, rs::wrapping_sub((i32)n, 9)};
    rs::array<u32, 3> local = temp._0;
    i32 minus_one = temp._1;
    u32 temp_2;
    {
        if (which == 0u) {
            temp_2 = x.data[n];
            goto end;
        }
        if (which == 1u) {
            temp_2 = local.items[n];
            goto end;
        }
        if (which == 2u) {
            rs::array<u32, 4>* temp_3 = rs::shared<rs::array<u32, 4>, 0>();
            temp_2 = (*temp_3).items[n];
            goto end;
        }
        if (which == 3u) {
            rs::slice<u32> temp_4 = rs::dynamic_shared<u32, 1>({sink, 21});
            temp_2 = rs::at(temp_4, n, {sink, 22});
            goto end;
        }
        if (which == 4u) {
            temp_2 = (u32)rs::len(rs::read_only(rs::part(x, rs::range<usize>{usize(1), n + usize(1)})));
            goto end;
        }
        if (which == 5u) {
            temp_2 = (u32)rs::len(rs::read_only(rs::part(x, rs::range<usize>{n, usize(2)})));
            goto end;
        }
        if (which == 6u) {
            temp_2 = 7u / (((u32)n) - 8u);
            goto end;
        }
        if (which == 7u) {
            temp_2 = (u32)(i32(-2147483648) % minus_one);
            goto end;
        }
        if (which == 8u) {
            rs::option<const u32*> temp_5 = rs::get(rs::read_only(x), n);
            (void)rs::expect(temp_5.some, {sink, 23});
            const u32* temp_6 = temp_5.value;
            temp_2 = *temp_6;
            goto end;
        }
        if (which == 9u) {
            rs::array<u32, 4> temp_7 = rs::load<rs::array<u32, 4>>(x, n - usize(6), {sink, 24});
            temp_2 = temp_7.items[usize(0)];
            goto end;
        }
        if (which == 10u) {
            temp_2 = rs::load<rs::array<u32, 4>>(rs::read_only(rs::part(x, rs::range_to<usize>{usize(7)})), usize(4), {sink, 25}).items[usize(0)];
            goto end;
        }
        if (which == 11u) {
            temp_2 = rs::clamp(5u, (u32)n, 1u, {sink, 26});
            goto end;
        }
        if (which == 12u) {
            (void)rs::panic({sink, 27});
        }
        if (which == 13u) {
            (void)rs::require_of<12>(n != usize(8), n, usize(8), {sink, 28});
            temp_2 = 0u;
            goto end;
        }
        if (which == 14u) {
            rs::array<u32, 2> temp_8 = rs::load<rs::array<u32, 2>>(x, usize(0xfffffffffffffffeull), {sink, 29});
            temp_2 = temp_8.items[usize(0)];
            goto end;
        }
        if (which == 15u) {
            u32 temp_9 = user::element(rs::read_only(x), rs::wrapping_shl(n, 40), sink);
            temp_2 = temp_9;
            goto end;
        }
        temp_2 = 77u;
        goto end;
    }
    end:;
    x.data[usize(0)] = temp_2;
}

}

