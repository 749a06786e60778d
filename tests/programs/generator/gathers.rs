//! Loops that index one slice by the elements of another, which the translator checks for several rounds at once.

use super::text::braces;
use super::{Generator, require};

/// It allows two long strips and a short one.
const MOST_ROUNDS: usize = 20;

/// Each head binds `k` and, perhaps by the line after it, the index `j`.
const HEADS: [(&str, &str); 8] = [
    ("k in 0..list.len()", "let j = list[k] as usize;"),
    ("k in from..list.len()", "let j = list[k] as usize;"),
    ("k in (0..list.len()).rev()", "let j = list[k] as usize;"),
    ("k in (from..list.len()).step_by(2)", "let j = list[k] as usize;"),
    ("k in 1..=list.len()", "let j = list[k - 1] as usize;"),
    ("(k, &j) in list.iter().enumerate()", "let j = j as usize;"),
    ("(j, k) in list.iter().zip(from..19)", "let j = *j as usize;"),
    ("(k, j) in list.iter().map(|j| *j as usize).enumerate().skip(from)", ""),
];

/// In these, `@` is the type of `sum` and of the elements of `x`.
const STEPS: [&str; 14] = [
    "sum = sum.rotate_left(1) ^ x[j];",
    "sum = sum.wrapping_mul(3).wrapping_add(x[j]);",
    "sum = (sum >> 1) + (x[j] >> 2);",
    "if k % 3 != 1 { sum ^= x[j].wrapping_add(k as @); }",
    "if j < x.len() { sum = sum.wrapping_sub(x[j]); } else { sum = !sum; }",
    "if j < x.len() && x[j] & 1 == 0 { sum = scramble(sum); }",
    "if sum & 1 == 0 { sum ^= x[j]; } else { sum = sum.rotate_right(1); }",
    "if j == 1 { continue; }",
    "sum ^= x[x[j] as usize % x.len()];",
    "sum ^= x[(j ^ sum as usize) % x.len()];",
    "sum = sum.wrapping_add(x[j / 2]) ^ x[j];",
    "x[j] = x[j].wrapping_add(sum) ^ k as @;",
    "sum ^= bump(&mut x[j]);",
    "note(0, x[j], log);",
];

/// It changes an index that a later round of the same strip reads.
const REWRITE: &str = "if k + 1 < list.len() { list[k + 1] = (sum as usize % x.len()) as _; }";

impl Generator {
    /// Its variables are in a block of their own, where no other construct sees them.
    pub fn gather(&mut self, _: &()) -> Option<String> {
        require(self.has_log())?;
        self.fuel -= 4;
        let element = self.int_type();
        let index = self.pick(&["u8", "u16", "u32", "i32", "usize"]);
        let (head, opening) = self.pick(&HEADS);
        let mut steps: Vec<_> = (0..self.rng.usize(1..3)).map(|_| self.pick(&STEPS)).collect();
        if head.starts_with('k') && self.chance(15) {
            steps.push(REWRITE);
        }
        let sign = |is_written: bool| if is_written { "&mut " } else { "&" };
        let writes = steps.iter().any(|step| step.starts_with("x[") || step.contains("&mut x")) || self.chance(20);
        let body = match self.chance(25) && head.starts_with("k in 0") {
            true => steps.join("\n").replace("[j]", "[list[k] as usize]"),
            false => steps.join("\n"),
        };
        let odds = if body.contains("j < x.len()") && steps.len() == 1 { 2 } else { 16 };
        let lines = [
            format!("let mut x: [{element}; 7] = array::from_fn(|k| luck(k as u64, log) as {element});"),
            format!("let x = {}x[..1 + luck(7, log) as usize % 7];", sign(writes)),
            format!("let mut list = [0{index}; {MOST_ROUNDS}];"),
            format!(
                "for k in 0..{MOST_ROUNDS} {{ list[k] = (luck(k as u64 + 8, log) as usize % x.len()) as {index}; }}"
            ),
            format!(
                "if {} {{ list[luck(30, log) as usize % {MOST_ROUNDS}] = x.len() as {index}; }}",
                self.seldom(odds)
            ),
            format!(
                "let list = {}list[..luck(31, log) as usize % {}];",
                sign(steps.contains(&REWRITE)),
                MOST_ROUNDS + 1
            ),
            "let from = luck(32, log) as usize % 4;".to_owned(),
            format!("let mut sum = luck(33, log) as {element};"),
            format!("for {head} {}", braces(&[opening.to_owned(), body.replace('@', &element.to_string())])),
            self.note("(sum, &*x)") + ";",
        ];
        Some(braces(&lines))
    }
}
