// For a file that has its own `+=` and the like on vectors. hipRTC's vectors have those as members, which would make
// each use ambiguous. So the file gets types that hide them, under names that compile/dialect/own.rs gives out.
#if !defined(HIPKERN_PARTS_OWN_VECTORS_H) && defined(HIPKERN_AMD)
#define HIPKERN_PARTS_OWN_VECTORS_H

#define HIPKERN_OWN_VECTOR(name, arguments, ...)                                          \
    struct own_##name : name {                                                            \
        typedef name hipkern_base;                                                        \
        struct hipkern_never;                                                             \
        using hipkern_base::hipkern_base;                                                 \
        own_##name() = default;                                                           \
        HIPKERN_FUNCTION own_##name(const name& other) : name(other) {}                   \
        void operator+=(hipkern_never); void operator-=(hipkern_never);                   \
        void operator*=(hipkern_never); void operator/=(hipkern_never);                   \
    };                                                                                    \
    HIPKERN_FALLBACK own_##name own_make_##name(__VA_ARGS__) { return make_##name arguments; }
#define HIPKERN_OWN_VECTORS(stem, Type)                          \
    HIPKERN_OWN_VECTOR(stem##2, (x, y), Type x, Type y)          \
    HIPKERN_OWN_VECTOR(stem##3, (x, y, z), Type x, Type y, Type z) \
    HIPKERN_OWN_VECTOR(stem##4, (x, y, z, w), Type x, Type y, Type z, Type w)
HIPKERN_OWN_VECTORS(float, float)
HIPKERN_OWN_VECTORS(double, double)
HIPKERN_OWN_VECTORS(int, int)
HIPKERN_OWN_VECTORS(uint, unsigned)
#undef HIPKERN_OWN_VECTORS
#undef HIPKERN_OWN_VECTOR

#endif
