// What the operands of a matrix product can be.
#ifndef HIPKERN_TILES_KINDS_H
#define HIPKERN_TILES_KINDS_H

#include <hipkern/base.h>

namespace hipkern::matrix {

// Mirrors `Operand` in rust/tiles/family.rs. The floats of 8 bits are in the order of `fp8` in rust/fp8.h.
enum kind : unsigned { of_f16, of_bf16, of_f32, of_tf32, of_i8, of_e4m3, of_e5m2, of_e4m3_fnuz, of_e5m2_fnuz };

}  // namespace hipkern::matrix

#endif
