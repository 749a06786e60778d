// Hopper's pipeline. The copy engine (TMA) moves the tiles, and the waves never wait for each other.
//
// No wave is set aside for loading, so a body keeps all its threads and their registers. Each wave counts itself out of
// a stage, and the last one has the engine fill that again.
#ifndef HIPKERN_TILES_MAPPED_PIPELINE_H
#define HIPKERN_TILES_MAPPED_PIPELINE_H

#include <hipkern/tiles/pipeline.h>
#include <hipkern/tiles/wgmma.h>

namespace rs {

// A `CUtensorMap`, which device/feeds.rs makes. Its third axis has steps of 16 bytes, and reaches any matrix of a tensor.
struct alignas(64) tensor_map { u64 words[16]; };

template <class Source> struct mapped_source {
    Source source;
    const tensor_map* map;
    // Where the map starts.
    const void* origin;

    RS_FN usize count() const { return source.count(); }
    RS_FN auto turned() const { return mapped_source<decltype(source.turned())>{source.turned(), map, origin}; }
};

template <class Source, class T> RS_FN mapped_source<Source> with_map(Source source, const tensor_map* map, slice<T> whole) {
    return {source, map, whole.data};
}

}  // namespace rs

namespace rs::tiles {

constexpr u32 most_stages = 8;

struct flights {
    // A barrier for each stage, whose phase ends when its tiles have arrived.
    u64 arrivals[most_stages];
    // How many waves have left each, and how often it has been filled.
    u32 leavers[most_stages];
    u32 fills[most_stages];
};

RS_FN flights* block_flights() {
    static RS_SHARED flights all;
    return &all;
}

RS_FN bool has_arrived(u32 stage, u32 parity) {
    u32 has;
    asm volatile("{.reg .pred has; mbarrier.try_wait.parity.shared::cta.b64 has, [%1], %2; selp.u32 %0, 1, 0, has;}"
                 : "=r"(has)
                 : "r"(tiles::shared_address(&block_flights()->arrivals[stage])), "r"(parity)
                 : "memory");
    return has;
}

// True in one lane of the wave, all of which must ask.
RS_FN bool is_elected() {
    u32 is;
    asm volatile("{.reg .pred is; elect.sync _|is, 0xffffffff; selp.u32 %0, 1, 0, is;}" : "=r"(is));
    return is;
}

// A block must not end while the engine still writes to its shared memory.
RS_FN void land() {
    RS_UNROLL_BY(1)
    for (u32 stage = 0; stage < most_stages; stage++) {
        for (u32 fills; (fills = rs::posted(&block_flights()->fills[stage])) && !tiles::has_arrived(stage, ~fills & 1);) {}
    }
}

RS_FEED(mapped) : to_sheet<T, M, N, Offset> {
    typedef sheet<T, M, N> layout;
    static constexpr u32 bytes = M * N * sizeof(T);
    // The rows of one copy, as in device/feeds.rs.
    static constexpr u32 box = M <= 256 ? M : common_divisor<M, 256>;
    const tensor_map* map;
    u32 side;
    u32 first;
    u32 matrix;

    RS_FN mapped(mapped_source<tile_source<T, M, N, Across>> all, usize first, usize)
        : map(all.map), side(tiles::at_most(all.source.side, 1 << 30)), first(u32(first)),
          matrix(u32(((const u8*)all.source.all.data - (const u8*)all.origin) / 16)) {}

    RS_FN void copy(u8* stage, usize round, u32 barrier) const {
        const u32 along = (first + u32(round)) * (Across ? N : M);
        RS_EACH(panel, N * sizeof(T) / layout::width) RS_EACH(part, M / box) {
            const u32 to = tiles::shared_address(stage) + Offset + panel * layout::panel_bytes + part * box * layout::width;
            const u32 column = (Across ? along : side) + panel * (layout::width / sizeof(T));
            const u32 row = (Across ? side : along) + part * box;
            asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];"
                         :
                         : "r"(to), "l"(map), "r"(column), "r"(row), "r"(matrix), "r"(barrier)
                         : "memory");
        }
    }
};

