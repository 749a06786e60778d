//! Random numbers that are a function of a seed and a position, by Philox 4x32-10. They are not for secrets.
//!
//! ```
//! use hipkern::prelude::*;
//! use hipkern_algorithms::random;
//!
//! #[hip_kernel(elementwise)]
//! fn drop_out(seed: u64, x: &mut f32) {
//!     let [word, ..] = random::words(seed, 0, gpu::index() as u64);
//!     *x = if random::uniform(word) < 0.5 { 0.0 } else { 2.0 * *x };
//! }
//!
//! let stream = Device::best()?.stream()?;
//! let mut x = stream.zeros(1000)?;
//! random::fill_normal(&stream, 1, 0, &mut x)?;
//! drop_out(&stream, 2, &mut x)?;
//! assert!(x.to_vec()?.contains(&0.0));
//! # Ok::<(), hipkern::Error>(())
//! ```

use hipkern::prelude::*;
use hipkern::{DeviceSliceMut, Result};

use crate::{NEIGHBOURS, THREADS};

/// A thread takes so many elements at a time. More would not stay in registers.
const EACH: usize = 16;
const TILE: usize = THREADS * EACH;

/// The four words at `position` of a `sequence`, such as a step or a rank. The host gets the same as a kernel.
#[hip_device]
pub fn words(seed: u64, sequence: u64, position: u64) -> [u32; 4] {
    let mut key = [seed as u32, (seed >> 32) as u32];
    let mut all = [position as u32, (position >> 32) as u32, sequence as u32, (sequence >> 32) as u32];
    #[unroll]
    for _ in 0..10 {
        let first = all[0] as u64 * 0xd251_1f53;
        let second = all[2] as u64 * 0xcd9e_8d57;
        all = [
            (second >> 32) as u32 ^ all[1] ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ all[3] ^ key[1],
            first as u32,
        ];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    all
}

/// A number from 0 up to 1, and never 1.
#[hip_device]
pub fn uniform(word: u32) -> f32 {
    (word >> 8) as f32 * (1.0 / (1 << 24) as f32)
}

/// Two independent numbers with the mean 0 and the variance 1. Their last bits depend on the device.
#[hip_device]
pub fn normal(words: [u32; 2]) -> [f32; 2] {
    let radius = (-2.0 * (1.0 - uniform(words[0])).ln()).sqrt();
    let angle = std::f32::consts::TAU * uniform(words[1]);
    [radius * angle.cos(), radius * angle.sin()]
}

/// Declares a function that fills a buffer with what `$make` gives for each four words.
macro_rules! fills {
    ($($(#[$doc:meta])* $name:ident, $kernel:ident: $ty:ty = |$words:ident| $make:expr;)*) => {$(
        #[hip_kernel(block = THREADS)]
        fn $kernel(seed: u64, sequence: u64, output: &mut [$ty]) {
            let start = gpu::block_idx().x * TILE;
            let places = gpu::block_places::<EACH>();
            let turns: [[$ty; NEIGHBOURS]; EACH / NEIGHBOURS] = std::array::from_fn(|turn| {
                let $words = words(seed, sequence, ((start + places[turn * NEIGHBOURS]) / NEIGHBOURS) as u64);
                $make
            });
            let own: [$ty; EACH] = std::array::from_fn(|at| turns[at / NEIGHBOURS][at % NEIGHBOURS]);
            let end = output.len().min(start + TILE);
            gpu::block_store(&mut output[start..end], own);
        }

        $(#[$doc])*
        pub fn $name(stream: &Stream, seed: u64, sequence: u64, output: &mut impl DeviceSliceMut<$ty>) -> Result<()> {
            $kernel(stream.grid(output.len().div_ceil(TILE)), seed, sequence, output)
        }
    )*};
}
fills! {
    /// Fills `output` with the [`words`] of a sequence, from its start.
    fill_words, make_words: u32 = |all| all;
    /// Likewise, with each made [`uniform`].
    fill_uniform, make_uniform: f32 = |all| all.map(uniform);
    /// Likewise, with each pair made [`normal`].
    fill_normal, make_normal: f32 = |all| {
        let first = normal([all[0], all[1]]);
        let second = normal([all[2], all[3]]);
        [first[0], first[1], second[0], second[1]]
    };
}
