use hipkern::prelude::*;

#[hip_kernel]
unsafe fn copy(x: &[f32], y: &mut [f32]) {
    hip!("")
}

fn one_buffer_as_both(stream: &Stream, mut y: Buffer<f32>) {
    let _ = unsafe { copy(stream.over(1), &y, &mut y) };
}

fn without_unsafe(stream: &Stream, x: &Buffer<f32>, y: &mut Buffer<f32>) {
    let _ = copy(stream.over(1), x, y);
}

fn racing_a_pinned_copy(stream: &Stream, x: &Buffer<f32>, mut host: hipkern::PinnedBuffer<f32>) {
    let elements = host.read().unwrap();
    let _ = stream.copy(x, &mut host);
    println!("{}", elements[0]);
}

fn main() {}
