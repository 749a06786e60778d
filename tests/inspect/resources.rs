//! What a kernel's handle and a code object say.

use hipkern::inspect::{Emit, Limiter, code_in};
use hipkern::{CodeObject, ErrorKind, Program};

use crate::kernels::{crowded, tiled};
use crate::support::{Outcome, Trial, fails, says, target, tests, trial_if};

pub fn tests() -> impl Iterator<Item = Trial> {
    let amd = tests![Hiprtc: amd_resources, amd_text, printf_and_float_atomics_are_noted, amd_budgets, damaged_code];
    let ir = trial_if(crate::has_rocm_6(), "resources::amd_ir", amd_ir);
    amd.chain(tests![Nvrtc: nvidia_resources_and_text, nvidia_budgets]).chain(tests![Cxx: cpu_text]).chain([ir])
}

fn amd_resources() -> Outcome {
    let used = tiled::kernel().resources(&target("gfx90a:xnack-"))?;
    assert_eq!((used.name.as_str(), used.target.to_string().as_str()), ("tiled", "gfx90a:xnack-"));
    let arguments: Vec<_> = used.arguments.iter().map(|arg| (arg.offset, arg.size, arg.pointer)).collect();
    assert_eq!(arguments, [(0, 8, Some(true)), (8, 8, Some(false)), (16, 2, Some(false)), (24, 8, Some(false))]);
    assert_eq!((used.shared_bytes, used.scratch_bytes, used.wave_size, used.max_block), (20000, 0, 64, 128));
    assert_eq!((used.spills(), used.notes().len()), (Some(0), 0));
    assert_eq!(used.waves.map(|waves| (waves.per_simd, waves.limited_by)), Some((2, Some(Limiter::Lds))));
    says(&used.to_string(), &["tiled for gfx90a:xnack-", "20000 B", "2 of 8, limited by LDS"]);

    let used = crowded::kernel().resources(&target("gfx90a"))?;
    assert!(used.vgprs == 128 && used.vgpr_spills > Some(0) && used.scratch_bytes > 0, "{used}");
    says(&used.to_string(), &["4 of 8, limited by VGPRs", "it spills"]);
    Ok(())
}

fn amd_text() -> Outcome {
    let (kernel, gfx90a) = (tiled::kernel(), target("gfx90a"));
    says(&kernel.emit(&gfx90a, Emit::Source)?, &["#define HIPKERN_AMD", "__launch_bounds__(128)", "tile[5000]"]);
    let isa = kernel.emit(&gfx90a, Emit::Isa)?;
    says(&isa, &["tiled_kernel:", "ds_write", "s_barrier", "v_mul_f64", "s_endpgm"]);

    let bare = CodeObject::from_bytes(kernel.compile(&gfx90a)?.bytes(), &gfx90a)?;
    assert_eq!(bare.emit(Emit::Isa)?, isa);
    fails(bare.emit(Emit::Source), ErrorKind::Unsupported, &["without its source"]);
    if !crate::has_rocm_6() {
        kernel
            .emit(&gfx90a, Emit::Ir)
            .map(drop)
            .or_else(|error| error.to_string().find("ROCm 6").map(drop).ok_or(error))?;
    }
    Ok(())
}

fn amd_ir() -> Outcome {
    says(&tiled::kernel().emit(&target("gfx90a"), Emit::Ir)?, &["amdgpu_kernel void @tiled_kernel", "[5000 x float]"]);
    Ok(())
}

fn printf_and_float_atomics_are_noted() -> Outcome {
    let source = r#"
        __global__ void prints(float* x, int n) { for (int i = 0; i < n; i++) printf("%f\n", x[i] += 1); }
        __global__ void sums(float* x, float a) { atomicAdd(x + threadIdx.x, a); }
        __global__ void locks(int* x, float* y, int n) {
            for (int i = 0; i < n; i++) { y[i] += 1; while (atomicCAS(x, 0, 1)); }
        }"#;
    let facts = |fast| -> hipkern::Result<Vec<_>> {
        let all = Program::new("notes.hip", source).fast_atomics(fast).compile(&target("gfx90a"))?.resources()?;
        Ok(all.into_iter().map(|used| (used.name, used.needs_pcie_atomics, used.float_cas_loop)).collect())
    };
    let expected = |slow| [("locks", false, false), ("prints", true, false), ("sums", false, slow)];
    for fast in [false, true] {
        assert_eq!(facts(fast)?, expected(!fast).map(|(name, pcie, cas)| (name.to_owned(), pcie, Some(cas))));
    }
    Ok(())
}

