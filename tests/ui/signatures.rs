use hipkern::prelude::*;

#[hip_kernel]
async unsafe fn everything<'a>(v: Vec<f32>, r: &f32, m: &mut u32, (a, b): (u32, u32), t: (u8, u8), o: Option<u32>) -> u32 {
    hip!("")
}

#[hip_kernel]
unsafe fn nested(rows: &[&[f32]], any: impl Copy, class: u32, class_: u32) {
    hip!("")
}

#[hip_kernel]
unsafe fn unknown_types(text: String, flags: &[bool]) {
    hip!("")
}

#[hip_kernel]
fn not_unsafe(x: &mut [f32]) {
    hip!("x[5] = 0;")
}

#[hip_kernel]
unsafe fn no_code();

#[hip_kernel]
struct NotAFunction;

struct Model;
impl Model {
    #[hip_kernel]
    unsafe fn method(&self) {
        hip!("")
    }
}

fn main() {
    hip!("outside");
}

// The callers of a wrong kernel have no errors of their own.
fn caller(stream: &Stream, x: &mut Buffer<f32>) -> hipkern::Result<()> {
    not_unsafe::kernel().load(stream.device())?;
    not_unsafe(stream.over(1), x)
}
