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

HIPKERN_DEVICE constexpr auto constant = rs::array<f32, 4>{{0.0f, 0.0f, 0.0f, 0.0f}};

RS_FN rs::array<f32, 4> read(rs::slice<const f32> matrix, rs::array<usize, 2> temp, usize row, usize column, hipkern::fault_sink sink) {
    usize rows = temp.items[usize(0)];
    usize columns = temp.items[usize(1)];
    return rs::load<rs::array<f32, 4>>(matrix, (row * columns) + column, {sink, 0});
}

RS_FN rs::unit tile(rs::array<usize, 3> temp, rs::array<usize, 2> temp_2, rs::slice<const f32> a, rs::slice<const f32> b, rs::slice<f32> c, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* left, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* right, hipkern::fault_sink sink) {
    usize m = temp.items[usize(0)];
    usize n = temp.items[usize(1)];
    usize k = temp.items[usize(2)];
    usize top = temp_2.items[usize(0)];
    usize side = temp_2.items[usize(1)];
    usize thread = rs::thread_rank();
    rs::tuple<usize, usize, usize, usize> temp_3 = rs::tuple<usize, usize, usize, usize>{thread / usize(2), (thread % usize(2)) * usize(4), thread / usize(32), (thread % usize(32)) * usize(4)};
    usize a_row = temp_3._0;
    usize a_column = temp_3._1;
    usize b_row = temp_3._2;
    usize b_column = temp_3._3;
    rs::tuple<usize, usize> temp_4 = rs::tuple<usize, usize>{(((thread / usize(64)) * usize(4)) + ((thread / usize(8)) % usize(4))) * usize(4), ((((thread / usize(32)) % usize(2)) * usize(8)) + (thread % usize(8))) * usize(4)};
    usize y = temp_4._0;
    usize x = temp_4._1;
    rs::array<rs::array<f32, 8>, 8> sums = rs::repeat<rs::array<rs::array<f32, 8>, 8>>(rs::repeat<rs::array<f32, 8>>(0.0f));
    rs::array<f32, 4> from_a = user::constant;
    rs::array<f32, 4> from_b = user::constant;
    if (k > usize(0)) {
        rs::array<f32, 4> temp_5 = user::read(a, rs::array<usize, 2>{{m, k}}, top + a_row, a_column, sink);
        from_a = temp_5;
        rs::array<f32, 4> temp_6 = user::read(b, rs::array<usize, 2>{{k, n}}, b_row, side + b_column, sink);
        from_b = temp_6;
    }
    for (usize slab = usize(0), slab_end = rs::div_ceil(k, usize(8), {sink, 1}); slab < slab_end; slab++) {
        rs::tuple<rs::array<rs::array<f32, 132>, 8>*, rs::array<rs::array<f32, 132>, 8>*> temp_7 = rs::tuple<rs::array<rs::array<f32, 132>, 8>*, rs::array<rs::array<f32, 132>, 8>*>{&rs::at(*left, slab % usize(2), {sink, 2}), &rs::at(*right, slab % usize(2), {sink, 3})};
        rs::array<rs::array<f32, 132>, 8>* left_2 = temp_7._0;
        rs::array<rs::array<f32, 132>, 8>* right_2 = temp_7._1;
        RS_UNROLL
        for (usize i = usize(0), i_end = usize(4); i < i_end; i++) {
            rs::at(rs::at(*left_2, a_column + i, {sink, 4}), a_row, {sink, 5}) = rs::at(from_a, i, {sink, 6});
        }
        rs::store<rs::array<f32, 4>>(&rs::at(*right_2, b_row, {sink, 7}), b_column, from_b, {sink, 8});
        usize next = (slab + usize(1)) * usize(8);
        if (next < k) {
            rs::array<f32, 4> temp_8 = user::read(a, rs::array<usize, 2>{{m, k}}, top + a_row, next + a_column, sink);
            from_a = temp_8;
            rs::array<f32, 4> temp_9 = user::read(b, rs::array<usize, 2>{{k, n}}, next + b_row, side + b_column, sink);
            from_b = temp_9;
        }
        rs::barrier();
        RS_UNROLL
        for (usize step = usize(0), step_end = usize(8); step < step_end; step++) {
            rs::tuple<const rs::array<f32, 132>*, const rs::array<f32, 132>*> temp_10 = rs::tuple<const rs::array<f32, 132>*, const rs::array<f32, 132>*>{rs::ref(rs::at(*left_2, step, {sink, 9})), rs::ref(rs::at(*right_2, step, {sink, 10}))};
            const rs::array<f32, 132>* left_3 = temp_10._0;
            const rs::array<f32, 132>* right_3 = temp_10._1;
            rs::array<rs::array<f32, 4>, 2> column = rs::array<rs::array<f32, 4>, 2>{{rs::load<rs::array<f32, 4>>(left_3, y, {sink, 11}), rs::load<rs::array<f32, 4>>(left_3, y + usize(64), {sink, 12})}};
            rs::array<rs::array<f32, 4>, 2> row = rs::array<rs::array<f32, 4>, 2>{{rs::load<rs::array<f32, 4>>(right_3, x, {sink, 13}), rs::load<rs::array<f32, 4>>(right_3, x + usize(64), {sink, 14})}};
            RS_UNROLL
            for (usize i_2 = usize(0), i_2_end = usize(8); i_2 < i_2_end; i_2++) {
                RS_UNROLL
                for (usize j = usize(0), j_end = usize(8); j < j_end; j++) {
                    rs::at(rs::at(sums, i_2, {sink, 15}), j, {sink, 16}) = rs::mul_add(rs::at(rs::at(column, i_2 / usize(4), {sink, 17}), i_2 % usize(4), {sink, 18}), rs::at(rs::at(row, j / usize(4), {sink, 19}), j % usize(4), {sink, 20}), rs::at(rs::at(sums, i_2, {sink, 21}), j, {sink, 22}));
                }
            }
        }
    }
    RS_UNROLL
    for (usize i_3 = usize(0), i_3_end = usize(8); i_3 < i_3_end; i_3++) {
        RS_UNROLL
        for (usize half = usize(0), half_end = usize(2); half < half_end; half++) {
            rs::tuple<usize, usize, usize> temp_11 = rs::tuple<usize, usize, usize>{((top + y) + (((i_3 / usize(4)) * usize(128)) / usize(2))) + (i_3 % usize(4)), (side + x) + ((half * usize(128)) / usize(2)), half * usize(4)};
            usize row_2 = temp_11._0;
            usize column_2 = temp_11._1;
            usize j_2 = temp_11._2;
            rs::store<rs::array<f32, 4>>(c, (row_2 * n) + column_2, rs::array<f32, 4>{{rs::at(rs::at(sums, i_3, {sink, 23}), j_2, {sink, 24}), rs::at(rs::at(sums, i_3, {sink, 25}), j_2 + usize(1), {sink, 26}), rs::at(rs::at(sums, i_3, {sink, 27}), j_2 + usize(2), {sink, 28}), rs::at(rs::at(sums, i_3, {sink, 29}), j_2 + usize(3), {sink, 30})}}, {sink, 31});
            continue;
        }
    }
    return {};
}

