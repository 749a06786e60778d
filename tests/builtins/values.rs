//! The types that cases take and give, and how to draw them at random.

use std::fmt::Debug;
use std::ops::Range;

/// SplitMix64, with a fixed seed so that a failure repeats.
pub struct Random(pub u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    /// Mostly any bits; else a run of ones, a single one, or a small number of either sign.
    fn bits(&mut self, width: usize) -> u64 {
        match self.below(8) {
            0 => u64::MAX >> (63 - self.below(width)),
            1 => 1 << self.below(width),
            2 => (self.below(5) as u64).wrapping_sub(2),
            _ => self.next(),
        }
    }

    /// A special value, a half, a value of few digits (so often a tie in a narrow format), or any.
    fn real(&mut self) -> f64 {
        const SPECIAL: [f64; 10] = [0.0, 1.0, f64::INFINITY, f64::NAN, 65520.0, 464.0, 248.0, 61440.0, 1e-40, 3.4e38];
        let size = match self.below(8) {
            0 => SPECIAL[self.below(SPECIAL.len())],
            1 => self.below(40) as f64 / 2.0,
            2 | 3 => {
                let digits = [4, 5, 9, 12][self.below(4)];
                (self.next() >> (64 - digits)) as f64 * 2f64.powi(self.below(44) as i32 - 26 - digits)
            }
            4 => self.within(&(1.0..2.0)) * 2f64.powi(self.below(70) as i32),
            _ => self.within(&(1.0..2.0)) * 2f64.powi(self.below(36) as i32 - 20),
        };
        if self.below(2) == 0 { size } else { -size }
    }

    fn within(&mut self, range: &Range<f64>) -> f64 {
        range.start + (range.end - range.start) * (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// A value that travels to and from the device as the low bits of a `u64`.
pub trait Value: Copy + Debug + 'static {
    const CPP: &str;
    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
    /// A float is drawn from `range`, if there is one.
    fn draw(random: &mut Random, range: Option<&Range<f64>>) -> Self;
    /// How many values of the type lie from one to the other. All NaNs are alike.
    fn distance(self, other: Self) -> u64;
}

macro_rules! integers {
    ($($rust:ty: $cpp:literal),*) => {$(
        impl Value for $rust {
            const CPP: &str = $cpp;
            fn from_bits(bits: u64) -> Self {
                bits as Self
            }
            fn bits(self) -> u64 {
                self as u64
            }
            fn draw(random: &mut Random, _: Option<&Range<f64>>) -> Self {
                random.bits(Self::BITS as usize) as Self
            }
            fn distance(self, other: Self) -> u64 {
                self.abs_diff(other) as u64
            }
        }
    )*};
}
integers!(u8: "uint8_t", i16: "int16_t", u16: "uint16_t", i32: "int32_t", u32: "uint32_t", i64: "int64_t", u64: "uint64_t");

impl Value for bool {
    const CPP: &str = "bool";
    fn from_bits(bits: u64) -> Self {
        bits as u8 != 0
    }
    fn bits(self) -> u64 {
        self.into()
    }
    fn draw(random: &mut Random, _: Option<&Range<f64>>) -> Self {
        random.below(2) == 0
    }
    fn distance(self, other: Self) -> u64 {
        (self != other).into()
    }
}

/// The distance between two floats that are `width` bits wide, each with whether it is a NaN.
fn float_distance(width: u32, floats: [(u64, bool); 2]) -> u64 {
    let [a, b] = floats.map(|(bits, _)| {
        let size = i128::from(bits & (u64::MAX >> (65 - width)));
        if bits >> (width - 1) == 1 { -size - 1 } else { size }
    });
    match (floats[0].1, floats[1].1) {
        (true, true) => 0,
        (false, false) => a.abs_diff(b) as u64,
        _ => u64::MAX,
    }
}

macro_rules! floats {
    ($($rust:ty: $cpp:literal, $width:literal);*) => {$(
        impl Value for $rust {
            const CPP: &str = $cpp;
            fn from_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }
            fn bits(self) -> u64 {
                self.to_bits().into()
            }
            fn draw(random: &mut Random, range: Option<&Range<f64>>) -> Self {
                (if let Some(range) = range { random.within(range) } else { random.real() }) as Self
            }
            fn distance(self, other: Self) -> u64 {
                float_distance($width, [self, other].map(|value| (value.bits(), value.is_nan())))
            }
        }
    )*};
}
floats!(f32: "float", 32; f64: "double", 64);

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Nearest,
    Zero,
    Up,
    Down,
}

impl Rounding {
    pub const ALL: [(&str, Self); 4] =
        [("rn", Self::Nearest), ("rz", Self::Zero), ("ru", Self::Up), ("rd", Self::Down)];

