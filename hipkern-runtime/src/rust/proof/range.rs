//! Ranges of integers. The result of an operation holds every result of values from its operands.

/// An integer type of up to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Width {
    pub bits: u32,
    pub is_signed: bool,
}

impl Width {
    pub const USIZE: Self = Self { bits: 64, is_signed: false };

    pub fn range(self) -> Range {
        let low = if self.is_signed { -(1 << (self.bits - 1)) } else { 0 };
        Range { low, high: low + (1 << self.bits) - 1 }
    }

    /// The value of this type that has the low bits of `number`.
    pub fn wrap(self, number: i128) -> i128 {
        let low = self.range().low;
        low + (number.wrapping_sub(low) & ((1 << self.bits) - 1))
    }
}

/// From `low` to `high`, with both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub low: i128,
    pub high: i128,
}

/// Makes one range of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Add,
    Sub,
    Mul,
    /// A divisor of zero gives no result, here and in the next three.
    Div,
    Rem,
    DivCeil,
    RemEuclid,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Min,
    Max,
    /// The first less the second, or else zero.
    Excess,
    /// The values of both.
    Hull,
    /// From the first's least to the second's greatest.
    Span,
    /// The first, unless the second is empty.
    Provided,
}

/// A range that reaches this far is [`Range::ALL`], so that a sum of two ends cannot overflow.
const FARTHEST: i128 = 1 << 120;

impl Range {
    /// Any integer at all, also one beyond its ends.
    pub const ALL: Self = Self { low: -FARTHEST, high: FARTHEST };
    pub const EMPTY: Self = Self { low: 1, high: 0 };

    #[inline]
    pub fn new(low: i128, high: i128) -> Self {
        if low > high {
            Self::EMPTY
        } else if low <= -FARTHEST || high >= FARTHEST {
            Self::ALL
        } else {
            Self { low, high }
        }
    }

    pub fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    fn is_bounded(self) -> bool {
        !self.is_empty() && self != Self::ALL
    }

    /// What its values become in the type `width`.
    #[inline]
    pub fn wrap(self, width: Width) -> Self {
        let whole = width.range();
        if self.is_empty() || (whole.low <= self.low && self.high <= whole.high) {
            return self;
        }
        let low = width.wrap(self.low);
        let high = low + (self.high - self.low);
        if high <= whole.high { Self { low, high } } else { whole }
    }

    /// Its values `v` for which `scale * v + offset` has the same low `bits` as some value of `allowed`.
    pub fn given(self, [scale, offset]: [i128; 2], allowed: Self, bits: u32) -> Self {
        if self.is_empty() || allowed.is_empty() {
            return Self::EMPTY;
        }
        let scaled = if scale == 1 { self } else { self.apply(Operation::Mul, Self::point(scale)) };
        let image = scaled.apply(Operation::Add, Self::point(offset));
        let mask = (1 << bits) - 1;
        let room = allowed.high - allowed.low;
        if !image.is_bounded() || room >= mask {
            return self;
        }
        let past_low = (image.low - allowed.low) & mask;
        let past_high = (image.high - allowed.low) & mask;
        let rise = if past_low <= room { 0 } else { mask + 1 - past_low };
        let fall = (past_high - room).max(0);
        let steps = |distance: i128| match scale.abs() {
            1 => distance,
            step => (distance + step - 1) / step,
        };
        match scale > 0 {
            true => Self::new(self.low + steps(rise), self.high - steps(fall)),
            false => Self::new(self.low + steps(fall), self.high - steps(rise)),
        }
    }

    /// What differs from a value of this range, modulo 2 to the power of `bits`.
    pub fn apart(self, bits: u32) -> Self {
        if self.low == self.high { Self::new(self.low + 1, self.low + (1 << bits) - 1) } else { Self::ALL }
    }

    #[inline]
    pub fn apply(self, operation: Operation, other: Self) -> Self {
        match operation {
            Operation::Hull if self.is_empty() => return other,
            Operation::Hull if other.is_empty() => return self,
            _ if self.is_empty() || other.is_empty() => return Self::EMPTY,
            Operation::Provided => return self,
            _ if self == Self::ALL || other == Self::ALL => return Self::ALL,
            _ => {}
        }
        let is_shift = 0 <= other.low && other.high < 64;
        match operation {
            Operation::Add => Self::new(self.low + other.low, self.high + other.high),
            Operation::Sub => Self::new(self.low - other.high, self.high - other.low),
            // Most products are of this kind, which a launch works out much sooner.
            Operation::Mul if self.low >= 0 && other.low >= 0 && (self.high | other.high) >> 60 == 0 => {
                Self::new(self.low * other.low, self.high * other.high)
            }
            Operation::Mul => self.corners(other, i128::checked_mul),
            Operation::Div | Operation::Rem | Operation::DivCeil | Operation::RemEuclid
                if other.low < 0 || other.high == 0 =>
            {
                Self::ALL
            }
            Operation::DivCeil if self.low >= 0 => {
                self.corners(Self::new(other.low.max(1), other.high), |a, b| Some((a + b - 1) / b))
            }
            Operation::RemEuclid => Self::new(0, other.high - 1),
            Operation::Div => self.corners(Self::new(other.low.max(1), other.high), i128::checked_div),
            Operation::Rem => Self::new(self.low.clamp(1 - other.high, 0), self.high.clamp(0, other.high - 1)),
            Operation::Shl if is_shift => self.corners(other, |value, by| value.checked_mul(1 << by)),
            Operation::Shr if is_shift => self.corners(other, |value, by| Some(value >> by)),
            Operation::And => {
                let masks = [self, other].into_iter().filter(|mask| mask.low >= 0);
                masks.map(|mask| mask.high).min().map_or(Self::ALL, |high| Self::new(0, high))
            }
            Operation::Or | Operation::Xor if self.low >= 0 && other.low >= 0 => {
                Self::new(0, (1 << (128 - (self.high | other.high).leading_zeros())) - 1)
            }
            Operation::Min => Self::new(self.low.min(other.low), self.high.min(other.high)),
            Operation::Max => Self::new(self.low.max(other.low), self.high.max(other.high)),
            Operation::Excess => Self::new((self.low - other.high).max(0), (self.high - other.low).max(0)),
            Operation::Hull => Self::new(self.low.min(other.low), self.high.max(other.high)),
            Operation::Span => Self::new(self.low, other.high),
            _ => Self::ALL,
        }
    }

