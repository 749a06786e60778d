//! Variables that start as literals without a type, and get one only later.

use super::Generator;
use super::scope::Storage;
use super::types::{FLOATS, Ty};

/// In all forms, `@` is the variable. These give it a value that shows its type, and never panic.
const INT_STEPS: [&str; 6] = [
    "@ = !@;",
    "for _ in 0..9 { @ = @ << 7 ^ 5; }",
    "@ = !@ >> 3;",
    "@ = [!@, 2][0] / 3;",
    "@ ^= *&(!0 << 6);",
    "@ = match Some(!@) { Some(other) => other, None => 1 };",
];
const FLOAT_STEPS: [&str; 4] = ["@ = @ * 0.1;", "@ += 16777217.0;", "@ = -@ / 3.0;", "@ *= [0.7, @][0];"];

/// These tell rustc its type. The rest of a form is one of `numbers`.
const CLUES: [&str; 9] = [
    "debug_assert!(@ != 0 as $T || true);",
    "debug_assert_eq!(@, @ * (1 as $T));",
    "debug_assert!({ let _: $T = @; true });",
    "assert!(true, \"{}\", @ * (1 as $T));",
    "if false { panic!(\"{}\", @ - (1 as $T)); }",
    "let _: &$T = &@;",
    "if false { @ = $x; }",
    "_ = [@, $x];",
    "_ = @ < $x;",
];

impl Generator {
    /// Without a clue, it falls back to `i32` or `f64`. Until then no method can be called on it, so the other
    /// constructs see only a cast of it.
    pub fn let_untyped(&mut self, _: &()) -> Option<String> {
        let is_float = self.chance(25);
        let ty = if is_float { Ty::Float(self.pick(&FLOATS)) } else { self.int_type() };
        let name = self.name("u");
        let mut lines = vec![format!("let mut @ = {}{};", self.rng.u32(1..100), if is_float { ".3" } else { "" })];
        for _ in 0..self.rng.usize(1..3) {
            lines.push(self.pick(if is_float { &FLOAT_STEPS[..] } else { &INT_STEPS[..] }).to_owned());
        }
        lines.iter_mut().for_each(|line| *line = line.replace('@', &name));
        if self.chance(80) {
            let clue = self.pick(&CLUES).replace('@', &name);
            lines.push(self.fill(&clue, &ty)?);
        }
        let shown = if is_float { Ty::Float("f64") } else { Ty::Int("i128") };
        lines.push(format!("let {} = {name} as {shown};", self.name("v")));
        self.declare(&format!("v{}", self.names), &shown, Storage::Immutable);
        Some(lines.join("\n"))
    }
}
