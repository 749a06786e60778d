// Which elements of a matrix each lane holds. It is what sm_80 does, since some programs rely on that.
//
// A matrix is seen as lines: the rows of A, the columns of B, and the longer side's of the sums. Each four lanes share
// one line of each block of 8. They go along it in steps, and in each step a lane takes a run of neighbours.
#ifndef HIPKERN_WMMA_LAYOUT_H
#define HIPKERN_WMMA_LAYOUT_H

#include <hipkern/lanes.h>

// On a GPU, elements stay in registers only if every index is a constant. On the CPU, that would only slow the compile.
#if defined(HIPKERN_CPU)
#define HIPKERN_WMMA_UNROLL _Pragma("GCC unroll 1")
#else
#define HIPKERN_WMMA_UNROLL _Pragma("unroll")
#endif

namespace hipkern {
namespace fragments {

constexpr unsigned warp_lanes = 32;

HIPKERN_FALLBACK wave::lanes whole_warp() { return wave::exactly(0xffffffffu); }

// `Paired` blocks take turns in a lane's elements. Otherwise one block ends before the next begins.
template <unsigned Lines, unsigned Length, unsigned Run, bool Paired> struct layout {
    static constexpr unsigned run = Run;
    static constexpr unsigned blocks = Lines / 8;
    static constexpr unsigned steps = Length / (4 * Run);
    static constexpr unsigned count = blocks * steps * run;

    // Which of a lane's runs that is.
    static HIPKERN_FUNCTION constexpr unsigned run_at(unsigned block, unsigned step) {
        return Paired ? block / 2 * 2 * steps + 2 * step + block % 2 : block * steps + step;
    }

    static HIPKERN_FUNCTION constexpr unsigned index(unsigned block, unsigned step, unsigned within) {
        return run_at(block, step) * run + within;
    }

    static HIPKERN_FUNCTION constexpr unsigned line(unsigned lane, unsigned block) { return 8 * block + lane / 4; }

    // Where the run starts in its line.
    static HIPKERN_FUNCTION constexpr unsigned start(unsigned lane, unsigned step) { return (4 * step + lane % 4) * run; }
};

}  // namespace fragments
}  // namespace hipkern

#endif
