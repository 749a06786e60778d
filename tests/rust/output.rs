//! The generated text, and what a kernel prints.

use std::path::Path;

use hipkern::Kernel;
use hipkern::inspect::Emit;
use hipkern::prelude::*;

use crate::support::{Child, Outcome, Scenario, Trial, devices, says, target, tests, trial_if};

pub const SCENARIOS: &[Scenario] = &[
    ("print", print),
    ("print_on_host", crate::formats::print_on_host),
    ("print_on_device", crate::formats::print_on_device),
];

pub fn tests() -> impl Iterator<Item = Trial> {
    let printing = devices().into_iter().map(|(id, present)| {
        trial_if(present, format!("output::printing [{id}]"), move || {
            let printed = Child::new("print").env("HIPKERN_DEVICE", &id).run();
            says(&printed, &["-7 of 18446744073709551615: 00fe true 0.250 1.5 {100%} é«\"?\n"]);
            Ok(())
        })
    });
    tests![Hiprtc: snapshots, the_text_is_the_same_wherever_the_source_stands].chain(printing)
}

#[hip_kernel]
fn show(n: i8, x: &[f32]) {
    let half = f16::from_f32(1.5);
    print!("{n} of {}: ", u64::MAX);
    println!("{1:04x} {0} {2:.3} {half} {{100%}} é«\"?", n < 0, n + 5, &x[0]);
}

fn print() -> Outcome {
    let stream = Device::best()?.stream()?;
    show(stream.grid(1).block(1), -7, &stream.upload(&[0.25])?)?;
    Ok(stream.synchronize()?)
}

/// The translation of `kernel`, which hipRTC has compiled.
fn text(kernel: Kernel) -> hipkern::Result<String> {
    let unit = kernel.emit(&target("gfx90a"), Emit::Source)?;
    let lines = unit.lines().skip_while(|line| !line.contains("RS_BLOCK") && !line.contains("hipkern/rust/"));
    let own = lines.take_while(|line| !line.starts_with("using rs::user")).filter(|line| !line.starts_with("#line"));
    Ok(own.flat_map(|line| [line, "\n"]).collect())
}

/// `HIPKERN_BLESS=1` rewrites them.
fn snapshots() -> Outcome {
    let wanted = ["axpy<f32>", "transpose<8>", "configure", "fail", "gemm<f32>", "mixed", "show", "strider"];
    for name in wanted {
        let kernel = hipkern::kernels().into_iter().find(|kernel| kernel.name() == name).unwrap();
        let file = format!("tests/rust/snapshots/{}.hip", name.split('<').next().unwrap());
        let (path, text) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(&file), text(kernel)?);
        if std::env::var_os("HIPKERN_BLESS").is_some() {
            std::fs::write(&path, &text)?;
        }
        assert!(std::fs::read_to_string(&path)? == text, "{file} is now this; HIPKERN_BLESS=1 accepts it:\n{text}");
    }
    Ok(())
}

macro_rules! twice {
    ($($module:ident { $($items:item)* })*) => { $(mod $module { use hipkern::prelude::*; $($items)* })* };
}

twice! {
    here {
        #[hip_device] fn pick<T: Int>(x: &[T]) -> T { x[1] / x[0] }
        #[hip_kernel] pub fn moved(x: &mut [u32], y: &[i8]) { x[0] = pick(x) + pick(y) as u32; }
    }
    there {
        #[hip_kernel]
        pub fn moved(x: &mut [u32], y: &[i8]) {
            x[0] = pick(x)
                + pick(y) as u32;
        }
        #[hip_device] fn pick<T: Int>(x: &[T]) -> T { x[1] / x[0] }
    }
}

/// build.rs compiles a kernel under another path, and its code is found by the text.
fn the_text_is_the_same_wherever_the_source_stands() -> Outcome {
    let first = text(here::moved::kernel())?;
    says(&first, &["pick_2("]);
    assert_eq!(first, text(there::moved::kernel())?);
    Ok(())
}
