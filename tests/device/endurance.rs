//! Long runs leave memory flat. Each runs in a process of its own.

use hipkern::prelude::*;
use hipkern::{Module, Program, Vendor};

use crate::support::{Child, Outcome, Scenario, Trial, device_tests, resident_bytes, scaled};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id != "cpu:wave64" => memory_stays_flat]
}

pub const SCENARIOS: [Scenario; 1] = [("long run", long_run)];

#[hip_kernel(block = 1)]
unsafe fn bump(scale: u32, by: &[u32], total: &mut [u32]) {
    hip!("total[0] += by[0] * scale;")
}

fn long_run() -> Outcome {
    let device = Device::best()?;
    let stream = device.stream()?;
    // CUDA's pool starts with this, and not in the middle of the run.
    stream.zeros::<u8>(2 << 20)?;
    let program = Program::new(
        "one.hip",
        "__device__ unsigned room[4096]; __global__ void one(unsigned* x) { *x += ++room[1]; }",
    );
    let program = program.kernel::<(*mut u32,)>("one");
    let (launches, loads, mut total, mut after) = (scaled(100_000), scaled(1000), stream.zeros(1)?, Vec::new());
    for _ in 0..10 {
        let by = stream.upload(&[1])?;
        (0..launches).try_for_each(|_| unsafe { bump(stream.grid(1), 1, &by, &mut total) })?;
        for _ in 0..loads {
            unsafe {
                Module::new(&device, &program)?
                    .function::<(*mut u32,)>("one")?
                    .launch(stream.grid(1).block(1), (&mut total,))?
            };
        }
        stream.synchronize()?;
        after.push((resident_bytes(), device.memory()?.free));
    }
    assert_eq!(total.to_vec()?, [10 * (launches + loads) as u32]);
    // The first rounds fill the driver's own pools.
    let (host, device_memory) = (after[9].0.saturating_sub(after[1].0), after[1].1.saturating_sub(after[9].1));
    print!("the host grew by {host} bytes and the device by {device_memory}");
    assert!(host < 4 << 20 && (device_memory < 4 << 20 || device.vendor() == Vendor::Cpu), "{after:?}");
    Ok(())
}

/// A million launches and 10,000 modules.
fn memory_stays_flat(stream: &Stream) -> Outcome {
    Child::new("long run").env("HIPKERN_DEVICE", stream.device().id()).run();
    Ok(())
}