RS_FN rs::array<f32, 4> read_2(rs::slice<const f32> matrix, rs::array<usize, 2> temp, usize row, usize column, hipkern::fault_sink sink) {
    usize rows = temp.items[usize(0)];
    usize columns = temp.items[usize(1)];
    rs::array<f32, 4> four = rs::repeat<rs::array<f32, 4>>(0.0f);
    RS_UNROLL
    for (usize i = usize(0), i_end = usize(4); i < i_end; i++) {
        if ((row < rows) && ((column + i) < columns)) {
            rs::at(four, i, {sink, 32}) = rs::at(matrix, ((row * columns) + column) + i, {sink, 33});
        }
    }
    return four;
}

RS_FN rs::unit tile_2(rs::array<usize, 3> temp, rs::array<usize, 2> temp_2, rs::slice<const f32> a, rs::slice<const f32> b, rs::slice<f32> c, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* left, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* right, hipkern::fault_sink sink) {
    usize m = temp.items[usize(0)];
    usize n = temp.items[usize(1)];
    usize k = temp.items[usize(2)];
    usize top = temp_2.items[usize(0)];
    usize side = temp_2.items[usize(1)];
    usize thread = rs::thread_rank();
    rs::tuple<usize, usize, usize, usize> temp_3 = rs::tuple<usize, usize, usize, usize>{thread / usize(2), (thread % usize(2)) * usize(4), thread / usize(32), (thread % usize(32)) * usize(4)};
    usize a_row = temp_3._0;
    usize a_column = temp_3._1;
    usize b_row = temp_3._2;
    usize b_column = temp_3._3;
    rs::tuple<usize, usize> temp_4 = rs::tuple<usize, usize>{(((thread / usize(64)) * usize(4)) + ((thread / usize(8)) % usize(4))) * usize(4), ((((thread / usize(32)) % usize(2)) * usize(8)) + (thread % usize(8))) * usize(4)};
    usize y = temp_4._0;
    usize x = temp_4._1;
    rs::array<rs::array<f32, 8>, 8> sums = rs::repeat<rs::array<rs::array<f32, 8>, 8>>(rs::repeat<rs::array<f32, 8>>(0.0f));
    rs::array<f32, 4> from_a = user::constant;
    rs::array<f32, 4> from_b = user::constant;
    if (k > usize(0)) {
        rs::array<f32, 4> temp_5 = user::read_2(a, rs::array<usize, 2>{{m, k}}, top + a_row, a_column, sink);
        from_a = temp_5;
        rs::array<f32, 4> temp_6 = user::read_2(b, rs::array<usize, 2>{{k, n}}, b_row, side + b_column, sink);
        from_b = temp_6;
    }
    for (usize slab = usize(0), slab_end = rs::div_ceil(k, usize(8), {sink, 34}); slab < slab_end; slab++) {
        rs::tuple<rs::array<rs::array<f32, 132>, 8>*, rs::array<rs::array<f32, 132>, 8>*> temp_7 = rs::tuple<rs::array<rs::array<f32, 132>, 8>*, rs::array<rs::array<f32, 132>, 8>*>{&rs::at(*left, slab % usize(2), {sink, 35}), &rs::at(*right, slab % usize(2), {sink, 36})};
        rs::array<rs::array<f32, 132>, 8>* left_2 = temp_7._0;
        rs::array<rs::array<f32, 132>, 8>* right_2 = temp_7._1;
        RS_UNROLL
        for (usize i = usize(0), i_end = usize(4); i < i_end; i++) {
            rs::at(rs::at(*left_2, a_column + i, {sink, 37}), a_row, {sink, 38}) = rs::at(from_a, i, {sink, 39});
        }
        rs::store<rs::array<f32, 4>>(&rs::at(*right_2, b_row, {sink, 40}), b_column, from_b, {sink, 41});
        usize next = (slab + usize(1)) * usize(8);
        if (next < k) {
            rs::array<f32, 4> temp_8 = user::read_2(a, rs::array<usize, 2>{{m, k}}, top + a_row, next + a_column, sink);
            from_a = temp_8;
            rs::array<f32, 4> temp_9 = user::read_2(b, rs::array<usize, 2>{{k, n}}, next + b_row, side + b_column, sink);
            from_b = temp_9;
        }
        rs::barrier();
        RS_UNROLL
        for (usize step = usize(0), step_end = usize(8); step < step_end; step++) {
            rs::tuple<const rs::array<f32, 132>*, const rs::array<f32, 132>*> temp_10 = rs::tuple<const rs::array<f32, 132>*, const rs::array<f32, 132>*>{rs::ref(rs::at(*left_2, step, {sink, 42})), rs::ref(rs::at(*right_2, step, {sink, 43}))};
            const rs::array<f32, 132>* left_3 = temp_10._0;
            const rs::array<f32, 132>* right_3 = temp_10._1;
            rs::array<rs::array<f32, 4>, 2> column = rs::array<rs::array<f32, 4>, 2>{{rs::load<rs::array<f32, 4>>(left_3, y, {sink, 44}), rs::load<rs::array<f32, 4>>(left_3, y + usize(64), {sink, 45})}};
            rs::array<rs::array<f32, 4>, 2> row = rs::array<rs::array<f32, 4>, 2>{{rs::load<rs::array<f32, 4>>(right_3, x, {sink, 46}), rs::load<rs::array<f32, 4>>(right_3, x + usize(64), {sink, 47})}};
            RS_UNROLL
            for (usize i_2 = usize(0), i_2_end = usize(8); i_2 < i_2_end; i_2++) {
                RS_UNROLL
                for (usize j = usize(0), j_end = usize(8); j < j_end; j++) {
                    rs::at(rs::at(sums, i_2, {sink, 48}), j, {sink, 49}) = rs::mul_add(rs::at(rs::at(column, i_2 / usize(4), {sink, 50}), i_2 % usize(4), {sink, 51}), rs::at(rs::at(row, j / usize(4), {sink, 52}), j % usize(4), {sink, 53}), rs::at(rs::at(sums, i_2, {sink, 54}), j, {sink, 55}));
                }
            }
        }
    }
    RS_UNROLL
    for (usize i_3 = usize(0), i_3_end = usize(8); i_3 < i_3_end; i_3++) {
        RS_UNROLL
        for (usize half = usize(0), half_end = usize(2); half < half_end; half++) {
            rs::tuple<usize, usize, usize> temp_11 = rs::tuple<usize, usize, usize>{((top + y) + (((i_3 / usize(4)) * usize(128)) / usize(2))) + (i_3 % usize(4)), (side + x) + ((half * usize(128)) / usize(2)), half * usize(4)};
            usize row_2 = temp_11._0;
            usize column_2 = temp_11._1;
            usize j_2 = temp_11._2;
            RS_UNROLL
            for (usize offset = usize(0), offset_end = usize(4); offset < offset_end; offset++) {
                if ((row_2 < m) && ((column_2 + offset) < n)) {
                    rs::at(c, ((row_2 * n) + column_2) + offset, {sink, 56}) = rs::at(rs::at(sums, i_3, {sink, 57}), j_2 + offset, {sink, 58});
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
    rs::open(sink);
    rs::clear_shared<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>, 0>();
    rs::clear_shared<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>, 1>();
    rs::barrier();
    rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* temp = rs::shared<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>, 0>();
    rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* temp_2 = rs::shared<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>, 1>();
    rs::tuple<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*> temp_3 = rs::tuple<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*>{temp, temp_2};
    rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* left = temp_3._0;
    rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* right = temp_3._1;
    rs::tuple<usize, usize> temp_4 = rs::tuple<usize, usize>{rs::block_idx().y * usize(128), rs::block_idx().x * usize(128)};
    usize top = temp_4._0;
    usize side = temp_4._1;
    bool is_aligned = (rs::is_aligned<rs::array<f32, 4>>(a) && rs::is_aligned<rs::array<f32, 4>>(b)) && rs::is_aligned<rs::array<f32, 4>>(c);
    if ((((is_aligned && ((top + usize(128)) <= m)) && ((side + usize(128)) <= n)) && rs::is_multiple_of(n, usize(4))) && rs::is_multiple_of(k, usize(8))) {
        user::tile(rs::array<usize, 3>{{m, n, k}}, rs::array<usize, 2>{{top, side}}, a, b, c, left, right, sink);
    } else {
        user::tile_2(rs::array<usize, 3>{{m, n, k}}, rs::array<usize, 2>{{top, side}}, a, b, c, left, right, sink);
    }
}

RS_FN rs::unit tile_3(rs::array<usize, 3> temp, rs::array<usize, 2> temp_2, rs::slice<const f32> a, rs::slice<const f32> b, rs::slice<f32> c, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* left, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* right, hipkern::fault_sink sink) {
    usize m = temp.items[usize(0)];
    usize n = temp.items[usize(1)];
    usize k = temp.items[usize(2)];
    usize top = temp_2.items[usize(0)];
    usize side = temp_2.items[usize(1)];
    usize thread = rs::thread_rank();
    rs::tuple<usize, usize, usize, usize> temp_3 = rs::tuple<usize, usize, usize, usize>{thread / usize(2), (thread % usize(2)) * usize(4), thread / usize(32), (thread % usize(32)) * usize(4)};
    usize a_row = temp_3._0;
    usize a_column = temp_3._1;
    usize b_row = temp_3._2;
    usize b_column = temp_3._3;
    rs::tuple<usize, usize> temp_4 = rs::tuple<usize, usize>{(((thread / usize(64)) * usize(4)) + ((thread / usize(8)) % usize(4))) * usize(4), ((((thread / usize(32)) % usize(2)) * usize(8)) + (thread % usize(8))) * usize(4)};
    usize y = temp_4._0;
    usize x = temp_4._1;
    rs::array<rs::array<f32, 8>, 8> sums = rs::repeat<rs::array<rs::array<f32, 8>, 8>>(rs::repeat<rs::array<f32, 8>>(0.0f));
    rs::array<f32, 4> from_a = user::constant;
    rs::array<f32, 4> from_b = user::constant;
    if (k > usize(0)) {
        rs::array<f32, 4> temp_5 = user::read(a, rs::array<usize, 2>{{m, k}}, top + a_row, a_column, sink);
        from_a = temp_5;
        rs::array<f32, 4> temp_6 = user::read(b, rs::array<usize, 2>{{k, n}}, b_row, side + b_column, sink);
        from_b = temp_6;
    }
    for (usize slab = usize(0), slab_end = rs::div_ceil(k, usize(8), {sink, 59}); slab < slab_end; slab++) {
        rs::tuple<rs::array<rs::array<f32, 132>, 8>*, rs::array<rs::array<f32, 132>, 8>*> temp_7 = rs::tuple<rs::array<rs::array<f32, 132>, 8>*, rs::array<rs::array<f32, 132>, 8>*>{&(*left).items[slab % usize(2)], &(*right).items[slab % usize(2)]};
        rs::array<rs::array<f32, 132>, 8>* left_2 = temp_7._0;
        rs::array<rs::array<f32, 132>, 8>* right_2 = temp_7._1;
        RS_UNROLL
        for (usize i = usize(0), i_end = usize(4); i < i_end; i++) {
            (*left_2).items[a_column + i].items[a_row] = from_a.items[i];
        }
        rs::store<rs::array<f32, 4>>(&(*right_2).items[b_row], b_column, from_b, {sink, 60});
        usize next = (slab + usize(1)) * usize(8);
        if (next < k) {
            rs::array<f32, 4> temp_8 = user::read(a, rs::array<usize, 2>{{m, k}}, top + a_row, next + a_column, sink);
            from_a = temp_8;
            rs::array<f32, 4> temp_9 = user::read(b, rs::array<usize, 2>{{k, n}}, next + b_row, side + b_column, sink);
            from_b = temp_9;
        }
        rs::barrier();
        RS_UNROLL
        for (usize step = usize(0), step_end = usize(8); step < step_end; step++) {
            rs::tuple<const rs::array<f32, 132>*, const rs::array<f32, 132>*> temp_10 = rs::tuple<const rs::array<f32, 132>*, const rs::array<f32, 132>*>{rs::ref((*left_2).items[step]), rs::ref((*right_2).items[step])};
            const rs::array<f32, 132>* left_3 = temp_10._0;
            const rs::array<f32, 132>* right_3 = temp_10._1;
            rs::array<rs::array<f32, 4>, 2> column = rs::array<rs::array<f32, 4>, 2>{{rs::load<rs::array<f32, 4>>(left_3, y, {sink, 61}), rs::load<rs::array<f32, 4>>(left_3, y + usize(64), {sink, 62})}};
            rs::array<rs::array<f32, 4>, 2> row = rs::array<rs::array<f32, 4>, 2>{{rs::load<rs::array<f32, 4>>(right_3, x, {sink, 63}), rs::load<rs::array<f32, 4>>(right_3, x + usize(64), {sink, 64})}};
            RS_UNROLL
            for (usize i_2 = usize(0), i_2_end = usize(8); i_2 < i_2_end; i_2++) {
                RS_UNROLL
                for (usize j = usize(0), j_end = usize(8); j < j_end; j++) {
                    sums.items[i_2].items[j] = rs::mul_add(column.items[i_2 / usize(4)].items[i_2 % usize(4)], row.items[j / usize(4)].items[j % usize(4)], sums.items[i_2].items[j]);
                }
            }
        }
    }
    RS_UNROLL
    for (usize i_3 = usize(0), i_3_end = usize(8); i_3 < i_3_end; i_3++) {
        RS_UNROLL
        for (usize half = usize(0), half_end = usize(2); half < half_end; half++) {
            rs::tuple<usize, usize, usize> temp_11 = rs::tuple<usize, usize, usize>{((top + y) + (((i_3 / usize(4)) * usize(128)) / usize(2))) + (i_3 % usize(4)), (side + x) + ((half * usize(128)) / usize(2)), half * usize(4)};
            usize row_2 = temp_11._0;
            usize column_2 = temp_11._1;
            usize j_2 = temp_11._2;
            rs::store<rs::array<f32, 4>>(c, (row_2 * n) + column_2, rs::array<f32, 4>{{sums.items[i_3].items[j_2], sums.items[i_3].items[j_2 + usize(1)], sums.items[i_3].items[j_2 + usize(2)], sums.items[i_3].items[j_2 + usize(3)]}}, {sink, 65});
            continue;
        }
    }
    return {};
}

RS_FN rs::array<f32, 4> read_3(rs::slice<const f32> matrix, rs::array<usize, 2> temp, usize row, usize column, hipkern::fault_sink sink) {
    usize rows = temp.items[usize(0)];
    usize columns = temp.items[usize(1)];
    rs::array<f32, 4> four = rs::repeat<rs::array<f32, 4>>(0.0f);
    RS_UNROLL
    for (usize i = usize(0), i_end = usize(4); i < i_end; i++) {
        if ((row < rows) && ((column + i) < columns)) {
            four.items[i] = matrix.data[((row * columns) + column) + i];
        }
    }
    return four;
}

RS_FN rs::unit tile_4(rs::array<usize, 3> temp, rs::array<usize, 2> temp_2, rs::slice<const f32> a, rs::slice<const f32> b, rs::slice<f32> c, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* left, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* right, hipkern::fault_sink sink) {
    usize m = temp.items[usize(0)];
    usize n = temp.items[usize(1)];
    usize k = temp.items[usize(2)];
    usize top = temp_2.items[usize(0)];
    usize side = temp_2.items[usize(1)];
    usize thread = rs::thread_rank();
    rs::tuple<usize, usize, usize, usize> temp_3 = rs::tuple<usize, usize, usize, usize>{thread / usize(2), (thread % usize(2)) * usize(4), thread / usize(32), (thread % usize(32)) * usize(4)};
    usize a_row = temp_3._0;
    usize a_column = temp_3._1;
    usize b_row = temp_3._2;
    usize b_column = temp_3._3;
    rs::tuple<usize, usize> temp_4 = rs::tuple<usize, usize>{(((thread / usize(64)) * usize(4)) + ((thread / usize(8)) % usize(4))) * usize(4), ((((thread / usize(32)) % usize(2)) * usize(8)) + (thread % usize(8))) * usize(4)};
    usize y = temp_4._0;
    usize x = temp_4._1;
    rs::array<rs::array<f32, 8>, 8> sums = rs::repeat<rs::array<rs::array<f32, 8>, 8>>(rs::repeat<rs::array<f32, 8>>(0.0f));
    rs::array<f32, 4> from_a = user::constant;
    rs::array<f32, 4> from_b = user::constant;
    if (k > usize(0)) {
        rs::array<f32, 4> temp_5 = user::read_3(a, rs::array<usize, 2>{{m, k}}, top + a_row, a_column, sink);
        from_a = temp_5;
        rs::array<f32, 4> temp_6 = user::read_3(b, rs::array<usize, 2>{{k, n}}, b_row, side + b_column, sink);
        from_b = temp_6;
    }
    for (usize slab = usize(0), slab_end = rs::div_ceil(k, usize(8), {sink, 66}); slab < slab_end; slab++) {
        rs::tuple<rs::array<rs::array<f32, 132>, 8>*, rs::array<rs::array<f32, 132>, 8>*> temp_7 = rs::tuple<rs::array<rs::array<f32, 132>, 8>*, rs::array<rs::array<f32, 132>, 8>*>{&(*left).items[slab % usize(2)], &(*right).items[slab % usize(2)]};
        rs::array<rs::array<f32, 132>, 8>* left_2 = temp_7._0;
        rs::array<rs::array<f32, 132>, 8>* right_2 = temp_7._1;
        RS_UNROLL
        for (usize i = usize(0), i_end = usize(4); i < i_end; i++) {
            (*left_2).items[a_column + i].items[a_row] = from_a.items[i];
        }
        rs::store<rs::array<f32, 4>>(&(*right_2).items[b_row], b_column, from_b, {sink, 67});
        usize next = (slab + usize(1)) * usize(8);
        if (next < k) {
            rs::array<f32, 4> temp_8 = user::read_3(a, rs::array<usize, 2>{{m, k}}, top + a_row, next + a_column, sink);
            from_a = temp_8;
            rs::array<f32, 4> temp_9 = user::read_3(b, rs::array<usize, 2>{{k, n}}, next + b_row, side + b_column, sink);
            from_b = temp_9;
        }
        rs::barrier();
        RS_UNROLL
        for (usize step = usize(0), step_end = usize(8); step < step_end; step++) {
            rs::tuple<const rs::array<f32, 132>*, const rs::array<f32, 132>*> temp_10 = rs::tuple<const rs::array<f32, 132>*, const rs::array<f32, 132>*>{rs::ref((*left_2).items[step]), rs::ref((*right_2).items[step])};
            const rs::array<f32, 132>* left_3 = temp_10._0;
            const rs::array<f32, 132>* right_3 = temp_10._1;
            rs::array<rs::array<f32, 4>, 2> column = rs::array<rs::array<f32, 4>, 2>{{rs::load<rs::array<f32, 4>>(left_3, y, {sink, 68}), rs::load<rs::array<f32, 4>>(left_3, y + usize(64), {sink, 69})}};
            rs::array<rs::array<f32, 4>, 2> row = rs::array<rs::array<f32, 4>, 2>{{rs::load<rs::array<f32, 4>>(right_3, x, {sink, 70}), rs::load<rs::array<f32, 4>>(right_3, x + usize(64), {sink, 71})}};
            RS_UNROLL
            for (usize i_2 = usize(0), i_2_end = usize(8); i_2 < i_2_end; i_2++) {
                RS_UNROLL
                for (usize j = usize(0), j_end = usize(8); j < j_end; j++) {
                    sums.items[i_2].items[j] = rs::mul_add(column.items[i_2 / usize(4)].items[i_2 % usize(4)], row.items[j / usize(4)].items[j % usize(4)], sums.items[i_2].items[j]);
                }
            }
        }
    }
    RS_UNROLL
    for (usize i_3 = usize(0), i_3_end = usize(8); i_3 < i_3_end; i_3++) {
        RS_UNROLL
        for (usize half = usize(0), half_end = usize(2); half < half_end; half++) {
            rs::tuple<usize, usize, usize> temp_11 = rs::tuple<usize, usize, usize>{((top + y) + (((i_3 / usize(4)) * usize(128)) / usize(2))) + (i_3 % usize(4)), (side + x) + ((half * usize(128)) / usize(2)), half * usize(4)};
            usize row_2 = temp_11._0;
            usize column_2 = temp_11._1;
            usize j_2 = temp_11._2;
            RS_UNROLL
            for (usize offset = usize(0), offset_end = usize(4); offset < offset_end; offset++) {
                if ((row_2 < m) && ((column_2 + offset) < n)) {
                    c.data[((row_2 * n) + column_2) + offset] = sums.items[i_3].items[j_2 + offset];
                }
            }
        }
    }
    return {};
}

RS_KERNEL void RS_BOUNDS(256) gemm_kernel_proved(usize m, usize n, usize k, const f32* __restrict__ hipkern_data_a, usize hipkern_len_a, const f32* __restrict__ hipkern_data_b, usize hipkern_len_b, f32* hipkern_data_c, usize hipkern_len_c, hipkern::fault_sink sink) {
    rs::slice<const f32> a = {hipkern_data_a, hipkern_len_a};
    rs::slice<const f32> b = {hipkern_data_b, hipkern_len_b};
    rs::slice<f32> c = {hipkern_data_c, hipkern_len_c};
    rs::open(sink);
    rs::clear_shared<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>, 0>();
    rs::clear_shared<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>, 1>();
    rs::barrier();
    rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* temp = rs::shared<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>, 0>();
    rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* temp_2 = rs::shared<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>, 1>();
    rs::tuple<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*> temp_3 = rs::tuple<rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*, rs::array<rs::array<rs::array<f32, 132>, 8>, 2>*>{temp, temp_2};
    rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* left = temp_3._0;
    rs::array<rs::array<rs::array<f32, 132>, 8>, 2>* right = temp_3._1;
    rs::tuple<usize, usize> temp_4 = rs::tuple<usize, usize>{rs::block_idx().y * usize(128), rs::block_idx().x * usize(128)};
    usize top = temp_4._0;
    usize side = temp_4._1;
    bool is_aligned = (rs::is_aligned<rs::array<f32, 4>>(a) && rs::is_aligned<rs::array<f32, 4>>(b)) && rs::is_aligned<rs::array<f32, 4>>(c);
    if ((((is_aligned && ((top + usize(128)) <= m)) && ((side + usize(128)) <= n)) && rs::is_multiple_of(n, usize(4))) && rs::is_multiple_of(k, usize(8))) {
        user::tile_3(rs::array<usize, 3>{{m, n, k}}, rs::array<usize, 2>{{top, side}}, a, b, c, left, right, sink);
    } else {
        user::tile_4(rs::array<usize, 3>{{m, n, k}}, rs::array<usize, 2>{{top, side}}, a, b, c, left, right, sink);
    }
}

}

