// Tiles between a tensor and the registers. Nothing beyond the tensor's edge is touched.
#ifndef HIPKERN_TILES_ACCESS_H
#define HIPKERN_TILES_ACCESS_H

#include <hipkern/rust/atomics.h>
#include <hipkern/tiles/layout.h>

namespace rs::tiles {

// What is left of a tensor with two axes from some element on.
template <class T> struct window {
    T* data;
    usize rows;
    usize columns;
    usize row_stride;
    usize column_stride;

    RS_FN window from(usize row, usize column) const {
        const bool is_inside = row < rows && column < columns;
        T* const first = data + (is_inside ? row * row_stride + column * column_stride : 0);
        return {first, is_inside ? rows - row : 0, is_inside ? columns - column : 0, row_stride, column_stride};
    }
    RS_FN window turned() const { return {data, columns, rows, column_stride, row_stride}; }
    RS_FN T* at(u32 row, u32 column) const { return data + row * row_stride + column * column_stride; }

    // Whether its first `width` columns can be moved as `Piece`s.
    template <class Piece> RS_FN bool is_made_of(u32 width) const {
        const usize bytes = usize(data) | row_stride * sizeof(T) | (columns < width ? columns * sizeof(T) : 0);
        return column_stride == 1 && bytes % sizeof(Piece) == 0;
    }
};

template <class T> RS_FN window<T> window_of(slice<T> all, array<usize, 2> shape, array<usize, 2> strides) {
    return {all.data, shape.items[0], shape.items[1], strides.items[0], strides.items[1]};
}

template <class Tensor> RS_FN auto window_of(const Tensor& tensor) { return tiles::window_of(tensor.data, tensor.shape, tensor.strides); }

RS_FN u32 at_most(usize size, u32 limit) { return size < limit ? u32(size) : limit; }

#if defined(HIPKERN_NVIDIA)
// Four lanes each have a word of four runs. They trade, so that each has one whole, or the other way round.
// An access to runs of two halves would use a quarter of what the cache can give.
RS_FN sixteen_bytes traded(const u32* words) {
    sixteen_bytes all = {{{words[0], words[1], words[2], words[3]}}};
    RS_EACH(step, 2) RS_EACH(pair, 2) {
        const u32 bit = 1 << step;
        u32& low = all.value.items[pair << (1 - step)];
        u32& high = all.value.items[pair << (1 - step) | bit];
        const bool is_upper = group() & bit;
        const u32 theirs = __shfl_xor_sync(~0u, is_upper ? low : high, bit);
        low = is_upper ? theirs : low;
        high = is_upper ? high : theirs;
    }
    return all;
}
#endif

template <class T, u32 M, u32 N, class Element> RS_FN tile<T, M, N> read(window<Element> part) {
    typedef tile<T, M, N> result;
    typedef typename packet<typename result::run>::type piece;
    const u32 rows = tiles::at_most(part.rows, M);
    const u32 columns = tiles::at_most(part.columns, N);
#if defined(HIPKERN_NVIDIA)
    if constexpr (sizeof(T) == 2 && N > 1 && M > 1) {
        if (part.template is_made_of<sixteen_bytes>(N)) {
            sixteen_bytes wide[rows_of<M>::count][columns_of<N>::count / 4] = {};
            RS_EACH(row, rows_of<M>::count) RS_EACH(index, columns_of<N>::count / 4) {
                const u32 y = rows_of<M>::at(row);
                const u32 x = columns_of<N>::first() + 32 * index + 8 * group();
                if (y < rows && x < columns) wide[row][index] = *(const sixteen_bytes*)(part.at(y, 0) + x);
            }
            result all;
            RS_EACH(row, rows_of<M>::count) RS_EACH(index, columns_of<N>::count / 4) {
                const auto own = tiles::traded(wide[row][index].value.items).value;
                RS_EACH(word, 4) all.runs[row][4 * index + word] = own[word];
            }
            return all;
        }
    }
#endif
    if (N == 1 || !part.template is_made_of<piece>(N)) {
        return tiles::made<T, M, N>([&](u32 row, u32 index, u32 place) RS_INLINED {
            const u32 y = rows_of<M>::at(row);
            const u32 x = columns_of<N>::at(index) + place;
            return y < rows && x < columns ? *part.at(y, x) : T{};
        });
    }
    result all;
    RS_EACH(row, rows_of<M>::count) RS_EACH(index, columns_of<N>::count) {
        const u32 y = rows_of<M>::at(row);
        const u32 x = columns_of<N>::at(index);
        piece own = {};
        if (y < rows && x < columns) own = *(const piece*)(part.at(y, 0) + x);
        all.runs[row][index] = own.value;
    }
    return all;
}

template <class T, u32 M, u32 N> RS_FN void write(const tile<T, M, N>& all, window<T> part) {
    typedef typename packet<typename tile<T, M, N>::run>::type piece;
    const u32 rows = all.is_own() ? tiles::at_most(part.rows, M) : 0;
    const u32 columns = tiles::at_most(part.columns, N);
#if defined(HIPKERN_NVIDIA)
    if constexpr (sizeof(T) == 2 && N > 1) {
        if (part.template is_made_of<sixteen_bytes>(N)) {
            RS_EACH(row, rows_of<M>::count) RS_EACH(index, columns_of<N>::count / 4) {
                const u32 y = rows_of<M>::at(row);
                const u32 x = columns_of<N>::first() + 32 * index + 8 * group();
                const auto own = tiles::traded(&all.runs[row][4 * index]).value;
                if (y < rows && x < columns) {
                    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};"
                                 :
                                 : "l"(__cvta_generic_to_global(part.at(y, 0) + x)), "r"(own[0]), "r"(own[1]), "r"(own[2]), "r"(own[3])
                                 : "memory");
                }
            }
            return;
        }
    }
