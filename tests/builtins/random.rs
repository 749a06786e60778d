//! The device generators of cuRAND and hipRAND. Where CUDA's own header is installed, it meets the same references.

use std::f64::consts::TAU;

use crate::cases::Cases;

const PREAMBLE: &str = r#"
    #include <curand_kernel.h>
    #if defined(HIPKERN_SDK_HEADERS) != defined(CURAND_KERNEL_H_)
    #error
    #endif
    static_assert(sizeof(curandState) == 48 && sizeof(curandStatePhilox4_32_10_t) == 64, "");
    template <class State> __device__ __noinline__ State start(uint64_t seed, uint64_t sequence, uint64_t offset) {
        State state;
        curand_init(seed, sequence, offset, &state);
        return state;
    }
"#;

/// The first words of a generator, from its seed, sequence and offset.
type Words = dyn Fn(u64, u64, u64) -> [u32; 8];

fn philox(seed: u64, sequence: u64, offset: u64) -> [u32; 8] {
    std::array::from_fn(|index| {
        let word = u128::from(offset) + index as u128;
        let counter = (u128::from(sequence) << 64).wrapping_add(word / 4);
        let mut x = [0, 32, 64, 96].map(|shift| (counter >> shift) as u32);
        for round in 0..10u32 {
            let [left, right] = [u64::from(x[0]) * 0xd251_1f53, u64::from(x[2]) * 0xcd9e_8d57];
            let low = (seed as u32).wrapping_add(round.wrapping_mul(0x9e37_79b9));
            let high = ((seed >> 32) as u32).wrapping_add(round.wrapping_mul(0xbb67_ae85));
            x = [(right >> 32) as u32 ^ x[1] ^ low, right as u32, (left >> 32) as u32 ^ x[3] ^ high, left as u32];
        }
        x[(word % 4) as usize]
    })
}

fn step(x: [u32; 5]) -> [u32; 5] {
    let t = x[0] ^ x[0] >> 2;
    [x[1], x[2], x[3], x[4], x[4] ^ x[4] << 4 ^ t ^ t << 1]
}

/// It skips by matrices, where the device has polynomials.
fn xorwow() -> impl Fn(u64, u64, u64) -> [u32; 8] {
    let apply = |matrix: &[[u32; 5]], x: [u32; 5]| {
        let rows = (0..160).filter(|bit| x[bit / 32] >> (bit % 32) & 1 == 1).map(|bit| matrix[bit]);
        rows.fold([0; 5], |a, b| [a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3], a[4] ^ b[4]])
    };
    let one =
        Vec::from_iter((0..160).map(|bit| step(std::array::from_fn(|at| u32::from(at == bit / 32) << (bit % 32)))));
    let squares = std::iter::successors(Some(one), |last| Some(last.iter().map(|row| apply(last, *row)).collect()));
    let powers = Vec::from_iter(squares.take(67 + 32));
    move |seed, sequence, offset| {
        let low = (seed as u32 ^ 0xaad2_6b49).wrapping_mul(1_099_087_573);
        let high = ((seed >> 32) as u32 ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531);
        let first = [
            low.wrapping_add(123_456_789),
            low ^ 362_436_069,
            high.wrapping_add(521_288_629),
            high ^ 88_675_123,
            low.wrapping_add(5_783_321),
        ];
        let steps = u128::from(sequence) << 67 | u128::from(offset);
        let mut x = powers
            .iter()
            .enumerate()
            .filter(|(bit, _)| steps >> bit & 1 == 1)
            .fold(first, |x, (_, matrix)| apply(matrix, x));
        std::array::from_fn(|index| {
            x = step(x);
            let weyl = (offset as u32).wrapping_add(index as u32 + 1).wrapping_mul(362_437);
            [low, high, 6_615_241, weyl].into_iter().fold(x[4], u32::wrapping_add)
        })
    }
}

fn unit(word: u32) -> f64 {
    (f64::from(word) + 0.5) / 2f64.powi(32)
}

fn wide_unit(low: u32, high: u32) -> f64 {
    ((u64::from(low) ^ u64::from(high) << 21) as f64 + 0.5) / 2f64.powi(53)
}

fn normals(radius: f64, angle: f64) -> [f64; 2] {
    [(TAU * angle).sin(), (TAU * angle).cos()].map(|side| side * (-2.0 * radius.ln()).sqrt())
}

fn add(cases: &mut Cases, state: &str, words: &Words) {
    let call = |sequence: &str, offset: &str, then: &str| {
        format!("[&] {{ auto s = start<{state}>(a, {sequence}, {offset}); {then}; }}()")
    };
    let seeded = |then: &str| call("3", "2", then);
    let first = |seed: u64| words(seed, 3, 2);
    cases.ulps = 0;
    cases.add(&call("b", "c", "curand(&s); return curand(&s)"), |a: u64, b: u32, c: u64| words(a, b.into(), c)[1]);
    cases.add(&seeded("skipahead(1001ull, &s); skipahead_sequence(2ull, &s); return curand(&s)"), |a: u64| {
        words(a, 5, 1003)[0]
    });
    cases.ulps = 1;
    cases.add(&seeded("return curand_uniform(&s)"), |a: u64| unit(first(a)[0]) as f32);
    // The sums keep the error of a sine near zero from counting as many units.
    cases.ulps = 64;
    cases.add(&seeded("curand_normal(&s); return curand_normal(&s) + 24"), |a: u64| {
        normals(unit(first(a)[0]), unit(first(a)[1]))[1] as f32 + 24.0
    });
    cases.add(&seeded("return curand_log_normal(&s, 1, 0.125f)"), |a: u64| {
        (1.0 + normals(unit(first(a)[0]), unit(first(a)[1]))[0] / 8.0).exp() as f32
    });
    cases.add(&seeded("return curand_normal_double(&s) + 24"), |a: u64| {
        let [a, b, c, d, ..] = first(a);
        normals(wide_unit(a, b), wide_unit(c, d))[0] + 24.0
    });
}

pub fn generators(cases: &mut Cases) {
    cases.preamble += PREAMBLE;
    let xorwow = std::rc::Rc::new(xorwow());
    let shared = xorwow.clone();
    add(cases, "curandState", &move |seed, sequence, offset| shared(seed, sequence, offset));
    add(cases, "curandStatePhilox4_32_10_t", &philox);
    cases.ulps = 1;
    let seeded =
        |state: &str, then: &str| format!("[&] {{ auto s = start<curandState{state}>(a, 0, 1); return {then}; }}()");
    cases.add(&seeded("", "curand_uniform_double(&s)"), |a: u64| wide_unit(xorwow(a, 0, 1)[0], xorwow(a, 0, 1)[1]));
    cases
        .add(&seeded("Philox4_32_10", "curand_uniform_double(&s)"), |a: u64| unit(philox(a, 0, 1)[0]) + 2f64.powi(-33));
    cases.add(&seeded("Philox4_32_10", "curand4(&s), (float)curand_uniform4(&s).w"), |a: u64| {
        unit(philox(a, 0, 1)[7]) as f32
    });
    cases.preamble +=
        "#ifndef HIPKERN_SDK_HEADERS\n#include <hiprand/hiprand_kernel.h>\n#else\n#define hiprand curand\n#endif\n";
    cases.ulps = 0;
    cases.add(&seeded("", "hiprand(&s)"), |a: u64| xorwow(a, 0, 1)[0]);
}
