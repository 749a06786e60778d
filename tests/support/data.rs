//! Inputs for kernels.

/// Lengths on both sides of the sizes of waves and blocks. They are small, to suit an emulator.
pub const SIZES: [usize; 6] = [1, 31, 64, 255, 257, 1031];

/// What outputs hold before a kernel runs, so that an element that it skips is noticed.
pub const POISON: u32 = 0xdead_beef;

pub fn rng(seed: usize) -> fastrand::Rng {
    fastrand::Rng::with_seed(seed as u64)
}

pub fn integers(seed: usize, len: usize) -> Vec<u32> {
    let mut rng = rng(seed);
    (0..len).map(|_| rng.u32(..)).collect()
}

/// From -100 to 100.
pub fn floats(seed: usize, len: usize) -> Vec<f32> {
    let mut rng = rng(seed);
    (0..len).map(|_| rng.f32() * 200.0 - 100.0).collect()
}

/// `count` times `HIPKERN_TEST_SCALE`, which is set far below 1 for an emulator or a sanitizer.
pub fn scaled(count: usize) -> usize {
    let scale = std::env::var("HIPKERN_TEST_SCALE").map_or(1.0, |scale| scale.parse().unwrap());
    (count as f64 * scale).ceil() as usize
}
