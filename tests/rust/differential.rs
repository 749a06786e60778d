//! Runs one function in rustc's code and on a device, and compares the bits.

use hipkern::prelude::*;
use hipkern::{Kernel, Launch};

use crate::support::{Need, Outcome, Trial, devices, knows, rng, scaled, target, trial_if};

/// A function under test takes three words, and makes its operands from their low bits.
pub type Input = [u64; 3];

/// Words whose low bits are, at some width, an extreme integer or a special float.
fn edges() -> Vec<u64> {
    let mut edges = vec![0, 1, 2, 3, 7, 31, 32, 33, 63, 64, 65, u64::MAX, u64::MAX - 1];
    edges.extend(
        [8, 16, 32, 64].into_iter().flat_map(|bits| [(1 << (bits - 1)) - 1, 1 << (bits - 1), !0 << (bits - 1)]),
    );
    let large =
        [255.5, 256.0, -129.0, 65504.0, 65520.0, 2147483648.0, -2147483904.0, 4294967296.0, 1e19, 2e19, -1e30, 3.4e38];
    for x in [0.5, 1.0, -1.0, 1.5, -2.5, 0.49999997, 6e-8, 1e-40, f64::INFINITY, -f64::INFINITY, f64::NAN]
        .into_iter()
        .chain(large)
    {
        edges.extend([x.to_bits(), (x as f32).to_bits().into()]);
    }
    edges.extend([0x3c00, 0x7c00, 0xfc00, 0x7bff, 0x7e00, 0x3f80, 0x7f80, 0x7f7f]);
    edges
}

/// Pairs of edges, then random words, small numbers and moderate floats. `HIPKERN_TEST_SCALE` takes a sample.
fn inputs() -> Vec<Input> {
    let (edges, mut rng) = (edges(), rng(6));
    let mut all: Vec<Input> = Vec::new();
    for a in &edges {
        all.extend(edges.iter().map(|b| [*a, *b, edges[rng.usize(..edges.len())]]));
    }
    for kind in (0..4).cycle().take(4000) {
        all.push([(); 3].map(|()| match kind {
            0 => rng.u64(..),
            1 => rng.i64(-20..20) as u64,
            2 => (rng.f32() * 20.0 - 10.0).to_bits().into(),
            _ => (rng.f64() * 20.0 - 10.0).to_bits(),
        }));
    }
    let step = if scaled(2) < 2 { 29 } else { 1 };
    all.into_iter().step_by(step).collect()
}

type Launcher<const N: usize> = fn(Launch, &Buffer<Input>, &mut Buffer<[u64; N]>) -> hipkern::Result<()>;

pub struct Case<const N: usize> {
    pub host: fn(u64, u64, u64) -> [u64; N],
    pub launch: Launcher<N>,
    pub kernel: Kernel,
    /// How far apart the results may be, as numbers. For the bits of floats, that is in ulps.
    pub tolerance: u64,
}

impl<const N: usize> Case<N> {
    fn compare(&self, stream: &Stream) -> Outcome {
        let inputs = inputs();
        let mut results = stream.upload(&vec![[0xdead_beef_dead_beef; N]; inputs.len()])?;
        (self.launch)(stream.over(inputs.len()), &stream.upload(&inputs)?, &mut results)?;
        for (input @ [a, b, c], found) in inputs.into_iter().zip(results.to_vec()?) {
            for (index, (expected, found)) in (self.host)(a, b, c).into_iter().zip(found).enumerate() {
                let is_close = expected.abs_diff(found) <= self.tolerance;
                assert!(is_close, "result {index} for {input:x?} is {found:#x}, and {expected:#x} in rustc");
            }
        }
        Ok(())
    }
}

/// The case on each device, and through each GPU compiler. No case uses waves, so one CPU will do.
pub fn trials<const N: usize>(name: &str, case: fn() -> Case<N>) -> Vec<Trial> {
    let run = |(id, present): (String, bool)| {
        trial_if(present, format!("{name} [{id}]"), move || case().compare(&Device::open(&id)?.stream()?))
    };
    let compile = |(need, id): (Need, &'static str)| {
        // The LLVM of ROCm 5.2 cannot convert between floats and 128-bit integers.
        let too_old = need == Need::Hiprtc
            && (name.ends_with("huge_integers") || name.ends_with("casts_from_floats"))
            && !knows("gfx1100");
        trial_if(need.is_met() && !too_old, format!("{name} compiles [{id}]"), move || {
            Ok(case().kernel.compile(&target(id)).map(drop)?)
        })
    };
    let mut all: Vec<_> = devices().into_iter().filter(|(id, _)| id != "cpu:wave64").map(run).collect();
    all.extend([(Need::Hiprtc, "gfx90a"), (Need::Nvrtc, "sm_90")].map(compile));
    all
}

/// The tests of functions of the form `fn(u64, u64, u64) -> [u64; N]`, each with its `N`.
macro_rules! cases {
    ($($function:path: $count:literal $(, within $tolerance:literal)?;)*) => {
        [$({
            #[hipkern::hip_kernel]
            fn apply(inputs: &[$crate::differential::Input], results: &mut [[u64; $count]]) {
                let i = hipkern::gpu::index();
                if let Some(&[a, b, c]) = inputs.get(i) {
                    results[i] = $function(a, b, c);
                }
            }
            let name = format!("{}::{}", module_path!().rsplit("::").next().unwrap(), stringify!($function));
            $crate::differential::trials(&name, || $crate::differential::Case {
                host: $function,
                launch: |launch, inputs, results| apply(launch, inputs, results),
                kernel: apply::kernel(),
                tolerance: 0 $(+ $tolerance)?,
            })
        }),*].into_iter().flatten().collect()
    };
}
pub(crate) use cases;
