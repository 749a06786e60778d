// What the C++ calls that takes the place of inline PTX on AMD and the CPU. compile/ptx writes that.
#if !defined(HIPKERN_PARTS_PTX_H) && !defined(HIPKERN_NVIDIA)
#define HIPKERN_PARTS_PTX_H

#include <hipkern/lanes.h>
#include <hipkern/narrow/codecs.h>
#include <hipkern/narrow/directed.h>
#include <hipkern/parts/memory.h>

#define HIPKERN_FROM_PTX do
// The assembler sees it only if a kernel reaches it.
#define HIPKERN_ONLY_ON_NVIDIA(name) \
    __asm volatile(".error \"`" name "` is inline PTX, which runs only on NVIDIA GPUs; add a branch for this target\"" ::: "memory")

namespace hipkern {
namespace ptx {

typedef unsigned long long bits;

template <class Type> struct bare { typedef Type type; };
template <class Type> struct bare<Type&> : bare<Type> {};
template <class Type> struct bare<volatile Type> : bare<Type> {};

// A register that holds `value`. A signed one has its sign in the upper bits.
template <class Type, when<number<Type>::integer> = 0> HIPKERN_FUNCTION bits put(Type value) { return value; }
template <class Type, when<!number<Type>::integer> = 0> HIPKERN_FUNCTION bits put(Type value) {
    typename unsigned_of<sizeof(Type)>::type word;
    copy_bytes(&word, &value, sizeof(Type));
    return word;
}

template <class Type> HIPKERN_FUNCTION Type get(bits from) {
    Type value;
    copy_bytes((void*)&value, &from, sizeof(Type));
    return value;
}

// The type in which an operand of the type `Type` meets a constraint that stands for `Plain`.
template <class Plain, class Type>
using operand = typename choose<number<Plain>::real || kind_of<Type>::compound, Plain, Type>::type;

template <class Plain, class Type> HIPKERN_FUNCTION bits in(Type value) { return put((operand<Plain, Type>)value); }
template <class Plain, class Place, class Type = operand<Plain, typename bare<Place>::type>>
HIPKERN_FUNCTION Type out(bits from) {
    return get<Type>(from);
}

// Integers.

HIPKERN_FALLBACK unsigned lop3(unsigned a, unsigned b, unsigned c, unsigned table) {
    unsigned result = 0;
#pragma GCC unroll 8
    for (int row = 0; row < 8; row++)
        if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

// The top bit of each pick asks for that byte's sign in place of it.
HIPKERN_FALLBACK unsigned prmt(unsigned low, unsigned high, unsigned picks) {
    unsigned result = 0;
#pragma GCC unroll 4
    for (int at = 0; at < 4; at++) {
        const unsigned pick = picks >> 4 * at, byte = (pick & 4 ? high : low) >> 8 * (pick & 3) & 0xff;
        result |= (pick & 8 ? (byte >> 7) * 0xff : byte) << 8 * at;
    }
    return result;
}

template <class Type> HIPKERN_FUNCTION bits high(Type a, Type b) {
    return (bits)((u128)(i128)a * (u128)(i128)b >> 8 * sizeof(Type));
}

template <class Type> HIPKERN_FUNCTION Type shr(Type a, unsigned count) {
    return count < 8 * sizeof(Type) ? a >> count : a >> (8 * sizeof(Type) - 1) >> 1;
}

HIPKERN_FALLBACK bits lowest_ones(unsigned count) { return count < 64 ? (1ull << count) - 1 : ~0ull; }

// Only a word takes its place and its length modulo 256.
template <class Type> HIPKERN_FUNCTION unsigned count_for(unsigned count) { return sizeof(Type) == 4 ? count & 255 : count; }

template <class Type> HIPKERN_FUNCTION bits bfe(Type a, unsigned place, unsigned length) {
    length = count_for<Type>(length);
    const bits mask = lowest_ones(length), field = put(shr(a, count_for<Type>(place))) & mask;
    const bool is_negative = (Type)-1 < (Type)1 && (field & ~(mask >> 1));
    return is_negative ? field | ~mask : field;
}

template <class Type> HIPKERN_FUNCTION bits bfi(Type field, Type into, unsigned place, unsigned length) {
    place = count_for<Type>(place);
    if (place >= 64) return into;
    const bits mask = lowest_ones(count_for<Type>(length)) << place;
    return (into & ~mask) | ((bits)field << place & mask);
}

template <class Left, class Right> HIPKERN_FUNCTION int dp4a(Left a, Right b) {
    int sum = 0;
#pragma GCC unroll 4
    for (int shift = 0; shift < 32; shift += 8)
        sum += (int)((Left)((unsigned)a << shift) >> 24) * (int)((Right)((unsigned)b << shift) >> 24);
    return sum;
}

template <class Integer, class Type> HIPKERN_FUNCTION Integer saturate(Type value) {
    const bool is_signed = (Integer)-1 < (Integer)1;
    const i128 most = lowest_ones(8 * sizeof(Integer) - is_signed), least = is_signed ? -most - 1 : 0;
    return (Integer)((i128)value < least ? least : (i128)value > most ? most : (i128)value);
}

// Floats.

HIPKERN_FALLBACK float flush(float a) { return put(a) & 0x7f800000 ? a : get<float>(put(a) & 0x80000000); }

template <class Real> HIPKERN_FUNCTION Real to_unit(Real a) { return a > 0 ? (a < 1 ? a : 1) : 0; }

HIPKERN_FALLBACK unsigned to_tf32(float a) { return (put(a) + (isfinite(a) ? 0x1000 : 0)) & 0xffffe000; }

template <class Integer, class Real> HIPKERN_FUNCTION Integer to_integer(Real a, narrow::rounding mode) {
    const bool is_marked = a != a && (sizeof(Real) == 8 || sizeof(Integer) == 8);
    return is_marked ? (Integer)(1ull << (8 * sizeof(Integer) - 1)) : narrow::to_integer<Integer>(a, mode);
}

// Lanes.

HIPKERN_FALLBACK unsigned lane_in_warp() { return wave::lane(); }

// The lane that `shfl` reads, or -1 if that is out of range. `kind` is a `wave::shuffle_kind`.
HIPKERN_FALLBACK int source(int kind, int own, unsigned operand, unsigned limits) {
    const int step = operand & 31, segment = limits >> 8 & 31, first = own & segment;
    const int last = first | (limits & 31 & ~segment);
    if (kind == wave::from_below) return own - step >= last ? own - step : -1;
    const int lane = kind == wave::from_lane ? first | (step & ~segment) : kind == wave::from_above ? own + step : own ^ step;
    return lane <= last ? lane : -1;
}

// Memory.

HIPKERN_FALLBACK void* anywhere(bits address) { return (void*)address; }
#if defined(HIPKERN_AMD)
HIPKERN_FALLBACK void* global(bits address) { return (void*)(__attribute__((address_space(1))) void*)address; }
#else
HIPKERN_FALLBACK void* global(bits address) { return (void*)address; }
#endif
HIPKERN_FALLBACK void* shared(bits address) { return __cvta_shared_to_generic((unsigned)address); }

template <class Type, int Count> struct __attribute__((aligned(sizeof(Type) * Count), may_alias)) vector {
    typedef Type item;
    Type items[Count];
};

enum order { plain, relaxed, ordered };

template <class Vector, order Order> HIPKERN_FUNCTION Vector load(const void* from) {
    if (Order == plain) return *(const Vector*)from;
    typedef typename unsigned_of<sizeof(typename Vector::item)>::type Word;
    poll();
    Vector all;
    const Word* next = (const Word*)from;
    for (auto& item : all.items)
        item = get<typename Vector::item>(__atomic_load_n(next++, Order == ordered ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED));
    return all;
}

template <class Vector, order Order> HIPKERN_FUNCTION void store(void* to, Vector all) {
    typedef typename unsigned_of<sizeof(typename Vector::item)>::type Word;
    Word* next = (Word*)to;
    if (Order == plain)
        *(Vector*)to = all;
    else
        for (auto item : all.items)
            __atomic_store_n(next++, (Word)put(item), Order == ordered ? __ATOMIC_RELEASE : __ATOMIC_RELAXED);
}

// Copies `read` bytes, and fills the rest of `size` with zeros.
HIPKERN_FALLBACK void copy(void* to, const void* from, unsigned size, unsigned read) {
    if (read < size)
        for (unsigned at = 0; at < size; at++) ((char*)to)[at] = at < read ? ((const char*)from)[at] : 0;
    else if (size == 16)
        *(vector<unsigned, 4>*)to = *(const vector<unsigned, 4>*)from;
    else if (size == 8)
        *(vector<unsigned, 2>*)to = *(const vector<unsigned, 2>*)from;
    else
        *(vector<unsigned, 1>*)to = *(const vector<unsigned, 1>*)from;
}

}  // namespace ptx
}  // namespace hipkern

#endif
