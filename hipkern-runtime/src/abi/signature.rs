//! Prints the parameters of a kernel that hipkern writes.

use super::printer::constant;
use super::{Convention, Param, Passing, Printer, Scalar, Slot, Ty};

/// A kernel's C++ parameters, and the statements that make its Rust parameters of them.
#[derive(Default)]
pub(crate) struct Parameters {
    pub declarations: Vec<String>,
    pub locals: Vec<String>,
}

impl Parameters {
    pub fn add(&mut self, more: Self) {
        self.declarations.extend(more.declarations);
        self.locals.extend(more.locals);
    }
}

impl Printer {
    /// `params` come with their C++ names. The sink is the caller's to add.
    pub fn parameters<'a>(&mut self, params: impl IntoIterator<Item = (String, &'a Param)>) -> Parameters {
        let mut all = Parameters::default();
        for (name, param) in params {
            let slots = param.slots(Convention::Spans);
            let is_span = slots.contains(&Slot::Length);
            let data = format!("hipkern_data_{name}");
            let length = format!("hipkern_len_{name}");
            for slot in slots {
                let ty = self.ty(if *slot == Slot::Length { &Ty::Scalar(Scalar::Usize) } else { &param.ty });
                all.declarations.push(match (slot, is_span, param.mutable) {
                    (Slot::Value, ..) => format!("{ty} {name}"),
                    (Slot::Length, ..) => format!("{ty} {length}"),
                    (Slot::Address, false, false) if param.passing == Passing::Element => {
                        format!("{}* __restrict__ {name}", constant(&ty))
                    }
                    (Slot::Address, false, true) => format!("{ty}* {name}"),
                    (Slot::Address, false, false) => format!("{}* {name}", constant(&ty)),
                    // With `__restrict__` on an output, NVRTC drops a reload across a barrier.
                    (Slot::Address, true, true) => format!("{ty}* {data}"),
                    (Slot::Address, true, false) => format!("{}* __restrict__ {data}", constant(&ty)),
                });
            }
            if is_span {
                all.locals.push(self.span(param, &name, &data, &length));
            }
        }
        all
    }

    fn span(&mut self, param: &Param, name: &str, data: &str, length: &str) -> String {
        let slice = Ty::Ref(Box::new(Ty::Slice(Box::new(param.ty.clone()))), param.mutable);
        // In HIP, the span of a `None` is null.
        if param.passing == Passing::OptionalSlice && self.dialect() == super::Dialect::Rust {
            let option = self.ty(&Ty::Library("option", vec![slice]));
            return format!("{option} {name} = {{{data} != nullptr, {{{data}, {length}}}}};");
        }
        format!("{} {name} = {{{data}, {length}}};", self.ty(&slice))
    }
}
