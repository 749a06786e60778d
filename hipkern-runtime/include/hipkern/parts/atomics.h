// Every atomic function on every 32- and 64-bit number type. Where the compiler has its own, that
// one is used. All are relaxed, as on a GPU.
#ifndef HIPKERN_PARTS_ATOMICS_H
#define HIPKERN_PARTS_ATOMICS_H

namespace hipkern {
namespace atomic {

template <class Type> using bits_of = typename unsigned_of<sizeof(Type)>::type;

template <class Bits> HIPKERN_FUNCTION Bits swap_if(Bits* at, Bits expected, Bits value) {
#if defined(HIPKERN_NVIDIA)
    return atomicCAS(at, expected, value);
#else
    hipkern::poll();
    __atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
#endif
}

// Replaces the value with `change(value)`, and returns the old one.
template <class Type, class Change> HIPKERN_FUNCTION Type update(Type* at, Change change) {
    typedef bits_of<Type> Bits;
    Bits seen = *(volatile Bits*)at, expected;
    do {
        expected = seen;
        seen = swap_if((Bits*)at, expected, bit_cast<Bits, Type>(change(bit_cast<Type>(expected))));
    } while (seen != expected);
    return bit_cast<Type>(seen);
}

}  // namespace atomic
}  // namespace hipkern

// The pointer's type is spelled out, not deduced, so that a slice converts to it.
#define HIPKERN_ATOMIC(name, Type, result) \
    HIPKERN_FALLBACK Type name(Type* at, Type value) { return result; }
#define HIPKERN_ATOMIC_LOOP(name, Type, changed) \
    HIPKERN_ATOMIC(name, Type, hipkern::atomic::update(at, [=](Type old) -> Type { return changed; }))

// An operation that is one instruction on the type's bits.
#if defined(HIPKERN_NVIDIA)
#define HIPKERN_ATOMIC_BITS(name, builtin, Type)                                                 \
    HIPKERN_ATOMIC(name, Type, hipkern::bit_cast<Type>(name((hipkern::atomic::bits_of<Type>*)at, \
                                                            hipkern::bit_cast<hipkern::atomic::bits_of<Type>>(value))))
#else
#define HIPKERN_ATOMIC_BITS(name, builtin, Type)                                                                      \
    HIPKERN_ATOMIC(name, Type, (hipkern::poll(), hipkern::bit_cast<Type>(builtin((hipkern::atomic::bits_of<Type>*)at, \
                                    hipkern::bit_cast<hipkern::atomic::bits_of<Type>>(value), __ATOMIC_RELAXED))))
#endif

#define HIPKERN_ATOMIC_CAS(Type)                                                                                     \
    HIPKERN_FALLBACK Type atomicCAS(Type* at, Type expected, Type value) {                                           \
        typedef hipkern::atomic::bits_of<Type> Bits;                                                                 \
        return hipkern::bit_cast<Type>(                                                                              \
            hipkern::atomic::swap_if((Bits*)at, hipkern::bit_cast<Bits>(expected), hipkern::bit_cast<Bits>(value))); \
    }

#define HIPKERN_ATOMIC_NUMBER(Type)                            \
    HIPKERN_ATOMIC_CAS(Type)                                   \
    HIPKERN_ATOMIC_BITS(atomicExch, __atomic_exchange_n, Type) \
    HIPKERN_ATOMIC_LOOP(atomicMin, Type, min(old, value))      \
    HIPKERN_ATOMIC_LOOP(atomicMax, Type, max(old, value))

#define HIPKERN_ATOMIC_INTEGER(Type)                         \
    HIPKERN_ATOMIC_NUMBER(Type)                              \
    HIPKERN_ATOMIC_BITS(atomicAdd, __atomic_fetch_add, Type) \
    HIPKERN_ATOMIC_BITS(atomicAnd, __atomic_fetch_and, Type) \
    HIPKERN_ATOMIC_BITS(atomicOr, __atomic_fetch_or, Type)   \
    HIPKERN_ATOMIC_BITS(atomicXor, __atomic_fetch_xor, Type) \
    HIPKERN_ATOMIC(atomicSub, Type, atomicAdd(at, (Type)(0 - (hipkern::atomic::bits_of<Type>)value)))

