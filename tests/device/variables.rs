//! A variable is one variable for every kernel of its file or function.

use hipkern::ErrorKind::{InvalidLaunch, SignatureMismatch};
use hipkern::prelude::*;
use hipkern::vector::{Float4, Int4};

use crate::support::{Outcome, Trial, device_tests, fails};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        every_instance_sees_what_the_host_wrote,
        inline_instances_too,
        kernels_see_what_other_kernels_wrote,
        another_type_or_size_is_refused,
        types_are_checked,
        variable_templates_stay_apart
    ]
}

fn result(stream: &Stream, launch: impl FnOnce(&mut Buffer<f32>) -> hipkern::Result<()>) -> hipkern::Result<f32> {
    let mut y = stream.upload(&[f32::NAN])?;
    launch(&mut y)?;
    Ok(y.to_vec()?[0])
}

#[hip_kernel(file = "tests/kernels/variables.hip", defines(TEST = 1), block = 1, name = "amplify<{N}>", instances(<1>, <2>))]
unsafe fn amplify<const N: i32>(y: &mut [f32]);

#[hip_kernel(
    file = "tests/kernels/../kernels/variables.hip",
    defines(TEST = 1, OTHER),
    block = 1,
    name = "amplify<4>",
    fast_math
)]
unsafe fn quick(y: &mut [f32]);

fn every_instance_sees_what_the_host_wrote(stream: &Stream) -> Outcome {
    let device = stream.device();
    let other = device.stream()?;
    let mut replayed = stream.zeros(2)?;
    let graph = stream.capture(|stream| unsafe {
        amplify::<3>(stream.grid(1), &mut replayed.view_mut(..1)?)?;
        quick(stream.grid(1), &mut replayed.view_mut(1..)?)
    })?;
    for (writer, gain) in [(amplify::kernel::<1>(), 5.0), (quick::kernel(), 6.0), (amplify::kernel::<3>(), 7.0)] {
        writer.global::<f32>(device, "gain")?.write(&other, &[gain])?;
        stream.replay(&graph)?;
        assert_eq!(replayed.to_vec()?, [3.0 * gain, 4.0 * gain]);
        assert_eq!(result(stream, |y| unsafe { amplify::<2>(stream.grid(1), y) })?, 2.0 * gain);
        // This one is loaded only after the first write.
        assert_eq!(result(&other, |y| unsafe { amplify::<5>(other.grid(1), y) })?, 5.0 * gain);
        assert_eq!(amplify::kernel::<6>().global::<f32>(device, "gain")?.read(stream)?, [gain]);
    }
    Ok(())
}

#[hip_kernel(preamble = "__constant__ float gain;", block = 1, instances(<1>))]
unsafe fn inline<const N: i32>(y: &mut [f32]) {
    hip!("y[0] = gain * N;")
}

mod apart {
    /// The same text, and another function.
    #[hipkern::hip_kernel(preamble = "__constant__ float gain;", block = 1)]
    pub unsafe fn inline<const N: i32>(y: &mut [f32]) {
        hip!("y[0] = gain * N;")
    }
}

fn inline_instances_too(stream: &Stream) -> Outcome {
    inline::kernel::<1>().global::<f32>(stream.device(), "gain")?.write(stream, &[5.0])?;
    assert_eq!(result(stream, |y| unsafe { inline::<2>(stream.grid(1), y) })?, 10.0);
    assert_eq!(result(stream, |y| unsafe { apart::inline::<1>(stream.grid(1), y) })?, 0.0);
    Ok(())
}

#[hip_kernel(file = "tests/kernels/variables.hip", defines(TEST = 2), block = 1, name = "count<{N}>", instances(<1>))]
unsafe fn count<const N: i32>(y: &mut [u32]);

/// Each launch doubles the total and adds its number, so the result shows their order.
fn kernels_see_what_other_kernels_wrote(stream: &Stream) -> Outcome {
    let other = stream.device().stream()?;
    let [mut y, mut z] = [(); 2].map(|()| stream.zeros(1).unwrap());
    let after = |start: u32, numbers: &[u32]| vec![numbers.iter().fold(start, |total, number| total * 2 + number)];
    unsafe {
        count::<1>(stream.grid(1), &mut y)?;
        count::<2>(other.grid(1), &mut z)?;
        count::<3>(stream.grid(1), &mut y)?;
    }
    assert_eq!(y.to_vec()?, after(100, &[1, 2, 3]));

    let total = count::kernel::<1>().global::<u32>(stream.device(), "tally::total")?;
    let both = stream
        .capture(|stream| unsafe { count::<2>(stream.grid(1), &mut y).and(count::<3>(stream.grid(1), &mut y)) })?;
    let one = stream.capture(|stream| unsafe { count::<3>(stream.grid(1), &mut z) })?;
    total.write(stream, &[7])?;
    for graph in [&both, &one, &both] {
        other.replay(graph)?;
        unsafe { count::<1>(stream.grid(1), &mut z)? };
    }
    stream.replay(&one)?;
    assert_eq!(total.read(&other)?, after(7, &[2, 3, 1, 3, 1, 2, 3, 1, 3]));
    Ok(())
}

