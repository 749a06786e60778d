//! Failed assertions, faults, printing and the end of the process.

use std::sync::OnceLock;

use hipkern::prelude::*;
use hipkern::{ErrorKind, FaultKind, Program};

use crate::slow::slow_copy;
use crate::support::{Child, Outcome, Scenario, Trial, device_tests, fails, remains, says};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![a_failed_assert_is_an_error, printing, exit_with_work_in_flight]
        // Before ROCm 7 such a fault aborts the process, and on the CPU it always does.
        .chain(device_tests![|id| id.starts_with("nvidia") => a_fault_names_recent_kernels])
}

pub const SCENARIOS: [Scenario; 3] = [("print", print), ("fault", fault), ("exit", exit)];

fn on(stream: &Stream, scenario: &str) -> Child {
    Child::new(scenario).env("HIPKERN_DEVICE", stream.device().id())
}

const ASSERT_LINE: u32 = line!() + 5;
#[hip_kernel]
unsafe fn positive(x: &mut [i32]) {
    hip!(
        r#"
        assert(x[threadIdx.x] > 0);
        __syncthreads();
        x[threadIdx.x] += 10;
        "#
    )
}

fn a_failed_assert_is_an_error(stream: &Stream) -> Outcome {
    let mut x = stream.upload(&[1, 0, 2])?;
    let graph = stream.capture(|stream| unsafe { positive(stream.grid(1).block(3), &mut x) })?;
    unsafe { positive(stream.grid(1).block(3), &mut x)? };
    let error =
        fails(x.to_vec(), ErrorKind::Fault, &["`positive`", &format!("tests/device/failures.rs:{ASSERT_LINE}")]);
    assert_eq!(error.fault().unwrap().kind, FaultKind::Assertion);
    // On AMD the thread takes its whole wave with it.
    let expected = if stream.device().vendor() == hipkern::Vendor::Amd { [1, 0, 2] } else { [11, 0, 12] };
    assert_eq!(remains(stream, &mut x)?, expected);

    let other = stream.device().stream()?;
    other.replay(&graph)?;
    fails(other.synchronize(), ErrorKind::Fault, &["`positive`"]);
    stream.fill(&mut x, 1)?;
    other.replay(&graph)?;
    assert_eq!(x.to_vec()?, [11; 3]);
    Ok(())
}

#[hip_kernel]
unsafe fn greet(n: i32) {
    hip!(r#"printf("hello %d %.1f\n", n, 0.5);"#)
}

fn print() -> Outcome {
    let stream = Device::best()?.stream()?;
    unsafe { greet(stream.grid(1).block(2), 42)? };
    stream.synchronize()?;
    println!("done");
    Ok(())
}

fn printing(stream: &Stream) -> Outcome {
    let output = on(stream, "print").run();
    assert_eq!(output.matches("hello 42 0.5\n").count(), 2, "{output}");
    Ok(())
}

#[hip_kernel]
unsafe fn scribble(at: *mut u32) {
    hip!("*at = 1;")
}

fn fault() -> Outcome {
    let stream = Device::best()?.stream()?;
    let mut x = stream.upload(&[1])?;
    scribble::kernel().load(stream.device())?;
    unsafe { positive(stream.grid(1).block(1), &mut x)? };
    unsafe { scribble(stream.over(1), &mut DevicePtr::new(0x10))? };
    print!("{}", fails(stream.synchronize(), ErrorKind::Driver, &[]));
    Ok(())
}

fn a_fault_names_recent_kernels(stream: &Stream) -> Outcome {
    says(&on(stream, "fault").run(), &["ILLEGAL_ADDRESS", "`positive`, `scribble`"]);
    Ok(())
}

fn exit() -> Outcome {
    static KEPT: OnceLock<(Stream, Buffer<u32>, hipkern::Graph)> = OnceLock::new();
    thread_local!(static LOCAL: std::cell::OnceCell<Buffer<u32>> = const { std::cell::OnceCell::new() });
    let stream = Device::best()?.stream()?;
    let (x, mut y) = (stream.upload(&[1, 2, 3])?, stream.zeros(3)?);
    let graph = stream.capture(|stream| unsafe { slow_copy(stream, &x, &mut y) })?;
    stream.replay(&graph)?;
    let source = format!("__global__ void k(float* x) {{ *x = sinf(*x) + {}; }}", fastrand::u32(..));
    drop(Program::new("late", source).compile_in_background(stream.device().target()));
    LOCAL.with(|local| local.set(y)).unwrap();
    KEPT.set((stream, x, graph)).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(fastrand::u64(..60)));
    print!("leaving");
    Ok(())
}

fn exit_with_work_in_flight(stream: &Stream) -> Outcome {
    for workers in ["2", "0"] {
        assert_eq!(on(stream, "exit").env("HIPKERN_WORKERS", workers).run(), "leaving");
    }
    Ok(())
}
