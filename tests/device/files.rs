//! Kernels in existing files.

use hipkern::ErrorKind::{InvalidInput, InvalidLaunch, SignatureMismatch};
use hipkern::prelude::*;

use crate::support::{Outcome, POISON, SIZES, Trial, device_tests, fails, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        every_form_of_name,
        templates,
        the_files_own_struct,
        a_headers_struct,
        variables,
        saved_on_windows,
        beside_host_code,
        a_wrong_signature_fails_alone
    ]
}

macro_rules! in_ops {
    ($($(#[options($($options:tt)*)])? unsafe fn $name:ident $(<$($param:ident $($constant:ident)?: $bound:path),*>)? ($($args:tt)*);)*) => {$(
        #[hip_kernel(file = "tests/kernels/ops/ops.hip", include_dirs("tests/kernels/include"), defines(SCALE = 3), $($($options)*)?)]
        unsafe fn $name $(<$($param $($constant)?: $bound),*>)? ($($args)*);
    )*};
}

in_ops! {
    unsafe fn plain(x: &[i32], y: &mut [i32], n: i32);
    unsafe fn mangled(x: *mut i64, y: Option<&[u64]>, n: usize);
    #[options(name = "ops::fill<{T}, {N}>", instances(<f32, 4>, <f16, 8>))]
    unsafe fn fill<T: DeviceType, const N: usize>(out: *mut T, value: T, n: i32);
    #[options(name = "twice_{T:rust}", instances(<f32>, <f16>))]
    unsafe fn twice<T: DeviceType>(x: *mut T);
    unsafe fn affine(a: Affine, mode: Mode, out: &mut [f64]);
    unsafe fn weigh(x: &mut [f32]);
    unsafe fn read_calls(out: &mut [u32]);
    #[options(name = "plain")]
    unsafe fn swapped(y: &mut [i32], x: &[i32], n: i32);
}

fn every_form_of_name(stream: &Stream) -> Outcome {
    for n in SIZES {
        let x: Vec<i32> = integers(n, n).into_iter().map(|x| (x >> 8) as i32).collect();
        let mut y = stream.upload(&vec![-1; n])?;
        unsafe { plain(stream.over(n), &stream.upload(&x)?, &mut y, n as i32)? };
        assert_eq!(y.to_vec()?, x.iter().map(|x| x * 3 + 4).collect::<Vec<_>>());
    }
    let mut x = stream.upload(&[10i64, 1 << 40])?;
    unsafe { mangled(stream.over(2), &mut x, Some(&stream.upload(&[20, 5])?), 2)? };
    unsafe { mangled(stream.over(2), &mut x, None, 2)? };
    assert_eq!(x.to_vec()?, [-11, (1 << 40) - 6]);

    let (mut singles, mut halves) = (stream.upload(&[1.5f32])?, stream.upload(&[f16::ONE])?);
    unsafe { twice(stream.grid(1).block(1), &mut singles).and(twice(stream.grid(1).block(1), &mut halves))? };
    assert_eq!((singles.to_vec()?, halves.to_vec()?), (vec![3.0], vec![f16::from_f32(2.0)]));

    let target = stream.device().target();
    let codes =
        [plain::kernel(), mangled::kernel(), fill::kernel::<f16, 8>()].map(|kernel| kernel.compile(target).unwrap());
    assert!(codes.iter().all(|code| std::ptr::eq(code.bytes(), codes[0].bytes())), "they share one compile");
    Ok(())
}

fn templates(stream: &Stream) -> Outcome {
    let mut listed = stream.upload(&[f32::NAN; 31])?;
    unsafe { fill::<f32, 4>(stream.over(8), &mut listed, 2.5, 31)? };
    assert_eq!(listed.to_vec()?, [2.5; 31]);
    // An instance that is not listed, and whose type the file does not know.
    let mut unlisted = stream.zeros::<Range>(5)?;
    unsafe { fill::<_, 3>(stream.over(2), &mut unlisted, Range { low: -1, high: 9 }, 5)? };
    assert_eq!(unlisted.to_vec()?, [Range { low: -1, high: 9 }; 5]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Range {
    low: i16,
    high: i16,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Affine {
    tag: u8,
    gain: [f64; 2],
    range: Range,
    offsets: DevicePtr<f32>,
    #[device_type(name = "numItems")]
    items: i32,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(u32)]
enum Mode {
    Add,
    Subtract,
}

fn the_files_own_struct(stream: &Stream) -> Outcome {
    let (offsets, mut out) = (stream.upload(&[0.5f32, 1.5, 2.5])?, stream.upload(&[f64::NAN; 3])?);
    let a = Affine {
        tag: 2,
        gain: [10.0, 100.0],
        range: Range { low: -3, high: 4 },
        offsets: offsets.as_ptr_on(stream)?,
        items: 3,
    };
    // `over` makes its block fit the kernel's `__launch_bounds__`.
    unsafe { affine(stream.over(3), a, Mode::Add, &mut out)? };
    assert_eq!(out.to_vec()?, [27.5, 208.5, 29.5]);
    unsafe { affine(stream.over(3), a, Mode::Subtract, &mut out)? };
    assert_eq!(out.to_vec()?, [26.5, 205.5, 24.5]);
    fails(
        unsafe { affine(stream.over(3).block(256), a, Mode::Add, &mut out) },
        InvalidLaunch,
        &["`affine`", "allow 64"],
    );
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[device_type(name = "pair_t")]
#[repr(C)]
struct Pair {
    key: i32,
    value: f32,
}

#[hip_kernel(includes("tests/kernels/pair.h"), preamble = "#include \"tests/kernels/common.h\"")]
unsafe fn products(pairs: &[Pair], out: &mut [f32]) {
    hip!("if (global_index() < out.size()) out[global_index()] = pairs[global_index()].product();")
}

fn a_headers_struct(stream: &Stream) -> Outcome {
    let (pairs, mut out) =
        (stream.upload(&[Pair { key: 2, value: 1.5 }, Pair { key: -3, value: 2.0 }])?, stream.zeros(2)?);
    unsafe { products(stream.over(2), &pairs, &mut out)? };
    assert_eq!(out.to_vec()?, [3.0, -6.0]);
    Ok(())
}

fn variables(stream: &Stream) -> Outcome {
    let (device, other) = (stream.device(), stream.device().stream()?);
    let (weights, calls) = (
        weigh::kernel().global::<f32>(device, "weights")?,
        read_calls::kernel().global::<u32>(device, "stats::calls")?,
    );
    assert_eq!((weights.len(), calls.read(stream)?), (4, vec![5]));
    let (mut x, mut seen) = (stream.upload(&[1.0f32; 6])?, stream.upload(&[POISON])?);
    for factor in [2.0, 10.0] {
        weights.write(&other, &[factor, 1.0, -1.0, 0.5])?;
        unsafe { weigh(stream.grid(1).block(6), &mut x)? };
    }
    assert_eq!(calls.read(&other)?, [7]);
    unsafe { read_calls(stream.grid(1).block(1), &mut seen)? };
    assert_eq!(
        (x.to_vec()?, seen.to_vec()?),
        (vec![20.0, 1.0, 1.0, 0.25, 20.0, 1.0], vec![7]),
        "they share one module"
    );

    fails(weights.write(stream, &[1.0]), InvalidInput, &["4 elements"]);
    fails(weigh::kernel().global::<i32>(device, "weights"), SignatureMismatch, &["`weights`", "float", "`i32`"]);
    fails(weigh::kernel().global::<[f32; 3]>(device, "weights"), SignatureMismatch, &["16 bytes"]);
    fails(weigh::kernel().global::<f32>(device, "nothing"), InvalidInput, &["no variable `nothing`"]);
    Ok(())
}

#[hip_kernel(file = "tests/kernels/windows.hip")]
unsafe fn windows(x: &mut [i32]);

fn saved_on_windows(stream: &Stream) -> Outcome {
    let mut x = stream.zeros(2)?;
    unsafe { windows(stream.grid(1).block(2), &mut x)? };
    assert_eq!(x.to_vec()?, [7, 7]);
    Ok(())
}

/// The other tests of this file show that its kernels work all the same.
fn a_wrong_signature_fails_alone(stream: &Stream) -> Outcome {
    let mut y = stream.upload(&[-1])?;
    let words = [
        "parameter 1 is `y: &mut [i32]`",
        "Rust: (y: &mut [i32], x: &[i32], n: i32)",
        "C++:  (const int",
        "tests/device/files.rs",
    ];
    fails(unsafe { swapped(stream.over(1), &mut y, &stream.zeros(1)?, 1) }, SignatureMismatch, &words);
    assert_eq!(y.to_vec()?, [-1]);
    Ok(())
}

#[hip_kernel(file = "tests/kernels/app/app.cu", name = "demo::shift<{T}>")]
unsafe fn shift<T: DeviceType>(x: &mut [T], n: i32);

fn beside_host_code(stream: &Stream) -> Outcome {
    for len in SIZES {
        let host = integers(len, len);
        let mut x = stream.upload(&host)?;
        unsafe { shift(stream.over(len), &mut x, len as i32)? };
        assert_eq!(x.to_vec()?, Vec::from_iter(host.iter().map(|x| x.wrapping_mul(3).wrapping_add(7 + 20 + 500))));
    }
    Ok(())
}
