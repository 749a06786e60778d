use hipkern::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct NoRepr(f32);

#[derive(Clone, Copy, DeviceType)]
#[repr(C, packed)]
struct Packed(u8, f32);

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Empty {}

#[derive(Clone, Copy, DeviceType)]
enum NoSize {
    A,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Flagged(bool);

fn by_value_only(stream: &Stream) {
    let _ = stream.zeros::<Flagged>(1);
}

fn main() {}
