// The product of two fragments by plain arithmetic over shuffles.
#ifndef HIPKERN_WMMA_PLAIN_H
#define HIPKERN_WMMA_PLAIN_H

#include <hipkern/wmma/elements.h>
#include <hipkern/wmma/layout.h>

// One copy serves all of a CPU program's products.
#if defined(HIPKERN_CPU)
#define HIPKERN_WMMA_PLAIN __attribute__((noinline))
#else
#define HIPKERN_WMMA_PLAIN HIPKERN_FUNCTION
#endif

namespace hipkern {
namespace fragments {

// The values of an operand's elements in the lane `source`.
template <class Type, unsigned Count>
HIPKERN_FUNCTION array<typename operand<Type>::sum, Count> values_in(unsigned source,
                                                                     const typename operand<Type>::stored* own) {
    array<typename operand<Type>::stored, Count> elements;
    copy_bytes(&elements, own, sizeof(elements));
    elements = wave::shuffle(wave::from_lane, whole_warp(), elements, source, warp_lanes);
    array<typename operand<Type>::sum, Count> values;
    HIPKERN_WMMA_UNROLL
    for (unsigned index = 0; index < Count; index++) values[index] = operand<Type>::value(elements[index]);
    return values;
}

// `sum` and the products of the runs that one lane has of a line of each operand.
template <class Major, class Minor, class Sum>
HIPKERN_FUNCTION Sum dot(Sum sum, const Sum* major, unsigned major_block, const Sum* minor, unsigned minor_block) {
    HIPKERN_WMMA_UNROLL
    for (unsigned at = 0; at < Major::steps * Major::run; at++) {
        const unsigned step = at / Major::run;
        const unsigned within = at % Major::run;
        sum += major[Major::index(major_block, step, within)] * minor[Minor::index(minor_block, step, within)];
    }
    return sum;
}

// `Major`, `Minor` and `Sums` are layouts. The lines of `major` are those of the sums, and those of `minor` run across.
template <class Type, class Major, class Minor, class Sums, class Stored>
HIPKERN_WMMA_PLAIN array<typename operand<Type>::sum, Sums::count> plain_product(const Stored* major, const Stored* minor) {
    const unsigned lane = wave::lane();
    array<typename operand<Type>::sum, Sums::count> sums = {};
    // Each of the four lanes that share a line has a quarter of it.
#if !defined(HIPKERN_CPU)
#pragma unroll 1
#endif
    for (unsigned quarter = 0; quarter < 4; quarter++) {
        const auto lines = values_in<Type, Major::count>(4 * Sums::line(lane, 0) + quarter, major);
        HIPKERN_WMMA_UNROLL
        for (unsigned within = 0; within < Sums::run; within++) {
            const auto across = values_in<Type, Minor::count>(4 * (Sums::start(lane, 0) + within) + quarter, minor);
            HIPKERN_WMMA_UNROLL
            for (unsigned at = 0; at < Sums::blocks * Sums::steps; at++) {
                const unsigned block = at / Sums::steps;
                const unsigned step = at % Sums::steps;
                auto& sum = sums[Sums::index(block, step, within)];
                sum = fragments::dot<Major, Minor>(sum, lines.items, block, across.items, step);
            }
        }
    }
    return sums;
}

}  // namespace fragments
}  // namespace hipkern

#undef HIPKERN_WMMA_PLAIN

#endif
