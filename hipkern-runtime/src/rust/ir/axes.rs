//! Sets of the ways in which the threads of a launch differ.

use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not};

/// Some of the six axes: x, y and z within a block, and the same among blocks.
///
/// An axis has an upper and a lower half, so that `i / n` and `i % n` are all of `i` only together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Axes(u16);

const LOWER: u16 = 0b01_01_01_01_01_01;

impl Axes {
    pub const NONE: Self = Self(0);
    pub const THREAD: [Self; 3] = [Self(0b11), Self(0b11 << 2), Self(0b11 << 4)];
    pub const BLOCK: [Self; 3] = [Self(0b11 << 6), Self(0b11 << 8), Self(0b11 << 10)];
    pub const GRID: [Self; 3] = [Self::both(0), Self::both(1), Self::both(2)];
    /// All within a block.
    pub const RANK: Self = Self(0b11_11_11);
    /// The lower halves of those.
    pub const LANE: Self = Self(Self::RANK.0 & LOWER);
    pub const ALL: Self = Self(0xfff);

    const fn both(axis: usize) -> Self {
        Self(Self::THREAD[axis].0 | Self::BLOCK[axis].0)
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// A bit at the lower half of each axis that it has all of.
    fn whole(self) -> u16 {
        self.0 & self.0 >> 1 & LOWER
    }

    /// What is left of it in a quotient.
    pub fn upper(self) -> Self {
        Self(self.0 & !self.whole())
    }

    /// What is left of it in a remainder.
    pub fn lower(self) -> Self {
        Self(self.0 & !(self.whole() << 1))
    }

    /// With all of each axis that it has a half of.
    pub fn completed(self) -> Self {
        Self(((self.0 | self.0 >> 1) & LOWER) * 0b11)
    }

    /// Those along which a launch has several.
    #[inline]
    pub fn of_launch(block: [u32; 3], grid: [u32; 3]) -> Self {
        let several =
            |sizes: [u32; 3]| (0..3).fold(0, |bits, axis| bits | (u16::from(sizes[axis] > 1) * 0b11) << (2 * axis));
        Self(several(block) | several(grid) << 6)
    }
}

impl BitOr for Axes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Axes {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Axes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitXor for Axes {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl Not for Axes {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0 & Self::ALL.0)
    }
}

#[test]
fn a_quotient_and_a_remainder_are_the_whole_only_together() {
    let x = Axes::GRID[0];
    assert!(x.upper() != x && x.lower() != x && !x.upper().meets(x.lower()));
    assert_eq!([x.upper() | x.lower(), x.upper().lower().completed()], [x, x]);
    assert_eq!(Axes::of_launch([32, 1, 1], [1, 2, 1]), Axes::THREAD[0] | Axes::BLOCK[1]);
}
