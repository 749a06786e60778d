#include <hipkern/rust/floats.h>
#include <hipkern/rust/halves.h>
#include <hipkern/rust/integers.h>
#include <hipkern/rust/slices.h>
#include <hipkern/rust/threads.h>
#include <hipkern/rust/types.h>

namespace rs::user {

struct alignas(16) Float4 {
    f32 x;
    f32 y;
    f32 z;
    f32 w;
};
static_assert(sizeof(Float4) == 16, "its size in Rust");

struct alignas(8) Settings {
    bool negate;
    rs::array<f64, 2> scale;
    i8 mode;
};
static_assert(sizeof(Settings) == 32, "its size in Rust");

}

namespace hipkern_helpers {
using rs::i8; using rs::i16; using rs::i32; using rs::i64; using rs::i128; using rs::isize; using rs::f32;
using rs::u8; using rs::u16; using rs::u32; using rs::u64; using rs::u128; using rs::usize; using rs::f64;
namespace user = rs::user;

RS_FN float blend_body(__half h, ::float4 v, const user::Settings* settings) {
    constexpr unsigned SHIFT = 4u;
return __half2float(h) + v.y * (float)settings->scale[0] + (__popc(threadIdx.x) << SHIFT);

}

RS_FN void put_body(hipkern::span<float> out, hipkern::usize i, float value) {
    typedef float T;
T copy = value; out[i] = copy;

}

}

namespace rs::user {

RS_FN f32 blend(f16 temp, user::Float4 temp_2, const user::Settings* temp_3, hipkern::fault_sink sink) {
    return rs::transmute<f32>(hipkern_helpers::blend_body(rs::transmute<__half>(temp), rs::transmute<::float4>(temp_2), rs::transmute<const user::Settings*>(temp_3)));
}

RS_FN rs::unit put(rs::slice<f32> temp, usize temp_2, f32 temp_3, hipkern::fault_sink sink) {
    return hipkern_helpers::put_body(rs::transmute<hipkern::span<float>>(temp), rs::transmute<hipkern::usize>(temp_2), rs::transmute<float>(temp_3)), rs::unit{};
}

RS_KERNEL void mixed_kernel(user::Settings settings, f32* hipkern_data_out, usize hipkern_len_out, hipkern::fault_sink sink) {
    rs::slice<f32> out = {hipkern_data_out, hipkern_len_out};
    rs::open(sink);
    usize i = rs::index();
    if (i < rs::len(rs::read_only(out))) {
        f32 temp = user::blend(rs::from<f16>(0.5f), rs::make<user::Float4>(0.0f, 2.0f, 0.0f, 0.0f), rs::ref(settings), sink);
        user::put(out, i, rs::sqrt(temp), sink);
    }
}

}

