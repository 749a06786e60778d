//! The entry, and helpers of each kind.

use super::scope::{Life, Storage, Temporaries};
use super::text::braces;
use super::types::{Access, Ty, U64, UNIT, USIZE};
use super::values::Want;
use super::{Generator, require};

/// About how many expressions a function gets.
const HELPER_FUEL: i32 = 14;
const ENTRY_FUEL: i32 = 60;

/// A trait of `std::ops`, its method and its symbol.
const BINARY: [(&str, &str, &str); 4] =
    [("Add", "add", "+"), ("Mul", "mul", "*"), ("Shl", "shl", "<<"), ("BitOr", "bitor", "|")];
const UNARY: [(&str, &str, &str); 2] = [("Neg", "neg", "-"), ("Not", "not", "!")];
const COMPOUND: [(&str, &str, &str); 2] = [("AddAssign", "add_assign", "+="), ("BitXorAssign", "bitxor_assign", "^=")];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Free,
    /// Its first parameter is `self`.
    Method,
    /// It has this symbol, and no log.
    Operator(&'static str),
}

#[derive(Clone)]
pub struct Helper {
    pub name: String,
    pub kind: Kind,
    /// Whether it has `T`.
    pub has_type: bool,
    /// Whether it has `N`.
    pub has_length: bool,
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

/// What the function that is being written has.
#[derive(Default)]
pub struct Body {
    pub has_type: bool,
    pub has_length: bool,
    pub has_log: bool,
    pub is_entry: bool,
    /// Unless it is `()`.
    pub result: Option<Want>,
}

impl Helper {
    pub fn new(name: &str, kind: Kind, parameters: Vec<Ty>, result: Ty) -> Self {
        Self { name: name.to_owned(), kind, has_type: false, has_length: false, parameters, result }
    }

    pub fn has_log(&self) -> bool {
        !matches!(self.kind, Kind::Operator(_))
    }

    /// Whether its result borrows from its arguments, which then all have one lifetime.
    fn passes_references(&self) -> bool {
        self.result.has_references() && self.parameters.iter().any(Ty::has_references)
    }

    /// The type that it is a method of.
    pub fn owner(&self) -> &Ty {
        match &self.parameters[0] {
            Ty::Ref(_, target) => target,
            ty => ty,
        }
    }

    /// `patterns` has one for each parameter.
    pub fn signature(&self, patterns: &[String]) -> String {
        let passes = self.passes_references();
        let lifetime = |text: String, name: &str| text.replace('&', &format!("&{name} "));
        let spell = |text: String| if passes { lifetime(text, "'a") } else { text };
        let generics = [(passes, "'a"), (self.has_type, "T: Int + Digest"), (self.has_length, "const N: usize")];
        let generics: Vec<_> = generics.iter().filter(|(has, _)| *has).map(|(_, text)| *text).collect();
        let generics = if generics.is_empty() { String::new() } else { format!("<{}>", generics.join(", ")) };
        let declare = |(pattern, ty): (&String, &Ty)| match ty {
            Ty::Ref(access, _) if pattern == "self" => spell(format!("{}self", access.sign())),
            _ if pattern.ends_with("self") => pattern.clone(),
            _ => format!("{pattern}: {}", spell(ty.to_string())),
        };
        let log = self.has_log().then(|| "log: &mut Log".to_owned());
        let parameters: Vec<_> = patterns.iter().zip(&self.parameters).map(declare).chain(log).collect();
        let result = match self.result == UNIT {
            true => String::new(),
            false => format!(" -> {}", lifetime(self.result.to_string(), if passes { "'a" } else { "'static" })),
        };
        format!("fn {}{generics}({}){result}", self.name, parameters.join(", "))
    }
}

impl Generator {
    /// Starts the body of `helper`, and gives the patterns of its parameters.
    fn enter(&mut self, helper: &Helper, fuel: i32) -> Vec<String> {
        if helper.has_length {
            self.declare("N", &USIZE, Storage::Const);
        }
        let globals = self.variables.len();
        let mut patterns = Vec::new();
        for (at, ty) in helper.parameters.iter().enumerate() {
            let name = if at == 0 && helper.kind != Kind::Free { "self".to_owned() } else { self.name("p") };
            let is_mutable = ty.is_plain() && self.chance(60);
            self.declare(&name, ty, if is_mutable { Storage::Mutable } else { Storage::Immutable });
            patterns.push(if is_mutable { format!("mut {name}") } else { name });
        }
        let variables = if helper.passes_references() { self.variables.len() } else { globals };
        let life = Life { variables, is_returned: true, temporaries: Temporaries::TooShort };
        let result = (helper.result != UNIT).then(|| Want::expected(&helper.result).living(life));
        let Helper { has_type, has_length, .. } = *helper;
        self.body = Body { has_type, has_length, has_log: helper.has_log(), is_entry: false, result };
        self.fuel = fuel;
        patterns
    }