#endif
    const bool is_wide = N > 1 && part.template is_made_of<piece>(N);
    RS_EACH(row, rows_of<M>::count) {
        const u32 y = rows_of<M>::at(row);
        if (y >= rows) continue;
        if (is_wide) {
            RS_EACH(index, columns_of<N>::count) {
                const u32 x = columns_of<N>::at(index);
                if (x < columns) *(piece*)(part.at(y, 0) + x) = piece{all.runs[row][index]};
            }
            continue;
        }
        RS_EACH(index, columns_of<N>::count) RS_EACH(place, columns_of<N>::length) {
            const u32 x = columns_of<N>::at(index) + place;
            if (x < columns) *part.at(y, x) = all.get(row, index).items[place];
        }
    }
}

}  // namespace rs::tiles

namespace rs {

template <class T, u32 M, u32 N, class Tensor> RS_FN tile<T, M, N> load_tile(const Tensor& tensor, array<usize, 2> at) {
    return tiles::read<T, M, N>(tiles::window_of(tensor).from(at[0], at[1]));
}

template <class Tile, class Tensor> RS_FN unit store_tile(const Tile& all, const Tensor& tensor, array<usize, 2> at, usize rows = ~usize(0)) {
    auto part = tiles::window_of(tensor).from(at[0], at[1]);
    part.rows = part.rows < rows ? part.rows : rows;
    return tiles::write(all, part), unit{};
}

template <class T, u32 M, u32 N, class Tensor> RS_FN unit add_tile_to(const tile<T, M, N>& all, const Tensor& tensor, array<usize, 2> at) {
    const auto part = tiles::window_of(tensor).from(at[0], at[1]);
    RS_EACH(row, tiles::rows_of<M>::count) RS_EACH(index, tiles::columns_of<N>::count) RS_EACH(place, tiles::columns_of<N>::length) {
        const u32 y = tiles::rows_of<M>::at(row);
        const u32 x = tiles::columns_of<N>::at(index) + place;
        if (all.is_own() && y < part.rows && x < part.columns) rs::atomic_add(part.at(y, x), all.get(row, index).items[place]);
    }
    return {};
}

}  // namespace rs

#endif