#define HIPKERN_ATOMIC_REAL(Type)                               \
    HIPKERN_ATOMIC_NUMBER(Type)                                 \
    HIPKERN_ATOMIC_LOOP(atomicAdd, Type, old + value)           \
    HIPKERN_ATOMIC(atomicSub, Type, atomicAdd(at, -value))      \
    HIPKERN_ATOMIC(unsafeAtomicAdd, Type, atomicAdd(at, value)) \
    HIPKERN_ATOMIC(unsafeAtomicMin, Type, atomicMin(at, value)) \
    HIPKERN_ATOMIC(unsafeAtomicMax, Type, atomicMax(at, value)) \
    HIPKERN_ATOMIC(safeAtomicAdd, Type, atomicAdd(at, value))

HIPKERN_ATOMIC_CAS(unsigned short)
HIPKERN_ATOMIC_INTEGER(unsigned)
HIPKERN_ATOMIC_INTEGER(unsigned long long)
HIPKERN_ATOMIC_INTEGER(int)
HIPKERN_ATOMIC_INTEGER(long)
HIPKERN_ATOMIC_INTEGER(unsigned long)
HIPKERN_ATOMIC_INTEGER(long long)
HIPKERN_ATOMIC_REAL(float)
HIPKERN_ATOMIC_REAL(double)
HIPKERN_ATOMIC_LOOP(atomicInc, unsigned, old >= value ? 0 : old + 1)
HIPKERN_ATOMIC_LOOP(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
HIPKERN_FALLBACK void atomicAddNoRet(float* at, float value) { atomicAdd(at, value); }

// In no SDK, but so often copied from file to file that some leave them out.
HIPKERN_ATOMIC(atomicMaxFloat, float, atomicMax(at, value))
HIPKERN_ATOMIC(atomicMinFloat, float, atomicMin(at, value))
HIPKERN_FALLBACK int atomicAggInc(int* at) { return atomicAdd(at, 1); }
HIPKERN_FALLBACK unsigned atomicAggInc(unsigned* at) { return atomicAdd(at, 1u); }

// The plain function serves for a narrower scope, and on the CPU for every scope.
#define HIPKERN_ATOMIC_SCOPE(name, scope) \
    template <class... Args>              \
    HIPKERN_FUNCTION auto name##scope(Args... args) -> decltype(name(args...)) { return name(args...); }
#define HIPKERN_ATOMIC_SCOPES(scope)                                               \
    HIPKERN_ATOMIC_SCOPE(atomicAdd, scope) HIPKERN_ATOMIC_SCOPE(atomicSub, scope)  \
    HIPKERN_ATOMIC_SCOPE(atomicMin, scope) HIPKERN_ATOMIC_SCOPE(atomicMax, scope)  \
    HIPKERN_ATOMIC_SCOPE(atomicExch, scope) HIPKERN_ATOMIC_SCOPE(atomicCAS, scope) \
    HIPKERN_ATOMIC_SCOPE(atomicAnd, scope) HIPKERN_ATOMIC_SCOPE(atomicOr, scope)   \
    HIPKERN_ATOMIC_SCOPE(atomicInc, scope) HIPKERN_ATOMIC_SCOPE(atomicDec, scope)  \
    HIPKERN_ATOMIC_SCOPE(atomicXor, scope)
HIPKERN_ATOMIC_SCOPES(_block)
#if defined(HIPKERN_CPU)
HIPKERN_ATOMIC_SCOPES(_system)
#endif

#undef HIPKERN_ATOMIC
#undef HIPKERN_ATOMIC_BITS
#undef HIPKERN_ATOMIC_CAS
#undef HIPKERN_ATOMIC_INTEGER
#undef HIPKERN_ATOMIC_LOOP
#undef HIPKERN_ATOMIC_NUMBER
#undef HIPKERN_ATOMIC_REAL
#undef HIPKERN_ATOMIC_SCOPE
#undef HIPKERN_ATOMIC_SCOPES

// hipRTC has overloads for f16 in the unnamed namespace. For code in there, they would hide this.
#if defined(HIPKERN_AMD)
namespace {
using ::unsafeAtomicAdd;
}
#endif

#endif