    /// For an operation that has its extremes at the ends of its operands.
    fn corners(self, other: Self, operation: impl Fn(i128, i128) -> Option<i128>) -> Self {
        let mut low = i128::MAX;
        let mut high = i128::MIN;
        for (left, right) in
            [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)]
        {
            let Some(result) = operation(left, right) else { return Self::ALL };
            low = low.min(result);
            high = high.max(result);
        }
        Self::new(low, high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Short ranges around the places where a type of 4, 32 or 64 bits wraps.
    fn ranges() -> Vec<Range> {
        let centres = [0, 8, 16, -8, 1 << 31, 1 << 32, -(1 << 63), 1 << 63, 1 << 64];
        let ends = [(-2, -1), (-1, 1), (0, 0), (0, 3), (1, 2), (-9, 9)];
        centres.iter().flat_map(|at| ends.map(|(low, high)| Range::new(at + low, at + high))).collect()
    }

    fn holds(range: Range, value: i128) -> bool {
        range == Range::ALL || (range.low..=range.high).contains(&value)
    }

    #[test]
    fn an_operation_holds_every_result() {
        fn by(count: i128) -> Option<u32> {
            u32::try_from(count).ok().filter(|count| *count < 64)
        }
        type Reference = fn(i128, i128) -> Option<i128>;
        let operations: [(Operation, Reference); 17] = [
            (Operation::Add, i128::checked_add),
            (Operation::Sub, i128::checked_sub),
            (Operation::Mul, |a, b| Some(a.saturating_mul(b))),
            (Operation::Div, i128::checked_div),
            (Operation::Rem, i128::checked_rem),
            (Operation::DivCeil, |a, b| (a >= 0 && b > 0).then(|| (a as u128).div_ceil(b as u128) as i128)),
            (Operation::RemEuclid, i128::checked_rem_euclid),
            (Operation::Shl, |a, b| Some(a << by(b)?)),
            (Operation::Shr, |a, b| Some(a >> by(b)?)),
            (Operation::And, |a, b| Some(a & b)),
            (Operation::Or, |a, b| Some(a | b)),
            (Operation::Xor, |a, b| Some(a ^ b)),
            (Operation::Excess, |a, b| Some((a - b).max(0))),
            (Operation::Min, |a, b| Some(a.min(b))),
            (Operation::Max, |a, b| Some(a.max(b))),
            (Operation::Hull, |a, _| Some(a)),
            (Operation::Hull, |_, b| Some(b)),
        ];
        for (operation, reference) in operations {
            for (left, right) in
                ranges().into_iter().flat_map(|left| ranges().into_iter().map(move |right| (left, right)))
            {
                let range = left.apply(operation, right);
                for (a, b) in (left.low..=left.high).flat_map(|a| (right.low..=right.high).map(move |b| (a, b))) {
                    assert!(reference(a, b).is_none_or(|result| holds(range, result)), "{a} {operation:?} {b}");
                }
            }
        }
    }

    #[test]
    fn a_wrapped_range_holds_every_wrapped_value() {
        for range in ranges() {
            for value in range.low..=range.high {
                assert!(holds(range.wrap(Width { bits: 32, is_signed: true }), (value as i32).into()));
                assert!(holds(range.wrap(Width { bits: 8, is_signed: false }), (value as u8).into()));
                assert!(holds(range.wrap(Width::USIZE), (value as u64).into()));
            }
        }
        assert_eq!(Range::ALL.wrap(Width::USIZE), Width::USIZE.range());
    }

    #[test]
    fn a_fact_drops_no_value_that_it_allows() {
        for (bits, line) in [(4, [1, 0]), (4, [-3, 2]), (32, [1, -1]), (32, [4, 3]), (64, [-1, 0]), (64, [2, -2])] {
            for (range, allowed) in
                ranges().into_iter().flat_map(|own| ranges().into_iter().map(move |other| (own, other)))
            {
                let narrowed = range.given(line, allowed, bits);
                for value in range.low..=range.high {
                    let is_same = |other: i128| (line[0] * value + line[1] - other) % (1 << bits) == 0;
                    assert!(holds(narrowed, value) || !(allowed.low..=allowed.high).any(is_same));
                }
            }
        }
        assert_eq!(Range::new(-1, 99).given([1, 0], Range::new(0, 9), 64), Range::new(0, 9));
        assert_eq!(Range::new(0, 99).given([4, 4], Range::new(0, 41), 64), Range::new(0, 9));
    }
}
