#include <hipkern/rust/integers.h>
#include <hipkern/rust/slices.h>

namespace rs::user {

struct alignas(8) Settings {
    bool negate;
    rs::array<f64, 2> scale;
    i8 mode;
};
static_assert(sizeof(Settings) == 32, "its size in Rust");

struct alignas(16) Float4 {
    f32 x;
    f32 y;
    f32 z;
    f32 w;
};
static_assert(sizeof(Float4) == 16, "its size in Rust");

RS_KERNEL void configure_kernel(i8 offset, user::Settings settings, user::Float4 vector, u16 temp, const f64* __restrict__ hipkern_data_bias, usize hipkern_len_bias, f64* hipkern_data_out, usize hipkern_len_out, hipkern::fault_sink sink) {
    rs::option<rs::slice<const f64>> bias = {hipkern_data_bias != nullptr, {hipkern_data_bias, hipkern_len_bias}};
    rs::option<rs::slice<f64>> out = {hipkern_data_out != nullptr, {hipkern_data_out, hipkern_len_out}};
    rs::open(sink);
    if (!out.some) {
        return;
    }
    rs::slice<f64> out_2 = out.value;
    { auto& hipkern_old = offset; hipkern_old = rs::wrapping_add(hipkern_old, (i8)settings.mode); }
    f64 bias_2;
    if (bias.some) {
        rs::slice<const f64> bias_3 = bias.value;
        bias_2 = (f64)rs::len(bias_3);
    } else {
        bias_2 = (-1.0);
    }
    f64 temp_2;
    if (settings.negate) {
        temp_2 = -settings.scale.items[usize(1)];
    } else {
        temp_2 = 0.0;
    }
    rs::at(out_2, usize(0), {sink, 0}) = (temp_2 + ((f64)offset)) + ((f64)vector.z);
    rs::at(out_2, usize(1), {sink, 1}) = bias_2;
}

RS_KERNEL void configure_kernel_proved(i8 offset, user::Settings settings, user::Float4 vector, u16 temp, const f64* __restrict__ hipkern_data_bias, usize hipkern_len_bias, f64* hipkern_data_out, usize hipkern_len_out, hipkern::fault_sink sink) {
    rs::option<rs::slice<const f64>> bias = {hipkern_data_bias != nullptr, {hipkern_data_bias, hipkern_len_bias}};
    rs::option<rs::slice<f64>> out = {hipkern_data_out != nullptr, {hipkern_data_out, hipkern_len_out}};
    rs::open(sink);
    if (!out.some) {
        return;
    }
    rs::slice<f64> out_2 = out.value;
    { auto& hipkern_old = offset; hipkern_old = rs::wrapping_add(hipkern_old, (i8)settings.mode); }
    f64 bias_2;
    if (bias.some) {
        rs::slice<const f64> bias_3 = bias.value;
        bias_2 = (f64)rs::len(bias_3);
    } else {
        bias_2 = (-1.0);
    }
    f64 temp_2;
    if (settings.negate) {
        temp_2 = -settings.scale.items[usize(1)];
    } else {
        temp_2 = 0.0;
    }
    out_2.data[usize(0)] = (temp_2 + ((f64)offset)) + ((f64)vector.z);
    out_2.data[usize(1)] = bias_2;
}

}

