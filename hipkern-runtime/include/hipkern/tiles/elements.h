// What is done to each element of a tile, and to each row.
#ifndef HIPKERN_TILES_ELEMENTS_H
#define HIPKERN_TILES_ELEMENTS_H

#include <hipkern/rust/collectives.h>
#include <hipkern/tiles/layout.h>

namespace rs {

template <class T, u32 M, u32 N> RS_FN tile<T, M, N> filled_tile(T value) {
    return tiles::made<T, M, N>([&](u32, u32, u32) RS_INLINED { return value; });
}

template <class T, u32 M, u32 N> RS_FN tile<T, M, N> zero_tile() { return rs::filled_tile<T, M, N>(T{}); }

template <class U, class T, u32 M, u32 N, class Operation> RS_FN tile<U, M, N> map_tile(const tile<T, M, N>& all, Operation operation) {
    return tiles::made<U, M, N>([&](u32 row, u32 index, u32 place) RS_INLINED { return operation(all.get(row, index).items[place]); });
}

template <class U, class T, u32 M, u32 N, class Operation> RS_FN tile<U, M, N> map_indexed(const tile<T, M, N>& all, Operation operation) {
    return tiles::made<U, M, N>([&](u32 row, u32 index, u32 place) RS_INLINED {
        const array<usize, 2> position = {{tiles::rows_of<M>::at(row), tiles::columns_of<N>::at(index) + place}};
        return operation(position, all.get(row, index).items[place]);
    });
}

// `other` has the same shape, or is one row or one column of it.
template <class V, class T, u32 M, u32 N, class U, u32 Rows, u32 Columns, class Operation>
RS_FN tile<V, M, N> zip_tiles(const tile<T, M, N>& all, const tile<U, Rows, Columns>& other, Operation operation) {
    return tiles::made<V, M, N>([&](u32 row, u32 index, u32 place) RS_INLINED {
        const auto theirs = other.get(Rows == 1 ? 0 : row, Columns == 1 ? 0 : index);
        return operation(all.get(row, index).items[place], theirs.items[Columns == 1 ? 0 : place]);
    });
}

namespace tiles {

// `operation` commutes, so all that hold a row get the same bits. `spare` is used only if several waves share the rows.
template <class T, u32 M, u32 N, class Operation> RS_FN tile<T, M, 1> along_rows(const tile<T, M, N>& all, T* spare, Operation operation) {
    typedef columns_of<N> columns;
    if constexpr (N == 1) {
        return all;
    } else {
        auto own = tiles::made<T, M, 1>([&](u32 row, u32, u32) RS_INLINED {
            auto totals = all.get(row, 0);
            RS_EACH(index, columns::count - 1) RS_EACH(place, columns::length) {
                totals.items[place] = operation(totals.items[place], all.get(row, index + 1).items[place]);
            }
            T total = totals.items[0];
            RS_EACH(place, columns::length - 1) total = operation(total, totals.items[place + 1]);
            return total;
        });
        RS_EACH(step, groups / 2) {
            own = rs::map_tile<T>(own, [&](T total) RS_INLINED { return operation(total, tiles::of_partner(total, group_step << step)); });
        }
        if constexpr (columns::sharers == 1) return own;
        rs::barrier();
        if (all.is_own() && group() == 0) {
            RS_EACH(row, rows_of<M>::count) spare[wave_across() * M + rows_of<M>::at(row)] = own.get(row, 0).items[0];
        }
        rs::barrier();
        return tiles::made<T, M, 1>([&](u32 row, u32, u32) RS_INLINED {
            T total = spare[rows_of<M>::at(row)];
            RS_EACH(wave, columns::sharers - 1) total = operation(total, spare[(wave + 1) * M + rows_of<M>::at(row)]);
            return total;
        });
    }
}

}  // namespace tiles

template <class T, u32 M, u32 N> RS_FN tile<T, M, 1> row_max(const tile<T, M, N>& all, tile_room room) {
    return tiles::along_rows(all, (T*)room.start, [](T a, T b) RS_INLINED { return rs::max(a, b); });
}

template <class T, u32 M, u32 N> RS_FN tile<T, M, 1> row_sum(const tile<T, M, N>& all, tile_room room) {
    return tiles::along_rows(all, (T*)room.start, [](T a, T b) RS_INLINED { return rs::sum(a, b); });
}

}  // namespace rs

#endif
