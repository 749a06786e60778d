// Our part of the standard library lives in `hipkern::standard`. Lookup goes there only for a name
// that `std` itself lacks, so what the compiler or a file declares in `std` wins.
#ifndef HIPKERN_STD_NAMESPACE_H
#define HIPKERN_STD_NAMESPACE_H

namespace hipkern {
namespace standard {

using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t;
using ::int_fast8_t; using ::int_fast16_t; using ::int_fast32_t; using ::int_fast64_t;
using ::uint_fast8_t; using ::uint_fast16_t; using ::uint_fast32_t; using ::uint_fast64_t;
using ::intmax_t; using ::uintmax_t; using ::intptr_t; using ::uintptr_t;
using ::size_t; using ::ptrdiff_t;
using ::free; using ::malloc; using ::memcpy; using ::memset; using ::printf;
typedef decltype(nullptr) nullptr_t;
enum class byte : unsigned char {};

}  // namespace standard
}  // namespace hipkern

namespace std {
using namespace hipkern::standard;
}

#endif
