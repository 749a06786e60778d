//! Archs and options.

use std::thread;

use hipkern::inspect::Emit;
use hipkern::prelude::*;
use hipkern::{CodeObject, ErrorKind, Origin, Program};

use crate::families::wants;
use crate::support::{Child, Outcome, Scenario, Trial, compiler_tests, fails, knows, says, target, tests, trial_if};
use crate::{fresh, kernel, kernels};

pub fn tests() -> impl Iterator<Item = Trial> {
    let archs = ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250", "sm_80", "sm_90"];
    let core =
        archs.map(|arch| trial_if(wants(arch), format!("targets::core_kernels [{arch}]"), move || core_kernels(arch)));
    let rocwmma =
        trial_if(std::env::var_os("ROCWMMA_INCLUDE_PATH").is_some() && knows("gfx1100"), "targets::rocwmma", rocwmma);
    let amd = tests![Hiprtc: unknown_archs, options_change_the_code, sdk_folders];
    // ROCm 5 has no such header, and does not know that arch.
    let header = trial_if(
        knows("gfx1201"),
        "targets::the_precompiled_header_changes_nothing",
        the_precompiled_header_changes_nothing,
    );
    let others =
        tests![Nothing: a_missing_rocm_says_where_it_looked].chain(compiler_tests![one_compile_for_many_threads]);
    core.into_iter().chain(amd).chain(others).chain([header, rocwmma])
}

pub const SCENARIOS: [Scenario; 4] = [("missing", missing), ("codes", codes), ("listings", listings), ("sdk", sdk)];

fn core_kernels(arch: &str) -> Outcome {
    use kernels::*;
    for kernel in [
        add::kernel,
        multiply::kernel,
        transpose::kernel,
        block_sums::kernel,
        histogram::kernel,
        reread::kernel,
        votes::kernel,
    ] {
        let code = kernel().compile(&target(arch))?;
        assert_eq!(*CodeObject::from_bytes(code.bytes(), &target(arch))?.target(), target(arch));
        assert_eq!(code.warnings(), []);
    }
    Ok(())
}

fn unknown_archs() -> Outcome {
    fails(kernel("").compile(&target("gfx9999")), ErrorKind::NoCompiler, &["does not know gfx9999", "gfx90a"]);
    fails(kernel("").compile(&target("gfx1030:xnack-")), ErrorKind::InvalidInput, &["plain `gfx1030`"]);
    fails(kernel("").compile(&target("gfx90a:xnak-")), ErrorKind::InvalidInput, &["plain `gfx90a`"]);
    assert_eq!(kernel("").wave(32).compile(&target("gfx90a"))?.resources()?[0].wave_size, 64);
    let of_64 = [kernel("__builtin_amdgcn_readfirstlane(1);"), Program::assembly("k.s", "")];
    for program in of_64 {
        fails(program.wave(32).compile(&target("gfx90a")), ErrorKind::Unsupported, &["32 lanes", "64"]);
    }
    assert_eq!(kernel("").compile(&target(" GFX90A : xnack-"))?.target().to_string(), "gfx90a:xnack-");
    Ok(())
}

/// One program under each option, for an arch that has both wave sizes.
fn variations() -> Vec<(Program, &'static str)> {
    let body = "atomicAdd(x, sinf(x[1]) / x[2] + __shfl_down(x[3], 1) * warpSize + __cplusplus + LATE + __EARLY);";
    let base = kernel(body).define("LATE", 1).define("__EARLY", 1);
    let changes: [fn(Program) -> Program; 7] = [
        |p| p,
        |p| p.wave(64),
        |p| p.fast_math(true),
        |p| p.std("c++20"),
        |p| p.define("LATE", 500),
        |p| p.define("__EARLY", 900),
        |p| p.flag("-O0"),
    ];
    let atomics = [(base.clone(), "gfx90a"), (base.clone().fast_atomics(true), "gfx90a")];
    changes.map(|change| (change(base.clone()), "gfx1030")).into_iter().chain(atomics).collect()
}

fn codes() -> Outcome {
    for (program, arch) in variations() {
        println!("{:?}", program.compile(&target(arch))?.bytes());
    }
    Ok(())
}

/// The bytes will not do: since ROCm 6.4 they hold a hash of the compiler's arguments.
fn listings() -> Outcome {
    crate::support::print_log("with the precompiled header");
    for (program, arch) in variations() {
        let code = program.compile(&target(arch))?;
        println!("{}{}", code.emit(Emit::Isa)?, code.emit(Emit::Resources)?);
    }
    Ok(())
}

