// The complex numbers of <hip/hip_complex.h> or <cuComplex.h>. Included with
//   HIPKERN_NAMED(before, after)  a name, with `hip` or `cu` between the two

typedef float2 HIPKERN_NAMED(, FloatComplex), HIPKERN_NAMED(, Complex);
typedef double2 HIPKERN_NAMED(, DoubleComplex);

#define HIPKERN_COMPLEX(Real, Name, suffix)                                                                 \
    HIPKERN_FALLBACK Real##2 HIPKERN_NAMED(make_, Name)(Real x, Real y) { return make_##Real##2(x, y); }    \
    HIPKERN_FALLBACK Real HIPKERN_NAMED(, Creal##suffix)(Real##2 a) { return a.x; }                         \
    HIPKERN_FALLBACK Real HIPKERN_NAMED(, Cimag##suffix)(Real##2 a) { return a.y; }                         \
    HIPKERN_FALLBACK Real HIPKERN_NAMED(, Cabs##suffix)(Real##2 a) { return hypot##suffix(a.x, a.y); }      \
    HIPKERN_FALLBACK Real##2 HIPKERN_NAMED(, Conj##suffix)(Real##2 a) { return make_##Real##2(a.x, -a.y); } \
    HIPKERN_FALLBACK Real##2 HIPKERN_NAMED(, Cadd##suffix)(Real##2 a, Real##2 b) {                          \
        return make_##Real##2(a.x + b.x, a.y + b.y);                                                        \
    }                                                                                                       \
    HIPKERN_FALLBACK Real##2 HIPKERN_NAMED(, Csub##suffix)(Real##2 a, Real##2 b) {                          \
        return make_##Real##2(a.x - b.x, a.y - b.y);                                                        \
    }                                                                                                       \
    HIPKERN_FALLBACK Real##2 HIPKERN_NAMED(, Cmul##suffix)(Real##2 a, Real##2 b) {                          \
        return make_##Real##2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                \
    }                                                                                                       \
    HIPKERN_FALLBACK Real##2 HIPKERN_NAMED(, Cfma##suffix)(Real##2 a, Real##2 b, Real##2 c) {               \
        return make_##Real##2(a.x * b.x - a.y * b.y + c.x, a.x * b.y + a.y * b.x + c.y);                    \
    }                                                                                                       \
    HIPKERN_FALLBACK Real##2 HIPKERN_NAMED(, Cdiv##suffix)(Real##2 a, Real##2 b) {                          \
        const Real size = hypot##suffix(b.x, b.y), x = b.x / size, y = b.y / size;                          \
        return make_##Real##2((a.x * x + a.y * y) / size, (a.y * x - a.x * y) / size);                      \
    }
HIPKERN_COMPLEX(float, FloatComplex, f)
HIPKERN_COMPLEX(double, DoubleComplex, )
#undef HIPKERN_COMPLEX

HIPKERN_FALLBACK float2 HIPKERN_NAMED(make_, Complex)(float x, float y) { return make_float2(x, y); }
HIPKERN_FALLBACK float2 HIPKERN_NAMED(, ComplexDoubleToFloat)(double2 a) { return make_float2(a.x, a.y); }
HIPKERN_FALLBACK double2 HIPKERN_NAMED(, ComplexFloatToDouble)(float2 a) { return make_double2(a.x, a.y); }

#undef HIPKERN_NAMED
