use hipkern::prelude::*;

#[hip_kernel]
unsafe fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    hip!("")
}

#[hip_kernel]
unsafe fn clear(y: *mut f32) {
    hip!("")
}

fn wrong(stream: &Stream, x: Buffer<f32>, mut y: Buffer<f32>, integers: Buffer<i32>) {
    unsafe {
        let _ = saxpy(stream.over(1), 2u32, &x, &mut y);
        let _ = saxpy(stream.over(1), 2.0, &integers, &mut y);
        let _ = saxpy(stream.over(1), 2.0, &x);
        let _ = saxpy(stream.over(1), 2.0, &x, &y);
        let _ = clear(stream.over(1), &mut x.view(..).unwrap());
    }
}

fn main() {}
