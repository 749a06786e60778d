#define RS_BLOCK_x 256
#define RS_BLOCK_y 1
#define RS_BLOCK_z 1
#include <hipkern/rust/floats.h>
#include <hipkern/rust/integer_methods.h>
#include <hipkern/rust/integers.h>
#include <hipkern/rust/memory.h>
#include <hipkern/rust/slices.h>
#include <hipkern/rust/threads.h>

namespace rs::user {

RS_FN rs::array<f32, 4> read(rs::slice<const f32> matrix, rs::array<usize, 2> argument, usize row, usize column, hipkern::fault_sink sink) {
    auto rows = rs::bind<usize>(rs::view(rs::place(argument)).data[0]);
    auto columns = rs::bind<usize>(rs::view(rs::place(argument)).data[1]);
    if (true) {
        return rs::load<rs::array<f32, 4>>(matrix, (row * columns) + column, {sink, 2});
    }
    rs::array<f32, 4> four = rs::repeat<rs::array<f32, 4>>(0.0f);
    RS_UNROLL
    for (auto i = usize(0), i_end = usize(4); i < i_end; i++) {
        if ((row < rows) && ((column + i) < columns)) {
            rs::at(four, i, {sink, 3}) = rs::at(matrix, ((row * columns) + column) + i, {sink, 4});
        }
    }
    return four;
}

RS_FN rs::unit tile(rs::array<usize, 3> argument, rs::array<usize, 2> argument_2, rs::slice<const f32> a, rs::slice<const f32> b, rs::slice<f32> c, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* left, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* right, hipkern::fault_sink sink) {
    auto m = rs::bind<usize>(rs::view(rs::place(argument)).data[0]);
    auto n = rs::bind<usize>(rs::view(rs::place(argument)).data[1]);
    auto k = rs::bind<usize>(rs::view(rs::place(argument)).data[2]);
    auto top = rs::bind<usize>(rs::view(rs::place(argument_2)).data[0]);
    auto side = rs::bind<usize>(rs::view(rs::place(argument_2)).data[1]);
    usize thread = rs::thread_rank();
    auto t0 = rs::tuple<usize, usize, usize, usize>{thread / usize(2), (thread % usize(2)) * usize(4), thread / usize(32), (thread % usize(32)) * usize(4)};
    auto a_row = rs::bind<usize>(rs::place(t0)._0);
    auto a_column = rs::bind<usize>(rs::place(t0)._1);
    auto b_row = rs::bind<usize>(rs::place(t0)._2);
    auto b_column = rs::bind<usize>(rs::place(t0)._3);
    auto t1 = rs::tuple<usize, usize>{(((thread / usize(64)) * usize(4)) + ((thread / usize(8)) % usize(4))) * usize(4), ((((thread / usize(32)) % usize(2)) * usize(8)) + (thread % usize(8))) * usize(4)};
    auto y = rs::bind<usize>(rs::place(t1)._0);
    auto x = rs::bind<usize>(rs::place(t1)._1);
    rs::array<rs::array<f32, 8>, 8> sums = rs::repeat<rs::array<rs::array<f32, 8>, 8>>(rs::repeat<rs::array<f32, 8>>(0.0f));
    auto t2 = rs::tuple<rs::array<f32, 4>, rs::array<f32, 4>>{rs::repeat<rs::array<f32, 4>>(0.0f), rs::repeat<rs::array<f32, 4>>(0.0f)};
    auto from_a = rs::bind<rs::array<f32, 4>>(rs::place(t2)._0);
    auto from_b = rs::bind<rs::array<f32, 4>>(rs::place(t2)._1);
    if (k > usize(0)) {
        from_a = user::read(a, rs::array<usize, 2>{{m, k}}, top + a_row, a_column, sink);
        from_b = user::read(b, rs::array<usize, 2>{{k, n}}, b_row, side + b_column, sink);
    }
    for (auto slab = usize(0), slab_end = rs::div_ceil(k, usize(8), {sink, 5}); slab < slab_end; slab++) {
        auto t3 = &rs::at(*left, slab % usize(2), {sink, 6});
        auto t4 = rs::tuple<rs::array<rs::array<f32, 132>, 8>*, rs::array<rs::array<f32, 132>, 8>*>{t3, &rs::at(*right, slab % usize(2), {sink, 7})};
        auto left_2 = rs::bind<rs::array<rs::array<f32, 132>, 8>*>(rs::place(t4)._0);
        auto right_2 = rs::bind<rs::array<rs::array<f32, 132>, 8>*>(rs::place(t4)._1);
        RS_UNROLL
        for (auto i = usize(0), i_end = usize(4); i < i_end; i++) {
            rs::at(rs::at(*left_2, a_column + i, {sink, 8}), a_row, {sink, 9}) = rs::at(from_a, i, {sink, 10});
        }
        auto t5 = &rs::at(*right_2, b_row, {sink, 11});
        rs::store<rs::array<f32, 4>>(t5, b_column, from_b, {sink, 12});
        usize next = (slab + usize(1)) * usize(8);
        if (next < k) {
            from_a = user::read(a, rs::array<usize, 2>{{m, k}}, top + a_row, next + a_column, sink);
            from_b = user::read(b, rs::array<usize, 2>{{k, n}}, next + b_row, side + b_column, sink);
        }
        rs::barrier();
        RS_UNROLL
        for (auto step = usize(0), step_end = usize(8); step < step_end; step++) {
            auto t6 = rs::tuple<const rs::array<f32, 132>*, const rs::array<f32, 132>*>{rs::ref(rs::at(*left_2, step, {sink, 13})), rs::ref(rs::at(*right_2, step, {sink, 14}))};
            auto left_3 = rs::bind<const rs::array<f32, 132>*>(rs::place(t6)._0);
            auto right_3 = rs::bind<const rs::array<f32, 132>*>(rs::place(t6)._1);
            auto t7 = rs::load<rs::array<f32, 4>>(left_3, y, {sink, 15});
            rs::array<rs::array<f32, 4>, 2> column = rs::array<rs::array<f32, 4>, 2>{{t7, rs::load<rs::array<f32, 4>>(left_3, y + (usize(128) / usize(2)), {sink, 16})}};
            auto t8 = rs::load<rs::array<f32, 4>>(right_3, x, {sink, 17});
            rs::array<rs::array<f32, 4>, 2> row = rs::array<rs::array<f32, 4>, 2>{{t8, rs::load<rs::array<f32, 4>>(right_3, x + (usize(128) / usize(2)), {sink, 18})}};
            RS_UNROLL
            for (auto i_2 = usize(0), i_2_end = usize(8); i_2 < i_2_end; i_2++) {
                RS_UNROLL
                for (auto j = usize(0), j_end = usize(8); j < j_end; j++) {
                    auto t9 = rs::mul_add(rs::at(rs::at(column, i_2 / usize(4), {sink, 19}), i_2 % usize(4), {sink, 20}), rs::at(rs::at(row, j / usize(4), {sink, 21}), j % usize(4), {sink, 22}), rs::at(rs::at(sums, i_2, {sink, 23}), j, {sink, 24}));
                    rs::at(rs::at(sums, i_2, {sink, 25}), j, {sink, 26}) = t9;
                }
            }
        }
    }
    RS_UNROLL
    for (auto i_3 = usize(0), i_3_end = usize(8); i_3 < i_3_end; i_3++) {
        RS_UNROLL
        for (auto half = usize(0), half_end = usize(2); half < half_end; half++) {
            auto t10 = rs::tuple<usize, usize, usize>{((top + y) + (((i_3 / usize(4)) * usize(128)) / usize(2))) + (i_3 % usize(4)), (side + x) + ((half * usize(128)) / usize(2)), half * usize(4)};
            auto row_2 = rs::bind<usize>(rs::place(t10)._0);
            auto column_2 = rs::bind<usize>(rs::place(t10)._1);
            auto j_2 = rs::bind<usize>(rs::place(t10)._2);
            if (true) {
                rs::store<rs::array<f32, 4>>(c, (row_2 * n) + column_2, rs::array<f32, 4>{{rs::at(rs::at(sums, i_3, {sink, 27}), j_2, {sink, 28}), rs::at(rs::at(sums, i_3, {sink, 29}), j_2 + usize(1), {sink, 30}), rs::at(rs::at(sums, i_3, {sink, 31}), j_2 + usize(2), {sink, 32}), rs::at(rs::at(sums, i_3, {sink, 33}), j_2 + usize(3), {sink, 34})}}, {sink, 35});
                continue;
            }
            RS_UNROLL
            for (auto offset = usize(0), offset_end = usize(4); offset < offset_end; offset++) {
                if ((row_2 < m) && ((column_2 + offset) < n)) {
                    rs::at(c, ((row_2 * n) + column_2) + offset, {sink, 36}) = rs::at(rs::at(sums, i_3, {sink, 37}), j_2 + offset, {sink, 38});
                }
            }
        }
    }
    return {};
}

RS_FN rs::array<f32, 4> read_2(rs::slice<const f32> matrix, rs::array<usize, 2> argument, usize row, usize column, hipkern::fault_sink sink) {
    auto rows = rs::bind<usize>(rs::view(rs::place(argument)).data[0]);
    auto columns = rs::bind<usize>(rs::view(rs::place(argument)).data[1]);
    if (false) {
        return rs::load<rs::array<f32, 4>>(matrix, (row * columns) + column, {sink, 39});
    }
    rs::array<f32, 4> four = rs::repeat<rs::array<f32, 4>>(0.0f);
    RS_UNROLL
    for (auto i = usize(0), i_end = usize(4); i < i_end; i++) {
        if ((row < rows) && ((column + i) < columns)) {
            rs::at(four, i, {sink, 40}) = rs::at(matrix, ((row * columns) + column) + i, {sink, 41});
        }
    }
    return four;
}

RS_FN rs::unit tile_2(rs::array<usize, 3> argument, rs::array<usize, 2> argument_2, rs::slice<const f32> a, rs::slice<const f32> b, rs::slice<f32> c, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* left, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* right, hipkern::fault_sink sink) {
    auto m = rs::bind<usize>(rs::view(rs::place(argument)).data[0]);
    auto n = rs::bind<usize>(rs::view(rs::place(argument)).data[1]);
    auto k = rs::bind<usize>(rs::view(rs::place(argument)).data[2]);
    auto top = rs::bind<usize>(rs::view(rs::place(argument_2)).data[0]);
    auto side = rs::bind<usize>(rs::view(rs::place(argument_2)).data[1]);
    usize thread = rs::thread_rank();
    auto t0 = rs::tuple<usize, usize, usize, usize>{thread / usize(2), (thread % usize(2)) * usize(4), thread / usize(32), (thread % usize(32)) * usize(4)};
    auto a_row = rs::bind<usize>(rs::place(t0)._0);
    auto a_column = rs::bind<usize>(rs::place(t0)._1);
    auto b_row = rs::bind<usize>(rs::place(t0)._2);
    auto b_column = rs::bind<usize>(rs::place(t0)._3);
    auto t1 = rs::tuple<usize, usize>{(((thread / usize(64)) * usize(4)) + ((thread / usize(8)) % usize(4))) * usize(4), ((((thread / usize(32)) % usize(2)) * usize(8)) + (thread % usize(8))) * usize(4)};
    auto y = rs::bind<usize>(rs::place(t1)._0);
    auto x = rs::bind<usize>(rs::place(t1)._1);
    rs::array<rs::array<f32, 8>, 8> sums = rs::repeat<rs::array<rs::array<f32, 8>, 8>>(rs::repeat<rs::array<f32, 8>>(0.0f));
    auto t2 = rs::tuple<rs::array<f32, 4>, rs::array<f32, 4>>{rs::repeat<rs::array<f32, 4>>(0.0f), rs::repeat<rs::array<f32, 4>>(0.0f)};
    auto from_a = rs::bind<rs::array<f32, 4>>(rs::place(t2)._0);
    auto from_b = rs::bind<rs::array<f32, 4>>(rs::place(t2)._1);
    if (k > usize(0)) {
        from_a = user::read_2(a, rs::array<usize, 2>{{m, k}}, top + a_row, a_column, sink);
        from_b = user::read_2(b, rs::array<usize, 2>{{k, n}}, b_row, side + b_column, sink);
    }
    for (auto slab = usize(0), slab_end = rs::div_ceil(k, usize(8), {sink, 42}); slab < slab_end; slab++) {
        auto t3 = &rs::at(*left, slab % usize(2), {sink, 43});
        auto t4 = rs::tuple<rs::array<rs::array<f32, 132>, 8>*, rs::array<rs::array<f32, 132>, 8>*>{t3, &rs::at(*right, slab % usize(2), {sink, 44})};
        auto left_2 = rs::bind<rs::array<rs::array<f32, 132>, 8>*>(rs::place(t4)._0);
        auto right_2 = rs::bind<rs::array<rs::array<f32, 132>, 8>*>(rs::place(t4)._1);
        RS_UNROLL
        for (auto i = usize(0), i_end = usize(4); i < i_end; i++) {
            rs::at(rs::at(*left_2, a_column + i, {sink, 45}), a_row, {sink, 46}) = rs::at(from_a, i, {sink, 47});
        }
        auto t5 = &rs::at(*right_2, b_row, {sink, 48});
        rs::store<rs::array<f32, 4>>(t5, b_column, from_b, {sink, 49});
        usize next = (slab + usize(1)) * usize(8);
        if (next < k) {
            from_a = user::read_2(a, rs::array<usize, 2>{{m, k}}, top + a_row, next + a_column, sink);
            from_b = user::read_2(b, rs::array<usize, 2>{{k, n}}, next + b_row, side + b_column, sink);
        }
        rs::barrier();
        RS_UNROLL
        for (auto step = usize(0), step_end = usize(8); step < step_end; step++) {
            auto t6 = rs::tuple<const rs::array<f32, 132>*, const rs::array<f32, 132>*>{rs::ref(rs::at(*left_2, step, {sink, 50})), rs::ref(rs::at(*right_2, step, {sink, 51}))};
            auto left_3 = rs::bind<const rs::array<f32, 132>*>(rs::place(t6)._0);
            auto right_3 = rs::bind<const rs::array<f32, 132>*>(rs::place(t6)._1);
            auto t7 = rs::load<rs::array<f32, 4>>(left_3, y, {sink, 52});
            rs::array<rs::array<f32, 4>, 2> column = rs::array<rs::array<f32, 4>, 2>{{t7, rs::load<rs::array<f32, 4>>(left_3, y + (usize(128) / usize(2)), {sink, 53})}};
            auto t8 = rs::load<rs::array<f32, 4>>(right_3, x, {sink, 54});
            rs::array<rs::array<f32, 4>, 2> row = rs::array<rs::array<f32, 4>, 2>{{t8, rs::load<rs::array<f32, 4>>(right_3, x + (usize(128) / usize(2)), {sink, 55})}};
            RS_UNROLL
            for (auto i_2 = usize(0), i_2_end = usize(8); i_2 < i_2_end; i_2++) {
                RS_UNROLL
                for (auto j = usize(0), j_end = usize(8); j < j_end; j++) {
                    auto t9 = rs::mul_add(rs::at(rs::at(column, i_2 / usize(4), {sink, 56}), i_2 % usize(4), {sink, 57}), rs::at(rs::at(row, j / usize(4), {sink, 58}), j % usize(4), {sink, 59}), rs::at(rs::at(sums, i_2, {sink, 60}), j, {sink, 61}));
                    rs::at(rs::at(sums, i_2, {sink, 62}), j, {sink, 63}) = t9;
                }
            }
        }
    }
    RS_UNROLL
    for (auto i_3 = usize(0), i_3_end = usize(8); i_3 < i_3_end; i_3++) {
        RS_UNROLL
        for (auto half = usize(0), half_end = usize(2); half < half_end; half++) {
            auto t10 = rs::tuple<usize, usize, usize>{((top + y) + (((i_3 / usize(4)) * usize(128)) / usize(2))) + (i_3 % usize(4)), (side + x) + ((half * usize(128)) / usize(2)), half * usize(4)};
            auto row_2 = rs::bind<usize>(rs::place(t10)._0);
            auto column_2 = rs::bind<usize>(rs::place(t10)._1);
            auto j_2 = rs::bind<usize>(rs::place(t10)._2);
            if (false) {
                rs::store<rs::array<f32, 4>>(c, (row_2 * n) + column_2, rs::array<f32, 4>{{rs::at(rs::at(sums, i_3, {sink, 64}), j_2, {sink, 65}), rs::at(rs::at(sums, i_3, {sink, 66}), j_2 + usize(1), {sink, 67}), rs::at(rs::at(sums, i_3, {sink, 68}), j_2 + usize(2), {sink, 69}), rs::at(rs::at(sums, i_3, {sink, 70}), j_2 + usize(3), {sink, 71})}}, {sink, 72});
                continue;
            }
            RS_UNROLL
            for (auto offset = usize(0), offset_end = usize(4); offset < offset_end; offset++) {
                if ((row_2 < m) && ((column_2 + offset) < n)) {
                    rs::at(c, ((row_2 * n) + column_2) + offset, {sink, 73}) = rs::at(rs::at(sums, i_3, {sink, 74}), j_2 + offset, {sink, 75});
                }
            }
        }
    }
    return {};
}

RS_KERNEL void RS_BOUNDS(256) gemm_kernel(usize m, usize n, usize k, const f32* __restrict__ hipkern_data_a, usize hipkern_len_a, const f32* __restrict__ hipkern_data_b, usize hipkern_len_b, f32* hipkern_data_c, usize hipkern_len_c, hipkern::fault_sink sink) {
    rs::slice<const f32> a = {hipkern_data_a, hipkern_len_a};
    rs::slice<const f32> b = {hipkern_data_b, hipkern_len_b};
    rs::slice<f32> c = {hipkern_data_c, hipkern_len_c};
    auto t0 = rs::shared<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>, 0>();
    auto t1 = rs::tuple<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*>{t0, rs::shared<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>, 1>()};
    auto left = rs::bind<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*>(rs::place(t1)._0);
    auto right = rs::bind<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*>(rs::place(t1)._1);
    auto t2 = rs::block_idx().y * usize(128);
    auto t3 = rs::tuple<usize, usize>{t2, rs::block_idx().x * usize(128)};
    auto top = rs::bind<usize>(rs::place(t3)._0);
    auto side = rs::bind<usize>(rs::place(t3)._1);
    bool is_aligned = (rs::is_aligned<rs::array<f32, 4>>(a) && rs::is_aligned<rs::array<f32, 4>>(b)) && rs::is_aligned<rs::array<f32, 4>>(c);
    if ((((is_aligned && ((top + usize(128)) <= m)) && ((side + usize(128)) <= n)) && rs::is_multiple_of(n, usize(4))) && rs::is_multiple_of(k, usize(8))) {
        user::tile(rs::array<usize, 3>{{m, n, k}}, rs::array<usize, 2>{{top, side}}, a, b, c, rs::coerce<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*>(left), rs::coerce<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*>(right), sink);
    } else {
        user::tile_2(rs::array<usize, 3>{{m, n, k}}, rs::array<usize, 2>{{top, side}}, a, b, c, rs::coerce<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*>(left), rs::coerce<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*>(right), sink);
    }
}

}