fn amd_budgets() -> Outcome {
    tiled::kernel().check_budget(&target("gfx90a"))?;
    let words = ["`crowded` is over its budget", "over `spills = 0`", "under `waves = 8`", "inspect/kernels.rs:"];
    fails(crowded::kernel().check_budget(&target("gfx90a")), ErrorKind::Compile, &words);
    Ok(())
}

/// Damage to the code or to its data changes no figure. Damage to the tables or the metadata never panics.
fn damaged_code() -> Outcome {
    let code = tiled::kernel().compile(&target("gfx90a"))?;
    let whole = code.bytes();
    let resources = |bytes: &[u8]| code_in(bytes)?[0].code.resources().map(|all| all[0].to_string());
    let find = |text: &[u8]| whole.windows(text.len()).position(|part| part == text).unwrap();
    let changed = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    for needless in [&b"clang version"[..], b"hsa.target"] {
        assert_eq!(resources(&changed(find(needless)))?, resources(whole)?);
    }
    for key in [&b".vgpr_count"[..], b".wavefront_size", b".value_kind", b"AMDGPU"] {
        fails(resources(&changed(find(key) + 2)), ErrorKind::InvalidCodeObject, &[]);
    }

    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..60 {
        let mut bytes = whole.to_vec();
        (0..8).for_each(|_| bytes[rng.usize(..whole.len())] = rng.u8(..));
        assert!(
            resources(&bytes)
                .map_or_else(|error| error.kind() == ErrorKind::InvalidCodeObject, |text| text.contains("VGPRs"))
        );
        fails(code_in(&whole[..rng.usize(..whole.len())]), ErrorKind::InvalidCodeObject, &[]);
    }
    Ok(())
}

fn nvidia_resources_and_text() -> Outcome {
    for arch in ["sm_80", "sm_90"].map(target) {
        let used = tiled::kernel().resources(&arch)?;
        let arguments: Vec<_> = used.arguments.iter().map(|arg| (arg.offset, arg.size)).collect();
        assert_eq!(arguments, [(0, 8), (8, 8), (16, 2), (24, 8)]);
        assert_eq!((used.shared_bytes, used.scratch_bytes, used.max_block), (20000, 0, 128));
        assert_eq!(used.waves.and_then(|waves| waves.limited_by), Some(Limiter::Lds));
    }
    let sm_90 = target("sm_90");
    let used = crowded::kernel().resources(&sm_90)?;
    assert!(used.vgprs == 64 && used.scratch_bytes > 0, "{used}");
    says(&tiled::kernel().emit(&sm_90, Emit::Isa)?, &[".entry tiled_kernel", "bar.sync"]);
    fails(tiled::kernel().emit(&sm_90, Emit::Ir), ErrorKind::Unsupported, &["PTX"]);
    Ok(())
}

fn nvidia_budgets() -> Outcome {
    tiled::kernel().check_budget(&target("sm_90"))?;
    let error = fails(crowded::kernel().check_budget(&target("sm_90")), ErrorKind::Compile, &["over `spills = 0`"]);
    assert!(!error.to_string().contains("waves"), "the variant's limit replaces the kernel's: {error}");
    Ok(())
}

fn cpu_text() -> Outcome {
    let (kernel, cpu) = (tiled::kernel(), target("cpu"));
    says(&kernel.emit(&cpu, Emit::Source)?, &["#define HIPKERN_CPU", "tile[5000]"]);
    says(&kernel.emit(&cpu, Emit::Isa)?, &["hipkern_entry_0:"]);
    fails(kernel.resources(&cpu), ErrorKind::Unsupported, &["a GPU's arch"]);
    Ok(kernel.check_budget(&cpu)?)
}
