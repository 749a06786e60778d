// The device functions of cuRAND. Included once for that and once for hipRAND, with
//   HIPKERN_RAND(rest)  a name, with `curand` or `hiprand` ahead of `rest`

#include <hipkern/random/distributions.h>

typedef hipkern::random::xorwow HIPKERN_RAND(State), HIPKERN_RAND(State_t), HIPKERN_RAND(StateXORWOW),
    HIPKERN_RAND(StateXORWOW_t);
typedef hipkern::random::philox HIPKERN_RAND(StatePhilox4_32_10), HIPKERN_RAND(StatePhilox4_32_10_t);

template <class State>
HIPKERN_FUNCTION void HIPKERN_RAND(_init)(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                                          State* state) {
    State own;
    own.seed(seed);
    own.skip_sequences(sequence);
    own.skip(offset);
    *state = own;
}

#define HIPKERN_DRAW(Result, rest, ...) \
    template <class State> HIPKERN_FUNCTION Result HIPKERN_RAND(rest)(State* state, ##__VA_ARGS__)

HIPKERN_DRAW(unsigned, ) { return state->next(); }
HIPKERN_DRAW(uint4, 4) { return state->next4(); }

HIPKERN_DRAW(float, _uniform) { return hipkern::random::unit(state->next()); }
HIPKERN_DRAW(double, _uniform_double) { return hipkern::random::uniform_double(*state); }
HIPKERN_DRAW(float4, _uniform4) {
    using hipkern::random::unit;
    const uint4 words = state->next4();
    return make_float4(unit(words.x), unit(words.y), unit(words.z), unit(words.w));
}
HIPKERN_DRAW(double2, _uniform2_double) {
    const uint4 words = state->next4();
    return make_double2(hipkern::random::unit(words.x, words.y), hipkern::random::unit(words.z, words.w));
}

HIPKERN_DRAW(float2, _normal2) { return hipkern::random::normals(*state); }
HIPKERN_DRAW(double2, _normal2_double) { return hipkern::random::normals(hipkern::random::four_words(*state)); }
HIPKERN_DRAW(float4, _normal4) {
    const uint4 words = state->next4();
    const float2 low = hipkern::random::normals(words.x, words.y), high = hipkern::random::normals(words.z, words.w);
    return make_float4(low.x, low.y, high.x, high.y);
}

#define HIPKERN_NORMALS(Real, suffix)                                                                           \
    HIPKERN_DRAW(Real##2, _log_normal2##suffix, Real mean, Real deviation) {                                    \
        const Real##2 two = HIPKERN_RAND(_normal2##suffix)(state);                                              \
        return make_##Real##2(exp(mean + deviation * two.x), exp(mean + deviation * two.y));                    \
    }                                                                                                           \
    HIPKERN_DRAW(Real, _normal##suffix) {                                                                       \
        return hipkern::random::one_of_two(1, state->boxmuller_flag##suffix, state->boxmuller_extra##suffix,    \
                                           [=] { return HIPKERN_RAND(_normal2##suffix)(state); });              \
    }                                                                                                           \
    HIPKERN_DRAW(Real, _log_normal##suffix, Real mean, Real deviation) {                                        \
        return hipkern::random::one_of_two(2, state->boxmuller_flag##suffix, state->boxmuller_extra##suffix,    \
                                           [=] { return HIPKERN_RAND(_log_normal2##suffix)(state, mean, deviation); }); \
    }
HIPKERN_NORMALS(float, )
HIPKERN_NORMALS(double, _double)

#undef HIPKERN_NORMALS
#undef HIPKERN_DRAW
#undef HIPKERN_RAND
