//! `HIPKERN_LINE_INFO`, which names Rust's lines to the vendors' tools.

use hipkern::inspect::Emit;
use hipkern::prelude::*;

use crate::support::{Child, Outcome, Scenario, Trial, says, target, tests, trial_if};

pub const SCENARIOS: &[Scenario] = &[("listing", listing)];

pub fn tests() -> impl Iterator<Item = Trial> {
    tests![Hiprtc: full_debug_information_compiles].chain(tests![Nvrtc: nvidia_code_names_lines]).chain([trial_if(
        crate::has_rocm_6(),
        "lines::amd_code_names_lines",
        amd_code_names_lines,
    )])
}

const LINE: u32 = line!() + 4;

#[hip_kernel]
fn root(x: &mut [f32]) {
    x[gpu::index()] = x[gpu::index()].sqrt();
}

/// Prints whether the code object has this file's name, and then its IR or PTX.
fn listing() -> Outcome {
    let code = root::kernel().compile(&target(&std::env::var("ARCH")?))?;
    let kind = if std::env::var("ARCH")?.starts_with("gfx") { Emit::Ir } else { Emit::Isa };
    print!("{}\n{}", code.bytes().windows(8).any(|word| word == b"lines.rs"), code.emit(kind)?);
    Ok(())
}

fn with_lines(arch: &str) -> String {
    let child = || Child::new("listing").env("ARCH", arch);
    let plain = child().run();
    assert!(plain.starts_with("false") && !plain.contains("lines.rs"), "{plain}");
    let listing = child().env("HIPKERN_LINE_INFO", "1").run();
    assert!(listing.starts_with("true"));
    listing
}

fn amd_code_names_lines() -> Outcome {
    says(&with_lines("gfx90a"), &["inspect/lines.rs\"", &format!("DILocation(line: {LINE},")]);
    Ok(())
}

fn nvidia_code_names_lines() -> Outcome {
    let listing = with_lines("sm_90");
    let lines = Vec::from_iter(listing.lines().map(|line| Vec::from_iter(line.split_whitespace())));
    let file = lines.iter().find(|words| words.starts_with(&[".file"]) && words[2].contains("lines.rs")).unwrap()[1];
    assert!(lines.iter().any(|words| words.starts_with(&[".loc", file, &LINE.to_string()])), "{listing}");
    Ok(())
}

fn full_debug_information_compiles() -> Outcome {
    let source = "__global__ void k(float* x) { x[0] = __shfl_down(x[1], 1); atomicAdd(x, 1); }";
    let code = Program::new("debugged.hip", source).flag("-g").compile(&target("gfx90a"))?;
    assert!(code.bytes().windows(11).any(|word| word == b".debug_info"));
    Ok(())
}
