//! A failed check touches no memory, names its line, and leaves the device usable.

use hipkern::prelude::*;
use hipkern::{ErrorKind, FaultKind};

use crate::support::{Outcome, POISON, Trial, device_tests, fails, remains, says, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![
        each_check_reports_its_line,
        a_write_past_the_end_touches_nothing,
        a_fault_ahead_of_a_barrier_does_not_hang
    ]
    .chain(tests![Nothing: mutual_recursion_is_refused, a_function_that_hides_a_helper_is_refused])
}

/// The line of this file that ends with the comment `// {mark}`.
fn line_of(mark: &str) -> u32 {
    include_str!("faults.rs").lines().position(|line| line.ends_with(&format!("// {mark}"))).unwrap() as u32 + 1
}

#[hip_device]
fn element(x: &[u32], i: usize) -> u32 {
    x[i] // helper
}

#[hip_kernel]
fn fail(which: u32, n: usize, x: &mut [u32]) {
    let (local, minus_one) = ([1, 2, 3], n as i32 - 9);
    x[0] = match which {
        0 => x[n],                                  // 0
        1 => local[n],                              // 1
        2 => gpu::shared::<[u32; 4]>()[n],          // 2
        3 => gpu::dynamic_shared::<u32>()[n],       // 3
        4 => x[1..n + 1].len() as u32,              // 4
        5 => x[n..2].len() as u32,                  // 5
        6 => 7 / (n as u32 - 8),                    // 6
        7 => (i32::MIN % minus_one) as u32,         // 7
        8 => *x.get(n).unwrap(),                    // 8
        9 => gpu::load::<[u32; 4]>(x, n - 6)[0],    // 9
        10 => gpu::load::<[u32; 4]>(&x[..7], 4)[0], // 10
        11 => 5.clamp(n as u32, 1),                 // 11
        12 => unreachable!("not {which}"),          // 12
        13 => {
            assert_ne!(n, 8, "it is {}", n); // 13
            0
        }
        14 => gpu::load::<[u32; 2]>(x, usize::MAX - 1)[0], // 14
        15 => element(x, n << 40),
        _ => 77,
    };
}

fn each_check_reports_its_line(stream: &Stream) -> Outcome {
    use FaultKind::*;
    let index = |index, len| IndexOutOfRange { index, len };
    let expected = [
        index(8, 8),
        index(8, 3),
        index(8, 4),
        index(8, 5),
        RangeOutOfRange { end: 9, len: 8 },
        RangeReversed { start: 8, end: 2 },
        DivisionByZero,
        DivisionOverflow,
        UnwrapNone,
        Misaligned { align: 16 },
        index(7, 7),
        InvalidArgument,
        Panic,
        Assertion,
        index(u64::MAX - 1, 8),
        index(8 << 40, 8),
    ];
    let mut x = stream.upload(&[POISON; 8])?;
    for (which, kind) in (0..).zip(expected) {
        fail(stream.grid(1).block(1).shared(20), which, 8, &mut x)?;
        let error = fails(stream.synchronize(), ErrorKind::Fault, &["`fail`", "faults.rs"]);
        let fault = error.fault().unwrap();
        let line = line_of(&if which == 15 { "helper".into() } else { which.to_string() });
        assert_eq!((&fault.kind, fault.location.as_ref().unwrap().line), (&kind, line));
        assert_eq!(remains(stream, &mut x)?, [POISON; 8]);
    }
    fail(stream.grid(1).block(1), 99, 8, &mut x)?;
    assert_eq!(x.to_vec()?[0], 77);
    Ok(())
}

#[hip_kernel]
fn unguarded(y: &mut [u32]) {
    y[gpu::index()] = 1; // unguarded
}

fn a_write_past_the_end_touches_nothing(stream: &Stream) -> Outcome {
    let mut y = stream.upload(&[POISON; 256])?;
    unguarded(stream.over(256), &mut y.view_mut(..255)?)?;
    let place = format!("faults.rs:{}", line_of("unguarded"));
    fails(stream.synchronize(), ErrorKind::Fault, &["`unguarded`", &place, "the len is 255 but the index is 255"]);
    assert_eq!(y.view(255..)?.to_vec()?, [POISON]);
    Ok(())
}

#[hip_kernel]
fn wait_after(x: &[u32], total: &mut [u32]) {
    total[gpu::index()] = gpu::block_sum(x[gpu::index()]);
}

fn a_fault_ahead_of_a_barrier_does_not_hang(stream: &Stream) -> Outcome {
    let (x, mut total) = (stream.upload(&[1; 256])?, stream.zeros(256)?);
    wait_after(stream.over(256), &x.view(..100)?, &mut total)?;
    fails(stream.synchronize(), ErrorKind::Fault, &["the len is 100"]);
    wait_after(stream.over(256), &x, &mut total)?;
    assert_eq!(total.to_vec()?, [256; 256]);
    Ok(())
}

#[hip_device]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[hip_device]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1) // recursion
}

/// Generic, so that it is not among the kernels that must compile.
#[hip_kernel]
fn recursive<const N: u32>(y: &mut [u32]) {
    y[0] = is_even(N) as u32;
}

fn mutual_recursion_is_refused() -> Outcome {
    let error = fails(
        recursive::kernel::<3>().compile(&target("cpu")),
        ErrorKind::InvalidInput,
        &["`is_even`", "write a loop"],
    );
    says(&error.to_string(), &[&format!("faults.rs:{}", line_of("recursion"))]);
    Ok(())
}

mod hiding {
    use hipkern::gpu::*;
    use hipkern::prelude::*;

    fn lane() -> usize {
        7
    }

    #[hip_kernel]
    pub fn free<const N: usize>(y: &mut [usize]) {
        y[index()] = lane();
    }

    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Unit(usize);

    #[hip_device]
    trait Origin {
        fn origin() -> usize;
    }

    #[hip_device]
    impl Origin for Unit {
        fn origin() -> usize {
            0
        }
    }

    impl Unit {
        fn origin() -> usize {
            <Self as Origin>::origin() + 1
        }
    }

    #[hip_kernel]
    pub fn associated<const N: usize>(y: &mut [usize]) {
        y[0] = Unit::origin();
    }
}

fn a_function_that_hides_a_helper_is_refused() -> Outcome {
    let cases = [(hiding::free::kernel::<0>(), "hiding::lane`"), (hiding::associated::kernel::<0>(), "Unit::origin`")];
    for (kernel, name) in cases {
        fails(kernel.compile(&target("cpu")), ErrorKind::InvalidInput, &[name, "needs `#[hip_device]`", "faults.rs:"]);
    }
    Ok(())
}
