//! Compares hipkern's figures with the compiler's own resource remarks.

use std::collections::HashSet;

use hipkern::{CodeObject, Program, Settings};

use crate::support::{Child, Outcome, Scenario, Trial, is_required, knows, target, trial_if};

pub const SCENARIOS: &[Scenario] = &[("remarks", compare)];

pub fn tests() -> impl Iterator<Item = Trial> {
    let test = || {
        let cache = tempfile::tempdir()?;
        let limiters = Child::new("remarks").env("HIPKERN_CACHE_DIR", cache.path()).run();
        assert_eq!(limiters.lines().collect::<HashSet<_>>(), ["None", "VGPRs", "SGPRs", "LDS", "block size"].into());
        Ok(())
    };
    [trial_if(crate::has_rocm_6(), "remarks::resources_match_the_compilers_remarks", test)].into_iter()
}

/// Naming a register in `asm` makes a kernel use every one up to it.
fn source(arch: &str) -> String {
    let agprs = ["gfx908", "gfx90a", "gfx942", "gfx950", "gfx9-4-generic"].contains(&arch);
    let (large, crowds): (&[u32], &[u32]) = match arch {
        "gfx950" => (&[80 << 10, 160 << 10], &[]),
        "gfx1250" | "gfx1251" => (&[100 << 10, 320 << 10], &[260, 350, 520]),
        _ => (&[], &[]),
    };
    let large = large.iter().map(|bytes| (256, *bytes, "\"v0\"".to_owned()));
    // `asm` cannot name a register past v255, so these keep that many values.
    let crowd = |count: &u32| {
        format!(
            "extern \"C\" __global__ void __launch_bounds__(128) crowd{count}(volatile int* x) {{ int kept[{count}];
                 _Pragma(\"unroll\") for (int& one : kept) one = x[threadIdx.x];
                 _Pragma(\"unroll\") for (int one : kept) x[threadIdx.x] = one; }}\n"
        )
    };
    let vgprs = [3, 24, 33, 47, 64, 72, 96, 97, 121, 168, 200, 255].map(|last| (256, 1, format!("\"v{last}\"")));
    let sgprs = [70, 78, 90, 99].map(|last| (256, 1, format!("\"s{last}\"")));
    let lds = [(64, 2000), (256, 9000), (256, 33000), (1024, 40000), (128, 65536), (192, 1), (704, 1), (96, 1)];
    let lds = lds.map(|(block, bytes)| (block, bytes, "\"v0\"".to_owned()));
    let agprs = agprs.then(|| (256, 1, "\"v41\", \"a60\"".to_owned()));
    let kernel = |(index, (block, bytes, registers))| {
        format!(
            "extern \"C\" __global__ void __attribute__((amdgpu_flat_work_group_size({block}, {block}))) k{index}(int i) {{
                 __shared__ volatile char tile[{bytes}]; tile[i] = 1; asm volatile(\"\" ::: {registers}); }}\n"
        )
    };
    vgprs
        .into_iter()
        .chain(sgprs)
        .chain(lds)
        .chain(agprs)
        .chain(large)
        .enumerate()
        .map(kernel)
        .chain(crowds.iter().map(crowd))
        .collect()
}

fn clang_version(code: &CodeObject) -> Option<u32> {
    code.compiler()?.split_once("clang version ")?.1.split('.').next()?.parse().ok()
}

/// Prints what limits each kernel.
fn compare() -> Outcome {
    let plain = ["gfx906", "gfx908", "gfx90a", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1102", "gfx1201"];
    let others = [("gfx1100", "-mwavefrontsize64"), ("gfx1030", "-mcumode")];
    // ROCm 7 knows all of these.
    let recent = [
        "gfx950",
        "gfx1150",
        "gfx1151",
        "gfx1152",
        "gfx1153",
        "gfx1250",
        "gfx1251",
        "gfx9-4-generic",
        "gfx11-generic",
        "gfx12-generic",
    ];
    let recent = recent.into_iter().filter(|_| is_required("rocm7") || knows("gfx1250"));
    for (arch, flag) in plain.into_iter().chain(recent).map(|arch| (arch, "-O3")).chain(others) {
        let program = Program::new("remarks.hip", source(arch));
        let program = program.flag("-Rpass-analysis=kernel-resource-usage").flag(flag);
        hipkern::inspect::clear_cache()?;
        let code = program.compile(&target(arch))?;

        // The remarks are in the compiler's log, which the cache keeps.
        let mut log = String::new();
        for entry in std::fs::read_dir(Settings::current()?.cache_dir.ok_or("no cache")?.join("v1"))? {
            let bytes = std::fs::read(entry?.path())?;
            log.extend((bytes.len() < 1 << 20).then(|| String::from_utf8_lossy(&bytes)));
        }
        for used in code.resources()? {
            let (_, remarks) = log.split_once(&format!("Function Name: {} ", used.symbol)).ok_or("no remarks")?;
            let remark = |label: &str| remarks.split_once(label)?.1.split_whitespace().next()?.parse::<u32>().ok();
            let waves = used.waves.ok_or("no waves")?;
            // clang 24 finds fewer waves on gfx9 than any ROCm does: it leaves SGPRs to the trap handler.
            let theirs = remark("[waves/SIMD]: ").filter(|theirs| *theirs < waves.per_simd);
            let stricter = theirs.filter(|_| arch.starts_with("gfx9") && clang_version(&code) >= Some(24));
            let ours =
                [stricter.or(Some(waves.per_simd)), used.sgprs, Some(used.shared_bytes), Some(used.scratch_bytes)];
            let labels = ["[waves/SIMD]: ", "SGPRs: ", "LDS Size [bytes/block]: ", "ScratchSize [bytes/lane]: "];
            assert_eq!(ours, labels.map(remark), "{flag}: {used}");
            assert!(used.vgprs > 256 || !used.symbol.starts_with("crowd"), "{used}");
            match used.agprs.filter(|agprs| *agprs > 0) {
                Some(agprs) => assert_eq!(Some(agprs), remark(" AGPRs: "), "{used}"),
                None => assert_eq!(Some(used.vgprs), remark(" VGPRs: "), "{used}"),
            }
            println!("{}", waves.limited_by.map_or("None".into(), |limiter| limiter.to_string()));
        }
    }
    Ok(())
}