    /// Ends a body: notes the variables from `first` on, and adds the result.
    fn leave(&mut self, first: usize, mut lines: Vec<String>) -> Option<String> {
        lines.extend(self.observe(first, true));
        self.fuel = 8;
        if let Some(want) = self.body.result.clone() {
            lines.push(self.value(&want)?);
        }
        Some(braces(&lines))
    }

    /// The text of `helper`, which can be called from then on.
    fn define(&mut self, helper: Helper) -> Option<String> {
        let text = self.function(&helper, HELPER_FUEL, &[])?;
        self.helpers.push(helper);
        Some(text)
    }

    /// The text of `helper`, whose first variables have the values of `opening`.
    pub fn function(&mut self, helper: &Helper, fuel: i32, opening: &[(&str, &Ty)]) -> Option<String> {
        let text = self.released(|this| {
            this.scoped(|this| {
                let patterns = this.enter(helper, if helper.has_log() { fuel } else { fuel / 3 });
                let first = this.variables.len();
                let mut lines = Vec::new();
                for (value, ty) in opening {
                    lines.push(format!("let {} = {value};", this.bind(ty, first)));
                }
                while this.fuel > 0 {
                    lines.push(this.statement());
                }
                Some(format!("{} {}", helper.signature(&patterns), this.leave(first, lines)?))
            })
        });
        self.body = Body::default();
        text
    }

    /// Adds parameters to `helper`, and a result that may borrow from them.
    fn complete(&mut self, mut helper: Helper) -> Helper {
        self.body = Body { has_type: helper.has_type, has_length: helper.has_length, ..Body::default() };
        self.scoped(|this| {
            for _ in helper.parameters.len()..this.rng.usize(1..4) {
                helper.parameters.push(this.any_type());
            }
            for ty in helper.parameters.iter().filter(|ty| ty.has_references()) {
                let name = this.name("p");
                this.declare(&name, ty, Storage::Immutable);
            }
            helper.result = match this.rng.u32(..10) {
                0 => UNIT,
                1 | 2 => Ty::Option(this.scalar_type().into()),
                3 => this.result_type(),
                4..6 => this.scalar_type(),
                _ => this.any_type(),
            };
        });
        self.body = Body::default();
        helper
    }

    pub fn free_function(&mut self, _: &()) -> Option<String> {
        let helper = Helper::new(&self.name("helper"), Kind::Free, Vec::new(), UNIT);
        let helper = Helper { has_type: self.chance(35), has_length: self.chance(35), ..helper };
        let helper = self.complete(helper);
        Some(format!("#[hip_device]\n{}", self.define(helper)?))
    }

    /// Its result can only be a promoted constant, or a part of a `const` or a `static`.
    pub fn static_function(&mut self, _: &()) -> Option<String> {
        let result = self.borrowing_type();
        let helper = Helper::new(&self.name("helper"), Kind::Free, vec![self.int_type()], result);
        let helper = Helper { has_length: self.chance(30), ..helper };
        Some(format!("#[hip_device]\n{}", self.define(helper)?))
    }

    pub fn struct_type(&mut self) -> Option<Ty> {
        self.compounds.iter().find(|ty| ty.to_string() == "Record").cloned()
    }

    fn receiver_type(&mut self, owner: Ty) -> Ty {
        if owner.is_copy() && self.chance(33) { owner } else { self.access().of(owner) }
    }

    pub fn method(&mut self, _: &()) -> Option<String> {
        let owner = if self.chance(80) { self.struct_type()? } else { Ty::Enum };
        let helper = Helper::new(&self.name("method"), Kind::Method, vec![self.receiver_type(owner.clone())], UNIT);
        let helper = Helper { has_type: self.chance(15), ..helper };
        let helper = self.complete(helper);
        Some(format!("#[hip_device]\nimpl {owner} {}", braces(&[self.define(helper)?])))
    }