    pub fn to_whole(self, value: f64) -> f64 {
        match self {
            Self::Nearest => value.round_ties_even(),
            Self::Zero => value.trunc(),
            Self::Up => value.ceil(),
            Self::Down => value.floor(),
        }
    }
}

/// A narrow float format, as a list of magnitudes to search: unlike the device, it shifts no bits.
#[derive(Clone, Copy)]
pub struct Format {
    pub fraction: u32,
    pub bias: i32,
}

impl Format {
    /// What `code` would mean if no code stood for infinity or NaN.
    pub fn magnitude(self, code: u32) -> f64 {
        let steps = 1 << self.fraction;
        let (exponent, fraction) = ((code / steps) as i32, f64::from(code % steps) / f64::from(steps));
        if exponent == 0 {
            fraction * 2f64.powi(1 - self.bias)
        } else {
            (1.0 + fraction) * 2f64.powi(exponent - self.bias)
        }
    }

    /// The code of the magnitude of `value`, or `limit` if that is less.
    pub fn code(self, value: f64, rounding: Rounding, limit: u32) -> u32 {
        let size = value.abs();
        if size >= self.magnitude(limit) {
            return limit;
        }
        let (mut below, mut above) = (0, limit);
        while above - below > 1 {
            let middle = (below + above) / 2;
            *(if self.magnitude(middle) <= size { &mut below } else { &mut above }) = middle;
        }
        let (low, high) = (self.magnitude(below), self.magnitude(above));
        let outward = match rounding {
            Rounding::Nearest => size > (low + high) / 2.0 || (size == (low + high) / 2.0 && above % 2 == 0),
            Rounding::Zero => false,
            Rounding::Up => size > low && value > 0.0,
            Rounding::Down => size > low && value < 0.0,
        };
        if outward { above } else { below }
    }
}

/// A 16-bit float with `FRACTION` bits after the point.
#[derive(Clone, Copy, Debug)]
pub struct Narrow<const FRACTION: u32>(pub u16);

impl<const FRACTION: u32> Narrow<FRACTION> {
    const FORMAT: Format = Format { fraction: FRACTION, bias: (1 << (14 - FRACTION)) - 1 };
    const INFINITY: u32 = 0x7fff >> FRACTION << FRACTION;

    pub fn new(value: f64) -> Self {
        Self::rounded(value, Rounding::Nearest)
    }

    pub fn rounded(value: f64, rounding: Rounding) -> Self {
        let outward = if value < 0.0 { Rounding::Down } else { Rounding::Up };
        let overflows = value.is_infinite() || rounding == Rounding::Nearest || rounding == outward;
        let limit = Self::INFINITY - u32::from(!overflows);
        let code = if value.is_nan() { 0x7fff } else { Self::FORMAT.code(value, rounding, limit) };
        Self(code as u16 | u16::from(value.is_sign_negative()) << 15)
    }

    pub fn get(self) -> f64 {
        let size = match u32::from(self.0 & 0x7fff) {
            code if code < Self::INFINITY => Self::FORMAT.magnitude(code),
            code if code == Self::INFINITY => f64::INFINITY,
            _ => f64::NAN,
        };
        if self.0 >> 15 == 1 { -size } else { size }
    }
}

impl<const FRACTION: u32> Value for Narrow<FRACTION> {
    const CPP: &str = if FRACTION == 10 { "__half" } else { "__hip_bfloat16" };
    fn from_bits(bits: u64) -> Self {
        Self(bits as u16)
    }
    fn bits(self) -> u64 {
        self.0.into()
    }
    fn draw(random: &mut Random, range: Option<&Range<f64>>) -> Self {
        Self::new(f64::draw(random, range))
    }
    fn distance(self, other: Self) -> u64 {
        float_distance(16, [self, other].map(|value| (value.bits(), value.get().is_nan())))
    }
}

impl<const FRACTION: u32> Value for [Narrow<FRACTION>; 2] {
    const CPP: &str = if FRACTION == 10 { "__half2" } else { "__nv_bfloat162" };
    fn from_bits(bits: u64) -> Self {
        [Narrow(bits as u16), Narrow((bits >> 16) as u16)]
    }
    fn bits(self) -> u64 {
        self[0].bits() | self[1].bits() << 16
    }
    fn draw(random: &mut Random, range: Option<&Range<f64>>) -> Self {
        [(); 2].map(|()| Narrow::draw(random, range))
    }
    fn distance(self, other: Self) -> u64 {
        self[0].distance(other[0]).max(self[1].distance(other[1]))
    }
}
