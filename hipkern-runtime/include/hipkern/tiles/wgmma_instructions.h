// Hopper's `wgmma`, for each width and kind. It names every one of its sums in the instruction.
#ifndef HIPKERN_TILES_WGMMA_INSTRUCTIONS_H
#define HIPKERN_TILES_WGMMA_INSTRUCTIONS_H

#include <hipkern/tiles/mma.h>

#define RS_SUMS_32 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define RS_SUMS_64 RS_SUMS_32 ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define RS_SUMS_96 RS_SUMS_64 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define RS_SUMS_128 RS_SUMS_96 ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define RS_SUMS_160 RS_SUMS_128 ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79"
#define RS_SUMS_192 RS_SUMS_160 ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define RS_SUMS_224 RS_SUMS_192 ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111"
#define RS_SUMS_256 RS_SUMS_224 ", %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

#define RS_TIED_RUNS(kind, at) kind(upper[at].items[0]), kind(upper[at].items[1]), kind(lower[at].items[0]), kind(lower[at].items[1])
#define RS_TIED_FROM(kind, at) RS_TIED_RUNS(kind, at), RS_TIED_RUNS(kind, at + 1), RS_TIED_RUNS(kind, at + 2), RS_TIED_RUNS(kind, at + 3)
#define RS_TIED_32(kind) RS_TIED_FROM(kind, 0)
#define RS_TIED_64(kind) RS_TIED_32(kind), RS_TIED_FROM(kind, 4)
#define RS_TIED_96(kind) RS_TIED_64(kind), RS_TIED_FROM(kind, 8)
#define RS_TIED_128(kind) RS_TIED_96(kind), RS_TIED_FROM(kind, 12)
#define RS_TIED_160(kind) RS_TIED_128(kind), RS_TIED_FROM(kind, 16)
#define RS_TIED_192(kind) RS_TIED_160(kind), RS_TIED_FROM(kind, 20)
#define RS_TIED_224(kind) RS_TIED_192(kind), RS_TIED_FROM(kind, 24)
#define RS_TIED_256(kind) RS_TIED_224(kind), RS_TIED_FROM(kind, 28)

#define RS_WGMMA(N, form, kind, adds_at, operands, ...) \
    asm volatile("{.reg .pred adds; setp.ne.b32 adds, " adds_at ", 0;" \
                 "wgmma.mma_async.sync.aligned.m64n" #N form " {" RS_SUMS_##N "}, " operands ";}" \
                 : RS_TIED_##N(kind) \
                 : "r"(adds), "l"(b), "n"(u32(SecondTurns)), __VA_ARGS__)

// Its further arguments are the numbers of the operands that follow the sums.
#define RS_WIDTH(N, adds_at, b_at, b_turns, a_at, second, third, fourth) \
    template <> struct wgmma<N> { \
        template <u32 Kind, bool FirstTurns, bool SecondTurns, class Run> \
        static RS_FN void run(Run* upper, Run* lower, u64 a, u64 b, u32 adds) { \
            if constexpr (Kind == kinds::of_f16) \
                RS_WGMMA(N, "k16.f32.f16.f16", "+f", adds_at, a_at ", " b_at ", adds, 1, 1, " second ", " b_turns, "l"(a), "n"(u32(FirstTurns))); \
            if constexpr (Kind == kinds::of_bf16) \
                RS_WGMMA(N, "k16.f32.bf16.bf16", "+f", adds_at, a_at ", " b_at ", adds, 1, 1, " second ", " b_turns, "l"(a), "n"(u32(FirstTurns))); \
            if constexpr (Kind == kinds::of_tf32) RS_WGMMA(N, "k8.f32.tf32.tf32", "+f", adds_at, a_at ", " b_at ", adds, 1, 1", "l"(a)); \
            if constexpr (Kind == kinds::of_e4m3) RS_WGMMA(N, "k32.f32.e4m3.e4m3", "+f", adds_at, a_at ", " b_at ", adds, 1, 1", "l"(a)); \
            if constexpr (Kind == kinds::of_e5m2) RS_WGMMA(N, "k32.f32.e5m2.e5m2", "+f", adds_at, a_at ", " b_at ", adds, 1, 1", "l"(a)); \
            if constexpr (Kind == kinds::of_i8) RS_WGMMA(N, "k32.s32.s8.s8", "+r", adds_at, a_at ", " b_at ", adds", "l"(a)); \
        } \
        template <u32 Kind, bool, bool SecondTurns, class Run> static RS_FN void run(Run* upper, Run* lower, fragment a, u64 b, u32 adds) { \
            if constexpr (Kind == kinds::of_f16) \
                RS_WGMMA(N, "k16.f32.f16.f16", "+f", adds_at, "{" a_at ", " second ", " third ", " fourth "}, " b_at ", adds, 1, 1, " b_turns, \
                         "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3])); \
            else \
                RS_WGMMA(N, "k16.f32.bf16.bf16", "+f", adds_at, "{" a_at ", " second ", " third ", " fourth "}, " b_at ", adds, 1, 1, " b_turns, \
                         "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3])); \
        } \
    };

namespace rs::tiles {

// `run` starts to make 64 x `N` sums, or to add to them. An operand that turns does not have its depth along its lines.
template <u32 N> struct wgmma;

RS_WIDTH(32, "%16", "%17", "%18", "%19", "%20", "%21", "%22")
RS_WIDTH(64, "%32", "%33", "%34", "%35", "%36", "%37", "%38")
RS_WIDTH(96, "%48", "%49", "%50", "%51", "%52", "%53", "%54")
RS_WIDTH(128, "%64", "%65", "%66", "%67", "%68", "%69", "%70")
RS_WIDTH(160, "%80", "%81", "%82", "%83", "%84", "%85", "%86")
RS_WIDTH(192, "%96", "%97", "%98", "%99", "%100", "%101", "%102")
RS_WIDTH(224, "%112", "%113", "%114", "%115", "%116", "%117", "%118")
RS_WIDTH(256, "%128", "%129", "%130", "%131", "%132", "%133", "%134")

}  // namespace rs::tiles

#endif
