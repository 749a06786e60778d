// The math functions that both GPU compilers have and libm lacks.
#ifndef HIPKERN_PARTS_SPECIAL_MATH_H
#define HIPKERN_PARTS_SPECIAL_MATH_H
#if defined(HIPKERN_CPU)

HIPKERN_FALLBACK double sinpi(double x) {
    const double whole = rint(x), sine = sin((x - whole) * M_PI);
    return x == whole && isfinite(x) ? copysign(0.0, x) : fmod(whole, 2.0) == 0 ? sine : -sine;
}
HIPKERN_FALLBACK double cospi(double x) {
    const double turn = fabs(remainder(x, 2.0));
    return turn < 0.25 ? cos(turn * M_PI) : sin((0.5 - turn) * M_PI);
}

// Newton's method on log(erfc(x)), which is concave, so that it closes in from the first guess.
template <int = 0> inline double erfcinv(double y) {
    if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
    if (y > 1) return -erfcinv(2 - y);
    double x = fmin(sqrt(-log(y)), 27.2);
    for (int step = 0; step < 12; step++) {
        const double tail = erfc(x);
        x += log(tail / y) * (tail / exp(-x * x)) / M_2_SQRTPI;
    }
    return x;
}
template <int = 0> inline double erfinv(double y) {
    if (!(fabs(y) < 0.5)) return copysign(erfcinv(1 - fabs(y)), y);
    double x = y / M_2_SQRTPI;
    for (int step = 0; step < 5; step++) x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
    return x;
}

HIPKERN_FALLBACK double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }
HIPKERN_FALLBACK double normcdfinv(double y) { return -M_SQRT2 * erfcinv(2 * y); }
HIPKERN_FALLBACK double rcbrt(double x) { return 1 / cbrt(x); }
HIPKERN_FALLBACK double rhypot(double x, double y) { return 1 / hypot(x, y); }
HIPKERN_FALLBACK double norm3d(double x, double y, double z) { return hypot(hypot(x, y), z); }
HIPKERN_FALLBACK double rnorm3d(double x, double y, double z) { return 1 / norm3d(x, y, z); }
HIPKERN_FALLBACK double norm4d(double x, double y, double z, double w) { return hypot(hypot(x, y), hypot(z, w)); }
HIPKERN_FALLBACK double rnorm4d(double x, double y, double z, double w) { return 1 / norm4d(x, y, z, w); }
HIPKERN_FALLBACK void sincospi(double x, double* sine, double* cosine) { *sine = sinpi(x), *cosine = cospi(x); }

#define HIPKERN_IN_FLOAT(name)                                          \
    HIPKERN_FALLBACK float name##f(float x) { return name((double)x); } \
    HIPKERN_FALLBACK float name(float x) { return name((double)x); }
HIPKERN_IN_FLOAT(sinpi) HIPKERN_IN_FLOAT(cospi) HIPKERN_IN_FLOAT(erfcinv) HIPKERN_IN_FLOAT(erfinv)
HIPKERN_IN_FLOAT(normcdf) HIPKERN_IN_FLOAT(normcdfinv) HIPKERN_IN_FLOAT(rcbrt)
#undef HIPKERN_IN_FLOAT
HIPKERN_FALLBACK float rhypotf(float x, float y) { return rhypot(x, y); }
HIPKERN_FALLBACK float norm3df(float x, float y, float z) { return norm3d(x, y, z); }
HIPKERN_FALLBACK float rnorm3df(float x, float y, float z) { return rnorm3d(x, y, z); }
HIPKERN_FALLBACK float norm4df(float x, float y, float z, float w) { return norm4d(x, y, z, w); }
HIPKERN_FALLBACK float rnorm4df(float x, float y, float z, float w) { return rnorm4d(x, y, z, w); }
HIPKERN_FALLBACK void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }

#endif
#endif
