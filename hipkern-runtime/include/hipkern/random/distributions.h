// From a generator's words to floats. Each takes as many words as cuRAND's function does, in its order.
#ifndef HIPKERN_RANDOM_DISTRIBUTIONS_H
#define HIPKERN_RANDOM_DISTRIBUTIONS_H

#include <hipkern/random/philox.h>
#include <hipkern/random/xorwow.h>

namespace hipkern {
namespace random {

constexpr double word_step = 1.0 / (1ull << 32), double_step = 1.0 / (1ull << 53), turn = 6.283185307179586;

// Both are above 0, and at most 1.
HIPKERN_FALLBACK float unit(unsigned word) { return (float)word * (float)word_step + (float)(word_step / 2); }
HIPKERN_FALLBACK double unit(unsigned low, unsigned high) {
    return (double)(low ^ (unsigned long long)high << 21) * double_step + double_step / 2;
}

HIPKERN_FALLBACK uint4 four_words(philox& state) { return state.next4(); }
HIPKERN_FALLBACK uint4 four_words(xorwow& state) {
    const unsigned a = state.next(), b = state.next(), c = state.next();
    return make_uint4(a, b, c, state.next());
}

HIPKERN_FALLBACK double uniform_double(philox& state) { return (state.next() + 1.0) * word_step; }
HIPKERN_FALLBACK double uniform_double(xorwow& state) {
    const unsigned low = state.next();
    return unit(low, state.next());
}

// Box and Muller's.
HIPKERN_FALLBACK float2 normals(unsigned first, unsigned second) {
    const float radius = sqrtf(-2 * logf(unit(first))), angle = unit(second) * (float)turn;
    return make_float2(radius * __sinf(angle), radius * __cosf(angle));
}
HIPKERN_FALLBACK double2 normals(uint4 words) {
    const double radius = sqrt(-2 * log(unit(words.x, words.y))), angle = unit(words.z, words.w) * turn;
    return make_double2(radius * sin(angle), radius * cos(angle));
}

template <class State> HIPKERN_FUNCTION float2 normals(State& state) {
    const unsigned first = state.next();
    return normals(first, state.next());
}

// Gives one of a pair, and keeps the other for the next call of that `kind`.
template <class Real, class Draw> HIPKERN_FUNCTION Real one_of_two(int kind, int& kept_kind, Real& kept, Draw draw) {
    if (kept_kind == kind) return kept_kind = 0, kept;
    const auto two = draw();
    kept_kind = kind;
    kept = two.y;
    return two.x;
}

}  // namespace random
}  // namespace hipkern

// Only these two have the same name in cuRAND and hipRAND.
template <class State> HIPKERN_FUNCTION auto skipahead(unsigned long long count, State* state) -> decltype(state->skip(count)) {
    state->skip(count);
}
template <class State>
HIPKERN_FUNCTION auto skipahead_sequence(unsigned long long count, State* state) -> decltype(state->skip(count)) {
    state->skip_sequences(count);
}

#endif
