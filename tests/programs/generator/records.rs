//! Marked structs and enums, and their comparisons, `Default`, `Clone` and `Index`.

use std::rc::Rc;

use super::scope::Life;
use super::text::operand;
use super::types::{Access, Struct, Ty};
use super::values::Want;
use super::{Generator, require};

/// Those of every marked type.
pub const DERIVES: &str = "#[derive(Clone, Copy, PartialEq, PartialOrd, Default)]";

fn record(path: String, fields: &[(&str, &Ty)]) -> Rc<Struct> {
    Rc::new(Struct { path, fields: fields.iter().map(|(name, ty)| ((*name).to_owned(), (*ty).clone())).collect() })
}

impl Ty {
    /// Those of `Ordering`, a `Result` or a `Shape`, each as a struct.
    pub fn variants(&self) -> Vec<Ty> {
        let all = match self {
            Self::Ordering => ["Less", "Equal", "Greater"].map(|name| record(format!("Ordering::{name}"), &[])).into(),
            Self::Result(value, error) => vec![
                record(format!("Ok::<{value}, {error}>"), &[("0", value)]),
                record(format!("Err::<{value}, {error}>"), &[("0", error)]),
            ],
            Self::Shape(_, variants) => variants.clone(),
            _ => Vec::new(),
        };
        all.into_iter().map(Self::Struct).collect()
    }

    /// Whether it is `PartialOrd`.
    fn is_comparable(&self) -> bool {
        !self.mentions(|ty| match ty {
            Self::Struct(declared) => !declared.path.starts_with("Entry"),
            _ => matches!(ty, Self::Generic | Self::Enum),
        })
    }

    /// Whether it is `Ord`.
    pub fn is_ordered(&self) -> bool {
        self.is_comparable() && !self.mentions(|ty| matches!(ty, Self::Float(_) | Self::Struct(_) | Self::Shape(..)))
    }

    /// Whether the device has its `Clone`, which it lacks for a type that only derives `DeviceType`.
    pub fn is_cloneable(&self) -> bool {
        self.is_copy() && self.is_comparable()
    }

    fn has_default(&self) -> bool {
        self.is_comparable()
            && !self.mentions(|ty| matches!(ty, Self::Ordering | Self::Result(..) | Self::Array(_, None)))
    }
}

impl Generator {
    /// A plain type that is `PartialOrd`.
    fn comparable_type(&mut self) -> Ty {
        loop {
            let ty = self.plain_type();
            if ty.is_comparable() {
                return ty;
            }
        }
    }

    pub fn shape_item(&mut self) -> String {
        let argument = self.pick(&self.numbers.clone());
        let other = self.comparable_type();
        let path = format!("Shape::<{argument}>");
        let variants = vec![
            record(format!("{path}::Empty"), &[]),
            record(format!("{path}::Line"), &[("0", &argument), ("1", &Ty::Bool)]),
            record(format!("{path}::Box"), &[("side", &other), ("depth", &argument)]),
        ];
        self.compounds.push(Ty::Shape(path, variants));
        let mut declared =
            ["#[default] Empty".to_owned(), "Line(T, bool)".to_owned(), format!("Box {{ side: {other}, depth: T }}")];
        self.rng.shuffle(&mut declared);
        format!(
            "#[hip_device]\n{DERIVES}\npub enum Shape<T> {{ {} }}\n\n\
             #[hip_device]\nimpl Digest for Shape<{argument}> {{\nfn digest(self) -> u64 {{\nmatch self {{\n\
             Shape::<{argument}>::Empty => 0,\nShape::Line(length, is_open) => digest((length, is_open)),\n\
             Shape::Box {{ side, depth }} => !digest((side, depth)),\n}}\n}}\n}}",
            declared.join(", ")
        )
    }

    pub fn entry_item(&mut self) -> String {
        let argument = self.pick(&self.numbers.clone());
        let other = Some(self.comparable_type()).filter(Ty::has_default).unwrap_or(Ty::Bool);
        self.compounds
            .push(Ty::Struct(record(format!("Entry::<{argument}>"), &[("key", &other), ("value", &argument)])));
        format!(
            "#[hip_device]\n{DERIVES}\npub struct Entry<T> {{ key: {other}, value: T }}\n\n\
             #[hip_device]\nimpl Digest for Entry<{argument}> {{ fn digest(self) -> u64 {{ digest((self.key, self.value)) }} }}"
        )
    }

    /// A comparison of two values of any type that has one.
    pub fn compared(&mut self, want: &Want) -> Option<String> {
        let mut ty = self.comparable_type();
        if self.chance(30) {
            // Values whose first parts often agree.
            ty = Ty::Tuple(vec![Ty::Bool, ty]);
        }
        let forms: &[&str] = match &want.ty {
            Ty::Bool if self.chance(20) => &["{B}.contains(&{=A})"],
            Ty::Bool => &["{A} == {=A}", "{A} != {=A}", "{A} < {=A}", "{A} <= {=A}", "{A} > {=A}", "{A} >= {=A}"],
            Ty::Ordering if ty.is_float() => &["{A}.abs().min(1e30).total_cmp(&-{=A}.abs().min(1e30))"],
            Ty::Ordering if ty.is_ordered() => &["{A}.cmp(&{=A})"],
            Ty::Option(value) if **value == Ty::Ordering => &["{A}.partial_cmp(&{=A})"],
            _ => return None,
        };
        let form = self.pick(forms);
        self.complete_form(form, &ty, &Access::Shared.of(Ty::Slice(ty.clone().into(), 1)))
    }

    pub fn derived(&mut self, want: &Want) -> Option<String> {
        require(want.ty.is_plain() && want.ty.is_cloneable())?;
        let form = match self.rng.u32(..3) {
            // The device has this method only for numbers.
            0 if want.ty.is_number() => "{?A}.unwrap_or_default()",
            0 | 1 if want.ty.has_default() => "<{:A}>::default()",
            _ => self.pick(&["{A}.clone()", "{?&A}.cloned().unwrap_or({A})"]),
        };
        self.complete_form(form, &want.ty, &want.ty)
    }

    /// A slice that is read and written through a marked `Index`.
    pub fn ring(&mut self, _: &()) -> Option<String> {
        require(self.has_log())?;
        let slice = self.slice_type(Access::Mutable);
        let (element, 1..) = slice.elements()? else { return None };
        let all = operand(&self.value(&Want::exact(&Access::Mutable.of(slice.clone())).living(Life::LET.in_call()))?);
        let name = self.name("r");
        let mut lines = vec![format!("let mut {name} = Ring {{ all: &mut *{all}, turn: {} }};", self.index(3))];
        let forms = ["@[{i}] = {A};", "@[{i}] = @[{i}];", "_ = mem::replace(&mut @[{i}], {A});", "@[{i}] ^= {A};"];
        for _ in 0..self.rng.usize(1..3) {
            let form = self.pick(&forms[..if element.is_concrete_int() { 4 } else { 3 }]).replace('@', &name);
            lines.push(self.complete_form(&form, element, element)?);
        }
        let last = format!("({name}[{}], {name}.turn)", self.index(9));
        lines.push(self.note(&last) + ";");
        Some(lines.join("\n"))
    }
}
