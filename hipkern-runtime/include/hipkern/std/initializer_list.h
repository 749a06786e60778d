// `std::initializer_list`, which NVRTC has, and the functions that take one.
#ifndef HIPKERN_STD_INITIALIZER_LIST_H
#define HIPKERN_STD_INITIALIZER_LIST_H

#include <hipkern/std/namespace.h>

#if !defined(HIPKERN_NVIDIA)
namespace std {
template <class Type> class initializer_list {
    const Type* first;
    size_t count;
    // The compiler calls this one.
    HIPKERN_FUNCTION constexpr initializer_list(const Type* first, size_t count) : first(first), count(count) {}

public:
    typedef Type value_type;
    HIPKERN_FUNCTION constexpr initializer_list() : first(nullptr), count(0) {}
    HIPKERN_FUNCTION constexpr size_t size() const { return count; }
    HIPKERN_FUNCTION constexpr const Type* begin() const { return first; }
    HIPKERN_FUNCTION constexpr const Type* end() const { return first + count; }
};
}  // namespace std
#endif

namespace hipkern {
namespace standard {

#define HIPKERN_EXTREME(name, is_better)                                                       \
    template <class Type> HIPKERN_FUNCTION constexpr Type name(std::initializer_list<Type> all) { \
        Type best = *all.begin();                                                              \
        for (const Type& next : all)                                                           \
            if (is_better) best = next;                                                        \
        return best;                                                                           \
    }
HIPKERN_EXTREME(min, next < best)
HIPKERN_EXTREME(max, best < next)
#undef HIPKERN_EXTREME

}  // namespace standard
}  // namespace hipkern

#endif
