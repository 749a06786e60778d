//! Closures, and the paths of functions that stand for one.
//!
//! A closure borrows each variable that its text names. Only one at a time can hold the log, so the others show their
//! calls by what they write.

use std::mem;

use super::functions::Body;
use super::scope::{LOG, Life, Temporaries};
use super::text::braces;
use super::types::{Access, Ty, U32, U64, UNIT};
use super::values::Want;
use super::{Generator, weights};

pub struct Signature {
    pub parameters: Vec<Ty>,
    /// It is plain.
    pub result: Ty,
    /// It must be `Fn`.
    pub is_shared: bool,
    /// rustc knows the types of the parameters from where the closure stands.
    pub is_expected: bool,
}

pub struct Closure {
    pub text: String,
    /// It may log, write or panic.
    pub has_effects: bool,
}

impl Signature {
    /// For an argument that is `FnMut` or `FnOnce`.
    pub fn new(parameters: &[&Ty], result: &Ty) -> Self {
        let parameters = parameters.iter().map(|ty| (*ty).clone()).collect();
        Self { parameters, result: result.clone(), is_shared: false, is_expected: true }
    }

    /// The functions that have it, and no effects.
    fn paths(&self) -> Vec<String> {
        let forms: &[&str] = match (&self.parameters[..], &self.result) {
            ([only], result) if only == result && only.is_concrete_int() => &["scramble", "@::swap_bytes"],
            ([only], Ty::Option(value)) if *only == **value => &["Some"],
            ([only], &U32) if only.is_concrete_int() => &["@::count_ones"],
            ([only], &U64) if only.is_plain() => &["digest"],
            ([U32], Ty::Enum) => &["mode"],
            ([left, right], result) if left == right && left == result && left.is_concrete_int() => {
                &["@::wrapping_sub", "cmp::max"]
            }
            _ => &[],
        };
        forms.iter().map(|form| form.replace('@', &self.parameters[0].to_string())).collect()
    }
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|own| own == word)
}

impl Generator {
    /// Its loans last for the caller to end.
    pub fn closure(&mut self, signature: &Signature) -> Option<Closure> {
        if let Some(text) = self.rng.choice(signature.paths()).filter(|_| signature.is_expected && self.chance(35)) {
            return Some(Closure { text, has_effects: false });
        }
        let has_effects = !signature.is_shared && self.chance(70);
        let is_move = self.chance(20);
        let has_log = has_effects && !is_move && self.has_log() && self.chance(85);
        let outer = 0..self.variables.len();
        let written: Vec<_> =
            outer.clone().filter(|own| has_effects && self.allows(*own, Access::Mutable) && self.chance(60)).collect();
        let text = self.released(|this| {
            for variable in outer.clone() {
                if is_move && !this.variables[variable].ty.is_copy() {
                    this.lend(variable, Access::Mutable);
                } else if !written.contains(&variable) {
                    this.lend(variable, Access::Shared);
                }
            }
            let is_careful = this.is_careful;
            this.is_careful |= !has_effects;
            let text = this.without_targets(|this| this.scoped(|this| this.closure_text(signature, has_log)));
            this.is_careful = is_careful;
            text
        })?;
        for variable in outer {
            let own = &self.variables[variable];
            let is_copied = is_move && own.ty.is_plain();
            if !is_copied && has_word(&text, &own.name) {
                let is_written = variable == LOG || written.contains(&variable);
                self.lend(variable, if is_written { Access::Mutable } else { Access::Shared });
            }
        }
        let text = if is_move { format!("move {text}") } else { text };
        let can_write_argument = signature.parameters.iter().any(Ty::has_mutable_references);
        Some(Closure { text, has_effects: has_effects || can_write_argument })
    }

    fn closure_text(&mut self, signature: &Signature, has_log: bool) -> Option<String> {
        let first = self.variables.len();
        let mut patterns = self.parameter_patterns(&signature.parameters);
        if !signature.is_expected || self.chance(30) {
            patterns.iter_mut().zip(&signature.parameters).for_each(|(pattern, ty)| *pattern += &format!(": {ty}"));
        }
        let is_expected = self.chance(30);
        let life = Life { temporaries: Temporaries::TooShort, ..Life::STATEMENT };
        let want = Want { is_expected, ..Want::exact(&signature.result).living(life) };
        let result = (want.ty != UNIT).then(|| want.clone());
        let body = Body { has_log, is_entry: false, result, ..self.body };
        let outer = mem::replace(&mut self.body, body);
        // Even a closure that is deep in an expression has room for an operation.
        let depth = self.depth;
        self.depth = depth.min(2);
        self.fuel -= 2;
        let count = usize::from(self.fuel > 0 && self.chance(25));
        let effect = if self.chance(50) { self.released(|this| this.choose(weights::EFFECTS, &())) } else { None };
        let lines = self.lines(first, count, &want);
        self.depth = depth;
        self.body = outer;
        let lines: Vec<_> = effect.into_iter().chain(lines?).collect();
        let head = format!("|{}|", patterns.join(", "));
        Some(match &lines[..] {
            _ if is_expected => format!("{head} -> {} {}", want.ty, braces(&lines)),
            [only] if want.ty != UNIT => format!("{head} {only}"),
            _ => format!("{head} {}", braces(&lines)),
        })
    }

    /// A closure in a variable and its calls, between which other variables change.
    pub fn let_closure(&mut self, _: &()) -> Option<String> {
        let result = if self.chance(25) { Ty::Option(self.scalar_type().into()) } else { self.plain_type() };
        let parameters = (0..self.rng.usize(..3)).map(|_| self.any_type()).collect();
        let signature = Signature { parameters, result, is_shared: false, is_expected: false };
        let name = self.name("f");
        let mut lines = vec![format!("let mut {name} = {};", self.closure(&signature)?.text)];
        for _ in 0..self.rng.usize(1..3) {
            if self.chance(50) {
                lines.extend(self.released(|this| this.choose(weights::EFFECTS, &())));
            }
            let call = self.released(|this| this.closure_call(&name, &signature))?;
            lines.push(format!("let {} = {call};", self.bind(&signature.result, self.variables.len())));
        }
        Some(lines.join("\n"))
    }

    fn closure_call(&mut self, name: &str, signature: &Signature) -> Option<String> {
        if let [only] = &signature.parameters[..]
            && only.is_plain()
            && self.chance(50)
        {
            let argument = self.operand(only);
            return Some(format!("once({argument}, {})", self.pick(&["&mut @", "|x| @(x)"]).replace('@', name)));
        }
        let arguments: Option<Vec<_>> = signature.parameters.iter().map(|ty| self.value(&Want::expected(ty))).collect();
        Some(format!("{name}({})", arguments?.join(", ")))
    }
}
