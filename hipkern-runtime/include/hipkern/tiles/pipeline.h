// A pipeline whose threads all help to move tiles, and meet at a barrier in each round.
#ifndef HIPKERN_TILES_PIPELINE_H
#define HIPKERN_TILES_PIPELINE_H

#include <hipkern/tiles/feeds.h>

namespace rs::tiles {

// Its stages start at `Start` in the room. `IsLast` says that no other pipeline uses them afterwards.
template <u32 Start, u32 Stages, u32 StageBytes, bool IsLast, class... Feeds> struct pipeline {
    u8* start;
    usize count;
    feeds<Feeds...> all;
    // That of the present round.
    usize round = ~usize(0);
    u32 stage = Stages - 1;

    template <class... Sources>
    RS_FN pipeline(room room, usize first, usize end, Sources... sources)
        : start(room.start + Start), count(tiles::rounds(first, end, sources...)), all(first, count, sources...) {
        RS_EACH(ahead, Stages - 1) start_copies(ahead);
        fetch();
    }

    RS_FN ~pipeline() {
        await_copies<0>();
        if (!IsLast) tiles::publish();
    }

    // Whoever has passed a round's barrier knows that the stage of the round before is free.
    RS_FN void next() {
        const u32 before = stage;
        round++;
        stage = stage + 1 == Stages ? 0 : stage + 1;
        if (Stages == 1) tiles::publish();
        all.each([&](auto& feed) RS_INLINED { feed.finish(start + stage * StageBytes); });
        await_copies<(Stages > 2 ? Stages - 2 : 0)>();
        tiles::publish();
        start_copies(before);
        fetch();
    }

    template <u32 Index> RS_FN auto held() const { return all.template nth<Index>().held(start + stage * StageBytes, round); }

    RS_FN void fetch() {
        all.each([](auto& feed) RS_INLINED { feed.fetch(); });
        tiles::keep_order();
    }

    RS_FN void start_copies(u32 to) {
        all.each([&](auto& feed) RS_INLINED { feed.start(start + to * StageBytes); });
#if defined(HIPKERN_NVIDIA) && !defined(RS_TILE_PLAIN)
        asm volatile("cp.async.commit_group;" : : : "memory");
#endif
    }

    template <u32 Left> RS_FN void await_copies() {
#if defined(HIPKERN_NVIDIA) && !defined(RS_TILE_PLAIN)
        asm volatile("cp.async.wait_group %0;" : : "n"(Left) : "memory");
#endif
    }
};

}  // namespace rs::tiles

namespace rs {

template <class Pipeline, class... Arguments> RS_FN Pipeline open_pipeline(Arguments... arguments) { return Pipeline(arguments...); }
template <class Pipeline> RS_FN usize pipeline_rounds(const Pipeline* pipeline) { return pipeline->count; }
template <class Pipeline> RS_FN unit next_tiles(Pipeline* pipeline) { return pipeline->next(), unit{}; }
template <u32 Index, class Pipeline> RS_FN auto held_tile(const Pipeline* pipeline) { return pipeline->template held<Index>(); }

}  // namespace rs

#endif
