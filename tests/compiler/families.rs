//! Targets that stand for several GPUs: AMD's generic ones, and NVIDIA's that end in `f`. Also those that end in `a`.

use hipkern::inspect::Emit;
use hipkern::prelude::*;
use hipkern::{CodeObject, ErrorKind, Program};

use crate::kernel;
use crate::support::{Need, Outcome, Trial, fails, is_required, knows, says, target, tests, trial_if};

/// Whether the test of an `arch` that old compilers lack is to run. ROCm 7 must have it.
pub fn wants(arch: &str) -> bool {
    (is_required("rocm7") && arch.starts_with("gfx")) || knows(arch)
}

pub fn tests() -> impl Iterator<Item = Trial> {
    let generic = [
        ("gfx9-generic", 9),
        ("gfx9-4-generic", 9),
        ("gfx10-1-generic", 10),
        ("gfx10-3-generic", 10),
        ("gfx11-generic", 11),
        ("gfx12-generic", 12),
    ];
    let generic = generic.map(|(arch, generation)| {
        // Each takes a header of its own, so ROCm 6.3 tries only one.
        let is_wanted = wants(if arch == "gfx11-generic" { arch } else { "gfx9-4-generic" });
        trial_if(is_wanted, format!("families::generic_code [{arch}]"), move || generic_code(arch, generation))
    });
    let others = [
        trial_if(
            wants("gfx11-generic"),
            "families::a_test_for_a_member_draws_a_warning",
            a_test_for_a_member_draws_a_warning,
        ),
        trial_if(wants("gfx11-generic"), "families::generic_assembly", generic_assembly),
        trial_if(
            Need::Hiprtc.is_met() && !knows("gfx13-generic"),
            "families::a_compiler_that_lacks_one",
            a_compiler_that_lacks_one,
        ),
        trial_if(knows("sm_121"), "families::later_nvidia_gpus", later_nvidia_gpus),
    ];
    generic.into_iter().chain(others).chain(tests![Nvrtc: a_specific_target_serves_its_gpu])
}

/// `sinf` and `threadIdx` come from the device library.
fn generic_code(arch: &str, generation: u32) -> Outcome {
    let own = arch.replace('-', "_");
    let body = format!(
        "static_assert(__{own}__ && __GFX{generation}__, \"\"); x[threadIdx.x] = sinf(__shfl_down(x[1], n)) + __dp4a(n, n, n);"
    );
    let code = kernel(&body).compile(&target(arch))?;
    let read = CodeObject::from_bytes(code.bytes(), &target(arch))?;
    let used = &read.resources()?[0];
    assert_eq!((&used.target, used.wave_size, used.waves.is_some()), (&target(arch), target(arch).wave_size(), true));
    says(&code.emit(Emit::Isa)?, &["s_endpgm"]);
    says(&code.emit(Emit::Ir)?, &["amdgpu_kernel void @k"]);
    Ok(())
}

fn a_test_for_a_member_draws_a_warning() -> Outcome {
    let warnings = |name: &str| -> hipkern::Result<String> {
        let code = kernel(&format!("#ifdef {name}\nx[0] = 1;\n#endif")).compile(&target("gfx11-generic"))?;
        assert!(!code.emit(Emit::Isa)?.contains("global_store"));
        Ok(code.warnings().iter().map(ToString::to_string).collect())
    };
    says(&warnings("__gfx1100__")?, &["`__gfx1100__`", "compile it for each one"]);
    assert!(!warnings("__gfx942__")?.contains("__gfx"));
    Ok(())
}

fn generic_assembly() -> Outcome {
    let program = Program::assembly("store.s", include_str!("../kernels/store.s")).wave(64);
    let code = program.define("OFFSET", 0).define("ACCUMULATORS", 0).compile(&target("gfx11-generic"))?;
    assert_eq!(CodeObject::from_bytes(code.bytes(), &target("gfx1151"))?.target(), &target("gfx11-generic"));
    Ok(())
}

fn a_compiler_that_lacks_one() -> Outcome {
    let words = ["cannot make code for the family gfx13-generic", "newer ROCm", "gfx1310"];
    fails(kernel("").compile(&target("gfx13-generic")), ErrorKind::NoCompiler, &words);
    Ok(())
}

#[hip_kernel(block = 128, archs("sm_90a"))]
unsafe fn warp_group() {
    hip!(r#"asm volatile("wgmma.fence.sync.aligned;");"#)
}

fn a_specific_target_serves_its_gpu() -> Outcome {
    for arch in ["sm_90", "sm_90a"] {
        let code = warp_group::kernel().compile(&target(arch))?;
        assert_eq!(CodeObject::from_bytes(code.bytes(), &target("sm_90"))?.target(), &target("sm_90a"));
    }
    assert!(!["sm_89", "sm_100"].iter().any(|arch| warp_group::kernel().supports(&target(arch))));
    Ok(())
}

/// No plain target has either instruction.
#[hip_kernel(
    block = 128,
    defines(STEP = "\"\""),
    variant("sm_100a", "sm_100f", defines(STEP = "\"tcgen05.fence::before_thread_sync;\"")),
    variant("sm_120f", defines(STEP = "\"setmaxnreg.dec.sync.aligned.u32 24;\""))
)]
unsafe fn later() {
    hip!("asm volatile(STEP);")
}

fn later_nvidia_gpus() -> Outcome {
    for (device, variant, made_for, other) in [
        ("sm_100", "sm_100a", "sm_100a", ("sm_103", false)),
        ("sm_100f", "sm_100f", "sm_100f", ("sm_103", true)),
        ("sm_103", "sm_100f", "sm_100f", ("sm_120", false)),
        ("sm_110", "*", "sm_110", ("sm_100", false)),
        ("sm_120", "sm_120f", "sm_120f", ("sm_121", true)),
        ("sm_121", "sm_120f", "sm_120f", ("sm_103", false)),
    ] {
        assert_eq!(later::kernel().variant(&target(device)), Some(variant));
        let code = later::kernel().compile(&target(device))?;
        says(&code.emit(Emit::Isa)?, &[&format!(".target {made_for}\n")]);
        let runs_on = |arch| CodeObject::from_bytes(code.bytes(), &target(arch)).is_ok();
        assert_eq!((runs_on(device), runs_on(other.0)), (true, other.1), "{device}");
    }
    Ok(())
}
