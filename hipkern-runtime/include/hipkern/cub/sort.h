// `BlockRadixSort`. all.h includes this.

// Stable, and two bits at a time: the counts of the four digits are the quarters of one word, so one scan ranks them.
template <class Key, int Width, int Items, class Value = NullType, int = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int Height = 1, int Depth = 1, int = 0>
struct BlockRadixSort {
    typedef hipkern::collective::block<Width, Height, Depth> block;
    typedef unsigned long long Counts;
    template <class Type> using Exchange = BlockExchange<Type, Width, Items, false, Height, Depth>;
    static constexpr int all_bits = 8 * sizeof(Key);
    static_assert(block::threads * Items < 1 << 16, "a tile has at most 65535 keys");

    union TempStorage {
        hipkern::collective::room<Counts, block::waves> counts;
        typename Exchange<Key>::TempStorage keys;
        typename Exchange<Value>::TempStorage values;
    };
    HIPKERN_STORED(BlockRadixSort)

private:
    template <class Type, class Storage>
    static HIPKERN_FUNCTION void move(Storage& through, Type (&items)[Items], int (&ranks)[Items], bool is_striped) {
        __syncthreads();
        if (is_striped) Exchange<Type>(through).ScatterToStriped(items, ranks);
        else Exchange<Type>(through).ScatterToBlocked(items, ranks);
    }

    template <bool Descending, bool Striped, class... Values>
    HIPKERN_FUNCTION void sort(int begin, int end, Key (&keys)[Items], Values&... values) {
        Sum add;
        for (int bit = begin;; bit += 2) {
            const int mask = end - bit >= 2 ? 3 : end > bit;
            int shifts[Items], ranks[Items];
            Counts own = 0, total;
#pragma unroll
            for (int at = 0; at < Items; at++) {
                const auto order = hipkern::collective::radix<Key>::value(keys[at]);
                shifts[at] = 16 * ((Descending ? ~order : order) >> (mask ? bit : 0) & mask);
                ranks[at] = own >> shifts[at] & 0xffff;
                own += 1ull << shifts[at];
            }
            const Counts ahead = block::scan(storage.counts, own, add, total);
            const Counts starts = (block::rank() ? ahead : 0) + (total << 16) + (total << 32) + (total << 48);
#pragma unroll
            for (int at = 0; at < Items; at++) ranks[at] += starts >> shifts[at] & 0xffff;

            const bool is_last = bit + 2 >= end;
            move(storage.keys, keys, ranks, Striped && is_last);
            const int all[] = {0, (move(storage.values, values, ranks, Striped && is_last), 0)...};
            (void)all;
            if (is_last) return;
            __syncthreads();
        }
    }

public:
#define HIPKERN_SORT(name, descending, striped)                                                                    \
    HIPKERN_FUNCTION void name(Key (&keys)[Items], int begin = 0, int end = all_bits) {                            \
        sort<descending, striped>(begin, end, keys);                                                               \
    }                                                                                                              \
    HIPKERN_FUNCTION void name(Key (&keys)[Items], Value (&values)[Items], int begin = 0, int end = all_bits) {    \
        sort<descending, striped>(begin, end, keys, values);                                                       \
    }
    HIPKERN_SORT(Sort, false, false)
    HIPKERN_SORT(SortDescending, true, false)
    HIPKERN_SORT(SortBlockedToStriped, false, true)
    HIPKERN_SORT(SortDescendingBlockedToStriped, true, true)
#undef HIPKERN_SORT
};
