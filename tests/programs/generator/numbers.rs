//! Operators, methods and casts of numbers and `bool`.
//!
//! Floats get only exact operations, and none that shows the sign or the payload of a NaN.

use super::text::operand;
use super::types::{Access, FLOATS, INTEGERS, Ty, U32, U64};
use super::values::Want;
use super::{Generator, require};

/// A weight, the types of operands that the forms suit, the result for such a type, and the forms.
///
/// | In a form | Becomes |
/// |---|---|
/// | `$x` | an operand |
/// | `$y` | an operand, or a literal without a suffix |
/// | `$q` | an operand without effects on variables, since the one before it is still borrowed |
/// | `$p` | a shared reference to an operand |
/// | `$r` | a receiver, which may be a reference |
/// | `$a` | an argument |
/// | `$n` | an operand of type `u32` |
/// | `$s` | a distance to shift by, which is in range |
/// | `$T` | the type |
type Family = (u32, fn(&Ty) -> bool, fn(&Ty) -> Ty, &'static [&'static str]);

#[rustfmt::skip]
const SAFE: &[Family] = &[
    (30, Ty::is_int, Ty::clone, &["$r.wrapping_add($a)", "$r.wrapping_sub($a)", "$r.wrapping_mul($a)", "$x ^ $y"]),
    (8, Ty::is_int, Ty::clone, &["$x | $y", "$x & $y", "!$x", "$x << $s", "$x >> $s"]),
    (8, Ty::is_int, Ty::clone, &[
        "$r.saturating_add($a)", "$r.saturating_sub($a)", "$r.saturating_mul($a)", "$r.wrapping_neg()",
        "$r.wrapping_shl($n)", "$r.wrapping_shr($n)", "$r.rotate_left($n)", "$r.rotate_right($n)", "$r.swap_bytes()",
        "$r.reverse_bits()", "$r.mul_high($a)", "$r.wrapping_pow(3)", "$x.min($a)", "$x.max($a)", "cmp::min($x, $a)",
        "cmp::max($x, $a)", "$T::wrapping_sub($a, $a)",
    ]),
    (14, Ty::is_concrete_int, Ty::clone, &[
        "($x >> 1) + ($x >> 1)", "($x | 64) - ($y & 63)", "($x & 15) * ($y & 7)", "$x / ($y & 63 | 1)",
        "$x % ($y & 63 | 1)", "$p ^ $x", "$x ^ $p", "$r.rem_euclid(7)", "$r.div_euclid($x & 63 | 1)", "$x.clamp(3, 99)",
        "$T::from_le_bytes($r.to_ne_bytes())",
    ]),
    (3, Ty::is_signed, Ty::clone, &["-($x | 1)", "$r.wrapping_abs()", "$r.signum()", "($x | 1).abs()"]),
    (2, Ty::is_unsigned, Ty::clone, &["$r.abs_diff($a)", "$r.div_ceil($x | 1)", "($x >> 1).next_power_of_two()"]),
    (2, Ty::is_int, |_| U32, &["$r.count_ones()", "$r.leading_zeros()", "$r.trailing_zeros()", "$r.leading_ones()"]),
    (10, Ty::is_int, |ty| Ty::Option(ty.clone().into()), &[
        "$r.checked_add($a)", "$r.checked_sub($a)", "$r.checked_mul($a)", "$r.checked_div($a)", "$r.checked_rem($a)",
    ]),
    (10, Ty::is_int, |ty| Ty::Tuple(vec![ty.clone(), Ty::Bool]), &[
        "$r.overflowing_add($a)", "$r.overflowing_sub($a)", "$r.overflowing_mul($a)",
    ]),
    (10, Ty::is_concrete_int, |ty| Ty::Array(Ty::Int("u8").into(), Some(ty.bits() as usize / 8)), &[
        "$r.to_le_bytes()",
    ]),
    (20, Ty::is_float, Ty::clone, &["$x + $y", "$x - $y", "$x * $y", "$x / $y", "-$x", "$p * $x", "$x * $y + $y"]),
    (8, Ty::is_float, Ty::clone, &[
        "$r.abs()", "$r.floor()", "$r.ceil()", "$r.trunc()", "$r.round()", "$r.abs().sqrt()", "$r.mul_add($a, $a)",
    ]),
    (20, Ty::is_number, |_| Ty::Bool, &["$x < $y", "$x <= $y", "$x > $y", "$x >= $x", "$x == $y", "$x != $y"]),
    (3, Ty::is_number, |_| Ty::Bool, &["($x..$y).contains($p)", "($x..=$y).contains($p)"]),
    (10, Ty::is_concrete_int, |_| Ty::Bool, &["$x & 1 == 0", "$x % 3 == 1"]),
    (10, |ty| *ty == Ty::Generic, |_| Ty::Bool, &["$x < $q", "$x >= $q", "$x != $q"]),
    (2, Ty::is_float, |_| Ty::Bool, &["$r.is_nan()", "$r.is_finite()"]),
    (2, |ty| *ty == Ty::Enum, |_| Ty::Bool, &["$x == $q", "$x != $q"]),
    (12, |ty| *ty == Ty::Bool, Ty::clone, &[
        "$x && $x", "$x || $x", "$x && $x || $x", "!$x", "$x ^ $x", "$x & $x", "$x == $x",
    ]),
];

