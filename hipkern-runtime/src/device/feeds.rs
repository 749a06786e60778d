//! What a launch does for a kernel's pipelines: it tells which form its tensors need, and describes them to the copy engine.

use super::Device;
use super::arg::Arg;
use crate::driver::{TensorBox, TensorMap};
use crate::error::Result;
use crate::rust::tiles::{Form, Map, Order, Source};

pub(crate) struct Feeds {
    /// That of the launches which it serves.
    pub form: Form,
    pub sources: Vec<Source>,
    pub maps: Vec<Map>,
}

/// The form that serves `args`. With none, it is the default.
#[inline]
pub(crate) fn form_of(sources: &[Source], args: &[Arg]) -> Form {
    Form::new(sources.iter().map_while(|source| match args.get(source.argument..)? {
        [data, shape, strides, ..] => {
            Some(Order::of(data.address, source.element_bytes, shape.sizes(), strides.sizes()))
        }
        _ => None,
    }))
}

/// `args` must be of the form that has this `map`.
pub(super) fn describe(device: &Device, map: &Map, args: &[Arg]) -> Result<TensorMap> {
    let data = &args[map.argument];
    let shape = args[map.argument + 1].sizes();
    let strides = args[map.argument + 2].sizes();
    let last = shape.len() - 1;
    let (along, other) = if map.is_by_columns { (last - 1, last) } else { (last, last - 1) };
    let bytes = |elements: usize| (elements * map.element_bytes) as u64;
    // Every matrix of the tensor starts at a multiple of 16 bytes, so one axis with that stride stands for all the others.
    let matrices = (0..last - 1).map(|axis| bytes((shape[axis] - 1) * strides[axis])).sum::<u64>() / 16 + 1;
    device.driver().describe_tensor(&TensorBox {
        address: data.address,
        element_bytes: map.element_bytes,
        shape: [shape[along] as u64, shape[other] as u64, matrices],
        strides: [if shape[other] == 1 { 16 } else { bytes(strides[other]) }, 16],
        sides: [(map.width / map.element_bytes) as u32, map.lines as u32, 1],
    })
}