fn options_change_the_code() -> Outcome {
    let codes: std::collections::HashSet<_> = Child::new("codes").run().lines().map(String::from).collect();
    assert_eq!(codes.len(), variations().len());
    Ok(())
}

/// Without a cache there is nowhere to keep the header, so those compiles are plain.
fn the_precompiled_header_changes_nothing() -> Outcome {
    let cache = tempfile::tempdir()?;
    let run = |cache: &std::ffi::OsStr| {
        let output = Child::new("listings").env("HIPKERN_CACHE_DIR", cache).run();
        output.lines().map(String::from).partition::<Vec<_>, _>(|line| line.contains("with the precompiled header"))
    };
    let (used, quick) = run(cache.path().as_os_str());
    let (unused, plain) = run("off".as_ref());
    // All but the one at `-O0`.
    assert_eq!((used.len(), unused.len()), (variations().len() - 1, 0));
    assert!(quick == plain);
    Ok(())
}

fn sdk() -> Outcome {
    let program = Program::new("k.hip", "#include <rocwmma/which.hpp>\nstatic_assert(WHICH == 0, \"\");");
    print!("{}", program.compile(&target("gfx90a")).unwrap_err());
    Ok(())
}

fn sdk_folders() -> Outcome {
    let folder = tempfile::tempdir()?;
    std::fs::create_dir(folder.path().join("rocwmma"))?;
    std::fs::write(folder.path().join("rocwmma/which.hpp"), "#include <hip/hip_fp16.h>\n#error from the variable")?;
    says(&Child::new("sdk").env("ROCWMMA_INCLUDE_PATH", folder.path()).run(), &["from the variable", "which.hpp:2"]);
    says(&Child::new("sdk").without("ROCWMMA_INCLUDE_PATH").run(), &["'rocwmma/which.hpp' file not found"]);
    Ok(())
}

#[hip_kernel(includes("<rocwmma/rocwmma.hpp>"), archs("amd"))]
unsafe fn tile(a: *const f16, c: *mut f32) {
    hip!(
        r#"
        using namespace rocwmma;
        fragment<matrix_a, 16, 16, 16, float16_t, row_major> left;
        fragment<matrix_b, 16, 16, 16, float16_t, col_major> right;
        fragment<accumulator, 16, 16, 16, float> sum;
        fill_fragment(sum, 0.0f);
        load_matrix_sync(left, (const float16_t*)a, 16);
        load_matrix_sync(right, (const float16_t*)a, 16);
        mma_sync(sum, left, right, sum);
        store_matrix_sync(c, sum, 16, mem_row_major);
        "#
    )
}

fn rocwmma() -> Outcome {
    for arch in ["gfx90a", "gfx1100"] {
        assert_eq!(*tile::kernel().compile(&target(arch))?.target(), target(arch));
    }
    Ok(())
}

fn missing() -> Outcome {
    println!("{}", fails(fresh().compile(&target("gfx90a")), ErrorKind::NoCompiler, &["Install ROCm"]));
    println!("{}", fails(Device::open("amd:0"), ErrorKind::NoDevice, &["libamdhip64.so"]));
    fails(fresh().compile(&target("cpu")), ErrorKind::NoCompiler, &["`no-such-compiler`", "Install g++"]);
    fails(Device::best(), ErrorKind::InvalidInput, &["`gpu`", "amd:0", "HIPKERN_DEVICE"]);
    Ok(())
}

fn a_missing_rocm_says_where_it_looked() -> Outcome {
    let output = Child::new("missing")
        .env("ROCM_PATH", "/no/rocm")
        .env("CXX", "no-such-compiler")
        .env("HIPKERN_DEVICE", "gpu")
        .run();
    assert_eq!(output.matches("is in none of /no/rocm/lib, ").count(), 2, "{output}");
    Ok(())
}

fn one_compile_for_many_threads(target: &Target) -> Outcome {
    let program = fresh();
    let both = || (program.compile(target).unwrap(), kernels::votes::kernel().compile(target).unwrap());
    let codes: Vec<_> =
        thread::scope(|scope| [(); 8].map(|()| scope.spawn(both)).map(|thread| thread.join().unwrap()).into());
    assert!(codes.iter().any(|(ours, _)| ours.origin() == Origin::Compiled));
    assert!(
        codes.iter().all(
            |(ours, kernel)| ours.bytes() == codes[0].0.bytes() && std::ptr::eq(kernel.bytes(), codes[0].1.bytes())
        )
    );
    Ok(())
}
