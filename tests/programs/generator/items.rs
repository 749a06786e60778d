//! A program's own types and constants.

use std::rc::Rc;

use super::Generator;
use super::scope::Storage;
use super::types::{Access, FLOATS, INTEGERS, Struct, Ty, USIZE};
use super::values::Want;

impl Generator {
    /// Chooses the types that the program prefers, and declares those that need it.
    pub fn type_items(&mut self) -> Vec<String> {
        self.numbers = (0..3).map(|_| Ty::Int(self.pick(&INTEGERS))).collect();
        if self.chance(50) {
            let float = self.pick(&FLOATS);
            self.numbers.push(Ty::Float(float));
        }
        let mut items = vec![self.enum_item()];
        let number = self.numbers[0].clone();
        let fields = ["first", "second"].map(|name| (name.to_owned(), number.clone())).into();
        self.compounds.push(Ty::Struct(Rc::new(Struct { path: format!("Pair::<{number}>"), fields })));
        self.compounds.push(Ty::Array(number.clone().into(), Some(self.rng.usize(3..6))));
        let array = Ty::Array(self.member_type().into(), Some(self.rng.usize(..4)));
        self.compounds.push(array);
        items.push(self.struct_item());
        items.extend([self.shape_item(), self.entry_item()]);
        let tuple = if self.chance(30) {
            vec![number, Ty::Bool]
        } else {
            (0..self.rng.usize(1..4)).map(|_| self.member_type()).collect()
        };
        self.compounds.push(Ty::Tuple(tuple));
        let option = Ty::Option(self.member_type().into());
        self.compounds.push(option);
        items
    }

    fn member_type(&mut self) -> Ty {
        if self.chance(30) { self.pick(&self.compounds.clone()) } else { self.scalar_type() }
    }

    fn enum_item(&mut self) -> String {
        let repr = self.pick(&INTEGERS[..8]);
        let low = self.rng.i32(if repr.starts_with('i') { -100 } else { 0 }..50);
        format!(
            "#[derive(Clone, Copy, PartialEq, DeviceType)]\n#[repr({repr})]\n\
             pub enum Mode {{ Low = {low}, Middle, High = {} }}\n\n\
             #[hip_device]\nimpl Digest for Mode {{ fn digest(self) -> u64 {{ self as u64 }} }}\n\n\
             #[hip_device]\nfn mode(x: u32) -> Mode {{ [Mode::Low, Mode::Middle, Mode::High][x as usize % 3] }}",
            self.rng.i32(60..128),
        )
    }

    fn struct_item(&mut self) -> String {
        let is_tuple = self.chance(35);
        let name = |at: usize| if is_tuple { at.to_string() } else { ["x", "y", "z"][at].to_owned() };
        let mut fields: Vec<_> = (0..self.rng.usize(2..4)).map(|at| (name(at), self.member_type())).collect();
        // `DeviceType` refuses an empty array.
        fields.iter_mut().filter(|(_, ty)| matches!(ty, Ty::Array(_, Some(0)))).for_each(|(_, ty)| *ty = Ty::Bool);
        let declare = |(name, ty): &(String, Ty)| if is_tuple { ty.to_string() } else { format!("{name}: {ty}") };
        let list = fields.iter().map(declare).collect::<Vec<_>>().join(", ");
        let list = if is_tuple { format!("({list});") } else { format!(" {{ {list} }}") };
        let members = fields.iter().map(|(name, _)| format!("self.{name}")).collect::<Vec<_>>().join(", ");
        self.compounds.push(Ty::Struct(Rc::new(Struct { path: "Record".to_owned(), fields })));
        format!(
            "#[derive(Clone, Copy, DeviceType)]\n#[repr(C)]\npub struct Record{list}\n\n\
             #[hip_device]\nimpl Digest for Record {{ fn digest(self) -> u64 {{ digest(({members})) }} }}"
        )
    }

    pub fn constant_items(&mut self) -> String {
        let mut lines = vec!["const ZERO: usize = 0;".to_owned()];
        self.declare("ZERO", &USIZE, Storage::Const);
        let slice = Access::Shared.of(Ty::Slice(self.numbers[0].clone().into(), 2));
        let types = [self.int_type(), self.plain_type(), self.plain_type(), Ty::Tuple(vec![slice.clone(), slice])];
        for (at, ty) in types.iter().enumerate() {
            let Some(value) = self.constant(&Want::expected(ty)) else { continue };
            let is_static = at == 2;
            let name = self.name(if is_static { "S" } else { "K" });
            lines.push(format!("{} {name}: {ty} = {value};", if is_static { "static" } else { "const" }));
            self.declare(&name, ty, if is_static { Storage::Static } else { Storage::Const });
        }
        lines.join("\n")
    }
}
