// CUB's small types and operators. all.h includes this.

struct NullType {};
template <int Value> struct Int2Type { enum { VALUE = Value }; };
template <int Value> struct Log2 { enum { VALUE = 1 + Log2<(Value + 1) / 2>::VALUE }; };
template <> struct Log2<1> { enum { VALUE = 0 }; };

template <class Type> struct Uninitialized : hipkern::collective::room<Type, 1> {
    HIPKERN_FUNCTION Type& Alias() { return (*this)[0]; }
};

template <class Type> struct Traits {
    static HIPKERN_FUNCTION Type Max() { return hipkern::limits_of<Type>::max(); }
    static HIPKERN_FUNCTION Type Lowest() { return hipkern::limits_of<Type>::lowest(); }
};
template <class Type> using FpLimits = Traits<Type>;

template <class KeyType, class ValueType> struct KeyValuePair {
    typedef KeyType Key;
    typedef ValueType Value;
    Key key;
    Value value;

    KeyValuePair() = default;
    HIPKERN_FUNCTION KeyValuePair(const Key& key, const Value& value) : key(key), value(value) {}
};

struct Sum : hipkern::standard::plus<> {};
struct Difference : hipkern::standard::minus<> {};
struct Equality : hipkern::standard::equal_to<> {};
struct Inequality : hipkern::standard::not_equal_to<> {};
struct Min : hipkern::extremes::minimum<> {};
struct Max : hipkern::extremes::maximum<> {};

// Of two equal values, the one with the lower key wins.
struct ArgMax {
    template <class Pair> HIPKERN_FUNCTION Pair operator()(const Pair& a, const Pair& b) const {
        return b.value > a.value || (a.value == b.value && b.key < a.key) ? b : a;
    }
};
struct ArgMin {
    template <class Pair> HIPKERN_FUNCTION Pair operator()(const Pair& a, const Pair& b) const {
        return b.value < a.value || (a.value == b.value && b.key < a.key) ? b : a;
    }
};

HIPKERN_FALLBACK unsigned LaneId() { return hipkern::wave::lane() % HIPKERN_CUB_WARP; }