#[hip_kernel(file = "tests/kernels/variables.hip", defines(TEST = 3, COUNT = COUNT), block = 1, name = "first")]
unsafe fn first_float<const COUNT: usize>(y: &mut [f32]);

#[hip_kernel(file = "tests/kernels/variables.hip", defines(TEST = 3, REAL = "int"), block = 1, name = "first")]
unsafe fn first_int(y: &mut [f32]);

fn another_type_or_size_is_refused(stream: &Stream) -> Outcome {
    let device = stream.device();
    let two = || result(stream, |y| unsafe { first_float::<2>(stream.grid(1), y) });
    let three = || result(stream, |y| unsafe { first_float::<3>(stream.grid(1), y) });
    let integers = || result(stream, |y| unsafe { first_int(stream.grid(1), y) });
    assert_eq!([two()?, three()?, integers()?], [2.0, 3.0, 2.0], "each has its own first value");

    first_float::kernel::<2>().global::<f32>(device, "table")?.write(stream, &[0.5; 2])?;
    fails(three(), InvalidLaunch, &["`first_float<3>`", "8 bytes to `table`", "has 12"]);
    fails(integers(), SignatureMismatch, &["`first_int`", "the host wrote `table`", "`int[2]`", "`f32`"]);
    first_float::kernel::<3>().global::<f32>(device, "table")?.write(stream, &[1.5; 3])?;
    assert_eq!([two()?, three()?], [0.5, 1.5]);
    Ok(())
}

#[hip_kernel(file = "tests/kernels/variables.hip", block = 1)]
unsafe fn typed(y: &mut [f32]);

macro_rules! structs {
    ($($name:ident { $($field:ident: $ty:ty),* })*) => {$(
        #[derive(Clone, Copy, DeviceType)]
        #[repr(C)]
        struct $name { $($field: $ty),* }
    )*};
}

structs! {
    Inner { low: i16, high: i16 }
    Swapped { high: i16, low: i16 }
    Outer { tag: u8, gain: [f64; 2], range: Inner, data: DevicePtr<f32>, ratio: f32 }
    WrongInside { tag: u8, gain: [f64; 2], range: Swapped, data: DevicePtr<f32>, count: i32 }
    WrongPointer { tag: u8, gain: [f64; 2], range: Inner, data: DevicePtr<u32>, count: i32 }
    Pasted { first_value: i32 }
}

fn types_are_checked(stream: &Stream) -> Outcome {
    fn len<T: Plain>(stream: &Stream, name: &str) -> hipkern::Result<usize> {
        Ok(typed::kernel().global::<T>(stream.device(), name)?.len())
    }
    let fitting = [
        len::<Outer>(stream, "outer")?,
        len::<[Outer; 2]>(stream, "outer")?,
        len::<Pasted>(stream, "pasted")?,
        len::<Float4>(stream, "vectors")?,
        len::<[Float4; 3]>(stream, "vectors")?,
        len::<f16>(stream, "half_one")?,
        len::<usize>(stream, "wide")?,
    ];
    assert_eq!(fitting, [2, 1, 1, 6, 2, 1, 1]);
    for (result, words) in [
        (len::<WrongInside>(stream, "outer"), "short low; short high;"),
        (len::<WrongPointer>(stream, "outer"), "float* data;"),
        (len::<i32>(stream, "pasted"), "4 bytes"),
        (len::<u64>(stream, "list"), "int value;"),
        (len::<Int4>(stream, "vectors"), "`float4[2][3]`"),
        (len::<[Float4; 2]>(stream, "vectors"), "`[Float4; 2]`"),
        (len::<bf16>(stream, "half_one"), "`__half`"),
        (len::<i64>(stream, "wide"), "`unsigned long long`"),
    ] {
        fails(result, SignatureMismatch, &[words]);
    }
    assert_eq!(result(stream, |y| unsafe { typed(stream.grid(1), y) })?, 0.0);
    Ok(())
}

fn variable_templates_stay_apart(stream: &Stream) -> Outcome {
    let source = "template <class T> __device__ T gain = GAIN; __global__ void k(float* y) { *y = gain<float>++; }";
    for gain in [2.0f32, 3.0] {
        let program = Program::new("gain.hip", source).define("GAIN", gain).kernel::<(*mut f32,)>("k");
        let kernel = Module::new(stream.device(), &program)?.function::<(*mut f32,)>("k")?;
        assert_eq!(result(stream, |y| unsafe { kernel.launch(stream.grid(1).block(1), (y,)) })?, gain);
    }
    Ok(())
}