template <u32 Start, u32 Stages, u32 StageBytes, bool IsLast, class... Feeds> struct mapped_pipeline {
    u8* start;
    u32 wave;
    usize count;
    feeds<Feeds...> all;
    // Those of the present round.
    u32 round = ~0u;
    u32 stage = Stages - 1;
    u32 parity = 1;

    template <class... Sources>
    RS_FN mapped_pipeline(room room, usize first, usize end, Sources... sources)
        : start(room.start + Start), wave(room.wave), count(tiles::rounds(first, end, sources...)), all(first, count, sources...) {
        if (room.wave == 0 && tiles::is_elected()) {
            flights* const own = block_flights();
            RS_EACH(index, most_stages) own->leavers[index] = own->fills[index] = 0;
            RS_EACH(index, Stages) {
                asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" : : "r"(tiles::shared_address(&own->arrivals[index])) : "memory");
            }
            asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
            if (count > 0) fill(0, 0);
        }
        rs::barrier();
    }

    RS_FN ~mapped_pipeline() {
        if (IsLast && round + 1 == count) return;
        tiles::publish();
        // Any one thread may have failed.
        tiles::land();
        rs::barrier();
        if (rank() == 0) {
            RS_EACH(index, Stages) {
                block_flights()->fills[index] = 0;
                asm volatile("mbarrier.inval.shared::cta.b64 [%0];" : : "r"(tiles::shared_address(&block_flights()->arrivals[index])) : "memory");
            }
        }
        rs::barrier();
    }

    RS_FN void fill(u32 to, u32 for_round) {
        const u32 barrier = tiles::shared_address(&block_flights()->arrivals[to]);
        atomicAdd(&block_flights()->fills[to], 1);
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" : : "r"(barrier), "n"((Feeds::bytes + ...)) : "memory");
        all.each([&](auto& feed) RS_INLINED { feed.copy(start + to * StageBytes, for_round, barrier); });
    }

    RS_FN void next() {
        round++;
        stage = stage + 1 == Stages ? 0 : stage + 1;
        parity ^= stage == 0;
        // These take a while to start. Ahead of the barrier they would hold up every wave, and the loads beside the pipeline.
        if (round == 0) RS_EACH(ahead, Stages - 1) {
            if (ahead + 1 < u32(count) && wave == ahead % waves && tiles::is_elected()) fill(ahead + 1, ahead + 1);
        }
        while (!tiles::has_arrived(stage, parity)) {}
        __syncwarp();
    }

    // Leaves the stage of the round before, whose products have ended.
    RS_FN void leave() {
        const u32 before = stage == 0 ? Stages - 1 : stage - 1;
        if (round == 0 || round - 1 + Stages >= u32(count)) return;
        if (tiles::is_elected() && atomicInc(&block_flights()->leavers[before], waves - 1) == waves - 1) fill(before, round - 1 + Stages);
        __syncwarp();
    }

    template <u32 Index> RS_FN auto held() const { return all.template nth<Index>().held(start + stage * StageBytes, round); }
};

}  // namespace rs::tiles

namespace rs {

// If it `Waits`, it follows the first product of a round, and earlier ones may still be under way.
template <bool Waits, class Pipeline> RS_FN unit leave_stage(Pipeline* pipeline) {
    if (Waits) tiles::await_products<1>();
    return pipeline->leave(), unit{};
}

// A kernel whose threads can fail while tiles are on their way starts with this.
RS_FN unit clear_flights() {
    if (tiles::rank() < tiles::most_stages) tiles::block_flights()->fills[tiles::rank()] = 0;
    return rs::barrier();
}

}  // namespace rs

#if defined(HIPKERN_BEFORE_EXIT)
HIPKERN_INLINE void hipkern::before_exit() { rs::tiles::land(); }
#endif

#endif