    /// A trait with one method, for a number or a slice and perhaps for the struct.
    pub fn marked_trait(&mut self, _: &()) -> Option<String> {
        let name = self.name("Trait");
        let owner = if self.chance(60) { self.int_type() } else { Ty::Slice(self.numbers[0].clone().into(), 1) };
        let helper = Helper::new(&self.name("method"), Kind::Method, vec![self.receiver_type(owner)], UNIT);
        let helper = self.complete(helper);
        let mut patterns = vec!["_".to_owned(); helper.parameters.len()];
        patterns[0] = "self".to_owned();
        let mut items = vec![format!("#[hip_device]\ntrait {name} {{ {}; }}", helper.signature(&patterns))];
        let mut second = helper.clone();
        second.parameters[0] = match &helper.parameters[0] {
            Ty::Ref(access, _) => access.of(self.struct_type()?),
            _ => self.struct_type()?,
        };
        for helper in [helper, second].into_iter().take(self.rng.usize(1..3)) {
            let head = format!("#[hip_device]\nimpl {name} for {}", helper.owner());
            items.extend(self.define(helper).map(|method| format!("{head} {}", braces(&[method]))));
        }
        (items.len() > 1).then(|| items.join("\n\n"))
    }

    pub fn operator(&mut self, _: &()) -> Option<String> {
        let own = self.struct_type()?;
        let other = if self.chance(50) { own.clone() } else { self.int_type() };
        let result = if self.chance(50) { own.clone() } else { self.int_type() };
        let ((name, method, symbol), parameters, result) = match self.rng.u32(..7) {
            // rustc expects the operand to have the type that is expected of the result.
            0 => (self.pick(&UNARY), vec![own.clone()], own),
            1 => (("PartialEq", "eq", "=="), vec![Access::Shared.of(own); 2], Ty::Bool),
            2 => (self.pick(&BINARY), vec![other, Access::Shared.of(own)], result),
            3 | 4 => (self.pick(&COMPOUND), vec![Access::Mutable.of(own), other], UNIT),
            _ => (self.pick(&BINARY), vec![own, other], result),
        };
        require(self.helpers.iter().all(|helper| helper.name != method))?;
        let helper = Helper::new(method, Kind::Operator(symbol), parameters, result);
        let head = match (name, helper.parameters.get(1)) {
            ("PartialEq", _) => name.to_owned(),
            (_, Some(right)) => format!("ops::{name}<{right}>"),
            (_, None) => format!("ops::{name}"),
        };
        let head = format!("#[hip_device]\nimpl {head} for {}", helper.owner());
        let output = (!symbol.ends_with('=')).then(|| format!("type Output = {};", helper.result));
        let lines: Vec<_> = output.into_iter().chain([self.define(helper)?]).collect();
        Some(format!("{head} {}", braces(&lines)))
    }

    /// It starts with variables made from the inputs, and calls each helper.
    pub fn entry(&mut self) -> String {
        let result = if self.chance(15) { Ty::Option(U64.into()) } else { U64 };
        let helper = Helper::new("entry", Kind::Free, vec![U64; 3], result);
        let patterns = self.enter(&helper, 0);
        self.body.is_entry = true;
        let first = self.variables.len();
        let mut lines = vec![self.let_lucky_array()];
        for ty in [self.numbers[1].clone(), self.plain_type(), self.plain_type()] {
            lines.extend(self.let_of(&ty));
        }
        let mut uncalled = self.helpers.clone();
        let mut stretch = self.variables.len();
        self.fuel = ENTRY_FUEL;
        while self.fuel > 0 || !uncalled.is_empty() {
            let is_call = self.fuel <= 0 || self.chance(30);
            match uncalled.pop_if(|_| is_call) {
                Some(helper) => lines.extend(self.statement_of(&[(1, Self::call_statement)], &helper)),
                None => lines.push(self.statement()),
            }
            // References that lasted to the end would leave too few variables free.
            if self.loans.len() > 1 && self.chance(40) {
                lines.extend(self.observe(stretch, true));
                stretch = self.variables.len();
            }
        }
        let body = self.leave(first, lines).expect("the result holds no references");
        format!("#[hip_device]\npub {} {body}", helper.signature(&patterns))
    }
}
