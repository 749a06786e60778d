// Integer intrinsics and bit casts. Both GPU compilers have them.
#ifndef HIPKERN_PARTS_BITS_H
#define HIPKERN_PARTS_BITS_H
#if defined(HIPKERN_CPU)

HIPKERN_FALLBACK int __popc(unsigned a) { return __builtin_popcount(a); }
HIPKERN_FALLBACK int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
HIPKERN_FALLBACK int __clz(int a) { return a ? __builtin_clz(a) : 32; }
HIPKERN_FALLBACK int __clzll(long long a) { return a ? __builtin_clzll(a) : 64; }
HIPKERN_FALLBACK int __ffs(int a) { return __builtin_ffs(a); }
HIPKERN_FALLBACK int __ffsll(long long a) { return __builtin_ffsll(a); }

HIPKERN_FALLBACK unsigned long long __brevll(unsigned long long a) {
    a = (a >> 1 & 0x5555555555555555) | (a & 0x5555555555555555) << 1;
    a = (a >> 2 & 0x3333333333333333) | (a & 0x3333333333333333) << 2;
    a = (a >> 4 & 0x0f0f0f0f0f0f0f0f) | (a & 0x0f0f0f0f0f0f0f0f) << 4;
    return __builtin_bswap64(a);
}
HIPKERN_FALLBACK unsigned __brev(unsigned a) { return __brevll(a) >> 32; }

HIPKERN_FALLBACK unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
    const unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int at = 0; at < 4; at++) result |= (bytes >> 8 * (picks >> 4 * at & 7) & 0xff) << 8 * at;
    return result;
}

HIPKERN_FALLBACK unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return ((unsigned long long)high << 32 | low) << min(shift, 32u) >> 32;
}
HIPKERN_FALLBACK unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return ((unsigned long long)high << 32 | low) >> min(shift, 32u);
}
HIPKERN_FALLBACK unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_lc(low, high, shift & 31);
}
HIPKERN_FALLBACK unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_rc(low, high, shift & 31);
}

HIPKERN_FALLBACK int __mulhi(int a, int b) { return (long long)a * b >> 32; }
HIPKERN_FALLBACK unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
HIPKERN_FALLBACK long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
HIPKERN_FALLBACK unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned __int128)a * b >> 64;
}
HIPKERN_FALLBACK int __mul24(int a, int b) {
    return (long long)((int)((unsigned)a << 8) >> 8) * ((int)((unsigned)b << 8) >> 8);
}
HIPKERN_FALLBACK unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }

HIPKERN_FALLBACK unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
HIPKERN_FALLBACK unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }

HIPKERN_FALLBACK int __float_as_int(float a) { return hipkern::bit_cast<int>(a); }
HIPKERN_FALLBACK unsigned __float_as_uint(float a) { return hipkern::bit_cast<unsigned>(a); }
HIPKERN_FALLBACK float __int_as_float(int a) { return hipkern::bit_cast<float>(a); }
HIPKERN_FALLBACK float __uint_as_float(unsigned a) { return hipkern::bit_cast<float>(a); }
HIPKERN_FALLBACK long long __double_as_longlong(double a) { return hipkern::bit_cast<long long>(a); }
HIPKERN_FALLBACK double __longlong_as_double(long long a) { return hipkern::bit_cast<double>(a); }
HIPKERN_FALLBACK int __double2hiint(double a) { return __double_as_longlong(a) >> 32; }
HIPKERN_FALLBACK int __double2loint(double a) { return __double_as_longlong(a); }
HIPKERN_FALLBACK double __hiloint2double(int high, int low) {
    return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low);
}

#endif

// hipRTC's own give 0 or 1, or overflow. Clang prefers an overload that has `enable_if`.
#if defined(HIPKERN_AMD)
#define HIPKERN_MEAN __attribute__((enable_if(true, ""))) HIPKERN_FUNCTION
#elif defined(HIPKERN_CPU)
#define HIPKERN_MEAN HIPKERN_FALLBACK
#endif
#if defined(HIPKERN_MEAN)
HIPKERN_MEAN int __hadd(int a, int b) { return ((long long)a + b) >> 1; }
HIPKERN_MEAN int __rhadd(int a, int b) { return ((long long)a + b + 1) >> 1; }
HIPKERN_MEAN unsigned __uhadd(unsigned a, unsigned b) { return ((unsigned long long)a + b) >> 1; }
HIPKERN_MEAN unsigned __urhadd(unsigned a, unsigned b) { return ((unsigned long long)a + b + 1) >> 1; }
#undef HIPKERN_MEAN
#endif

// hipRTC has overloads for f16 in the unnamed namespace. For code in there, they would hide this.
#if defined(HIPKERN_AMD)
namespace {
using ::__hadd;
}
#endif

#endif