/// These can panic, some only with overflow checks.
#[rustfmt::skip]
const RISKY: &[Family] = &[
    (10, Ty::is_int, Ty::clone, &["$x + $y", "$x - $y", "$x * $y", "$x / $y", "$x % $y"]),
    (4, Ty::is_int, Ty::clone, &["$x << $n", "$x >> $n", "$r.pow(2)", "$r.rem_euclid($a)", "$x.clamp($a, $a)"]),
    (2, Ty::is_concrete_int, Ty::clone, &["$p + $x", "$x - $p", "$p * $p"]),
    (2, Ty::is_signed, Ty::clone, &["-$x", "$r.abs()"]),
    (1, Ty::is_unsigned, Ty::clone, &["$r.next_power_of_two()", "$r.next_multiple_of($a)", "$r.div_ceil($a)"]),
    (1, Ty::is_int, |_| U32, &["$r.ilog2()"]),
];

fn cast(text: &str, from: &Ty, to: &Ty) -> String {
    match (from, to) {
        (Ty::Generic, _) => cast(&format!("{text}.as_u64()"), &U64, to),
        (_, Ty::Generic) => format!("T::wrap({})", cast(text, from, &U64)),
        (Ty::Bool | Ty::Enum, Ty::Float(_)) => format!("{text} as i8 as {to}"),
        _ => format!("{text} as {to}"),
    }
}

fn is_castable(ty: &Ty) -> bool {
    ty.is_number() || matches!(ty, Ty::Generic | Ty::Bool | Ty::Enum)
}

impl Generator {
    pub fn operation(&mut self, want: &Want) -> Option<String> {
        let risky = if self.dares() { self.one_of(RISKY, &want.ty) } else { None };
        risky.or_else(|| self.one_of(SAFE, &want.ty))
    }

    fn one_of(&mut self, families: &[Family], result: &Ty) -> Option<String> {
        let mut types = self.numbers.clone();
        self.rng.shuffle(&mut types);
        types.splice(..0, self.body.has_type.then_some(Ty::Generic));
        types.extend(INTEGERS.map(Ty::Int).into_iter().chain(FLOATS.map(Ty::Float)).chain([Ty::Bool, Ty::Enum]));
        let usable = |(weight, suits, gives, forms): &Family| {
            types.iter().find(|ty| suits(ty) && gives(ty) == *result).map(|ty| (*weight, (ty, *forms)))
        };
        let (ty, forms) = self.draw(&mut families.iter().filter_map(usable).collect())?;
        let form = self.pick(forms);
        self.fill(form, ty)
    }

    /// Fills in a form of a [`Family`], from left to right.
    pub fn fill(&mut self, form: &str, ty: &Ty) -> Option<String> {
        let mut pieces = form.split('$');
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (hole, rest) = piece.split_at(1);
            text += &match hole {
                "y" if self.chance(25) => operand(&self.literal(&Want::expected(ty))?),
                "x" | "y" => self.operand(ty),
                "q" => self.frozen(0..self.variables.len(), |this| this.operand(ty)),
                "p" => operand(&self.value(&Want::exact(&Access::Shared.of(ty.clone())))?),
                "r" => self.receiver_by_value(ty),
                "a" => self.argument(ty),
                "n" => self.operand(&U32),
                "s" => self.distance(ty),
                "T" => ty.to_string(),
                _ => panic!("`{form}` has an unknown hole"),
            };
            text += rest;
        }
        Some(text)
    }

    fn distance(&mut self, shifted: &Ty) -> String {
        if self.chance(50) {
            return self.rng.u32(..shifted.bits()).to_string();
        }
        let ty = if *shifted == Ty::Generic { U32 } else { self.int_type() };
        format!("({} & {})", self.operand(&ty), shifted.bits() - 1)
    }

    /// An operation whose second operand changes the very place that its first one reads.
    pub fn clash(&mut self, want: &Want) -> Option<String> {
        require(want.ty.is_int())?;
        let place = self.place(Access::Mutable, |place| place.ty == want.ty)?;
        let written = self.spell(&place);
        let effect = match self.chance(50) {
            true => format!("bump(&mut {written})"),
            false => format!("({{ {written} = !{}; {} }})", self.operand(&want.ty), self.operand(&want.ty)),
        };
        Some(match self.chance(60) {
            true => format!("{}.wrapping_sub({effect})", operand(&self.spell_short(&place, place.final_derefs()))),
            false => format!("{} ^ {effect}", operand(&self.spell(&place))),
        })
    }

    pub fn cast(&mut self, want: &Want) -> Option<String> {
        require(want.ty.is_number() || want.ty == Ty::Generic)?;
        let from = if self.chance(20) { self.int_type() } else { self.scalar_type() };
        Some(cast(&self.operand(&from), &from, &want.ty))
    }

    /// A number or a `bool` from a variable of another type.
    pub fn converted(&mut self, want: &Want) -> Option<String> {
        require(is_castable(&want.ty))?;
        let place =
            self.place(Access::Shared, |place| place.is_local() && is_castable(&place.ty) && place.ty != want.ty)?;
        let text = operand(&self.spell(&place));
        Some(match &want.ty {
            Ty::Bool => format!("({}) & {} == 0", cast(&text, &place.ty, &U32), 1 << self.rng.u32(..3)),
            Ty::Enum => format!("mode({})", cast(&text, &place.ty, &U32)),
            ty => cast(&text, &place.ty, ty),
        })
    }

    /// A fresh random number, which keeps the variables from all becoming alike.
    pub fn lucky(&mut self, want: &Want) -> Option<String> {
        require(self.has_log() && want.ty.is_int())?;
        Some(cast(&format!("luck({}, log)", self.rng.u32(..64)), &U64, &want.ty))
    }

    pub fn widened(&mut self, want: &Want) -> Option<String> {
        require(want.ty.is_number() && want.ty.bits() > 16)?;
        let from = if want.ty.is_unsigned() { Ty::Int("u16") } else { Ty::Int(self.pick(&["u8", "i16"])) };
        let narrow = self.operand(&from);
        Some(if want.is_expected { format!("{narrow}.into()") } else { format!("{}::from({narrow})", want.ty) })
    }
}
