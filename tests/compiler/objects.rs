//! The reader of prebuilt code.

use hipkern::CodeObject;
use hipkern::ErrorKind::InvalidCodeObject;

use crate::kernel;
use crate::support::{Outcome, Trial, fails, rng, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    tests![Hiprtc: bundles, assembly_that_names_no_target, the_header_names_the_processor, foreign_files, fuzz_amd]
        .chain(tests![Nvrtc: fuzz_nvidia, a_specific_target_serves_its_gpu])
}

fn code(arch: &str) -> Vec<u8> {
    kernel("x[0] = n;").compile(&target(arch)).unwrap().bytes().to_vec()
}

/// As `hipcc --genco` writes it: a table, an empty entry for the host, and images at 4096 bytes.
fn bundle(archs: &[&str]) -> Vec<u8> {
    let mut entries = vec![("host-x86_64-unknown-linux-gnu".to_owned(), Vec::new())];
    entries.extend(archs.iter().map(|arch| (format!("hipv4-amdgcn-amd-amdhsa--{arch}"), code(arch))));
    let (mut table, mut images) =
        ([&b"__CLANG_OFFLOAD_BUNDLE__"[..], &entries.len().to_le_bytes()].concat(), Vec::new());
    for (id, image) in entries {
        table.extend(
            [4096 + images.len(), image.len(), id.len()]
                .iter()
                .flat_map(|number| number.to_le_bytes())
                .chain(id.bytes()),
        );
        images.resize(images.len().next_multiple_of(8), 0);
        images.extend(image);
    }
    table.resize(4096, 0);
    [table, images].concat()
}

fn bundles() -> Outcome {
    let bytes = bundle(&["gfx90a:xnack+", "gfx90a:xnack-", "gfx1030"]);
    for (device, arch) in [("gfx90a:sramecc+:xnack-", "gfx90a:xnack-"), ("gfx1030", "gfx1030")] {
        assert!(CodeObject::from_bytes(&bytes, &target(device))?.bytes() == code(arch));
    }
    fails(
        CodeObject::from_bytes(&bytes, &target("gfx908")),
        InvalidCodeObject,
        &["gfx90a:xnack+, gfx90a:xnack-, gfx1030", "gfx908"],
    );
    Ok(())
}

fn assembly_that_names_no_target() -> Outcome {
    let program = hipkern::Program::assembly("store.s", include_str!("../kernels/store.s"));
    let code = program.define("OFFSET", 0).define("ACCUMULATORS", 1).compile(&target("gfx90a"))?;
    assert_eq!(code.resources()?[0].name, "store");
    let read = CodeObject::from_bytes(code.bytes(), &target("gfx90a:xnack-"))?;
    assert_eq!((read.target(), &*read.resources()?[0].name), (&target("gfx90a"), "store"));
    Ok(())
}

/// The header and the metadata are written apart, so each is a check on how we read the other.
fn the_header_names_the_processor() -> Outcome {
    let archs = [
        "gfx803",
        "gfx900",
        "gfx906:sramecc-",
        "gfx908:sramecc+:xnack-",
        "gfx90c:xnack+",
        "gfx942",
        "gfx950",
        "gfx1010",
        "gfx1031",
        "gfx1035",
        "gfx1100",
        "gfx1103",
        "gfx1150",
        "gfx1151",
        "gfx1152",
        "gfx1153",
        "gfx1200",
        "gfx1201",
        "gfx1250",
        "gfx1251",
    ];
    for arch in archs.into_iter().filter(|arch| crate::support::knows(arch)) {
        let mut bytes = code(arch);
        assert_eq!(CodeObject::from_bytes(&bytes, &target(arch))?.target(), &target(arch));
        // No processor has this number yet.
        bytes[48] = 0xfe;
        assert_eq!(CodeObject::from_bytes(&bytes, &target(arch))?.target(), &target(arch));
    }
    Ok(())
}

#[hipkern::hip_kernel(block = 128, archs("sm_90a"))]
unsafe fn warp_group() {
    hipkern::hip!(r#"asm volatile("wgmma.fence.sync.aligned;");"#)
}

fn a_specific_target_serves_its_gpu() -> Outcome {
    for arch in ["sm_90", "sm_90a"] {
        assert!(warp_group::kernel().compile(&target(arch))?.target().runs_on(&target("sm_90")));
    }
    assert!(!["sm_89", "sm_100"].iter().any(|arch| warp_group::kernel().supports(&target(arch))));
    Ok(())
}

fn foreign_files() -> Outcome {
    let executable = std::fs::read(std::env::current_exe()?)?;
    for (bytes, words) in [
        (&b""[..], "not a code object"),
        (b"__global__", "not a code object"),
        (&executable, "not GPU code"),
        (b"CCOB", "compressed"),
    ] {
        fails(CodeObject::from_bytes(bytes, &target("gfx90a")), InvalidCodeObject, &[words]);
    }
    Ok(())
}

/// Every truncation is refused. Changed bytes may pass, but must not panic, hang or exhaust memory.
fn fuzz(whole: &[u8], arch: &str) {
    let (target, mut rng, mut refused) = (target(arch), rng(whole.len()), 0);
    for length in 0..whole.len() {
        fails(CodeObject::from_bytes(&whole[..length], &target), InvalidCodeObject, &[]);
    }
    for _ in 0..5000 {
        let mut bytes = whole.to_vec();
        for _ in 0..rng.usize(1..6) {
            // The tables are at both ends.
            let at = [rng.usize(..200), bytes.len() - 1 - rng.usize(..900), rng.usize(..bytes.len())][rng.usize(..3)];
            let run = at..bytes.len().min(at + [1, 1, 8][rng.usize(..3)]);
            bytes[run].fill([0, 0xff, rng.u8(..)][rng.usize(..3)]);
        }
        refused += usize::from(CodeObject::from_bytes(&bytes, &target).is_err());
    }
    assert!((500..4900).contains(&refused), "{refused}");
}

fn fuzz_amd() -> Outcome {
    fuzz(&code("gfx90a"), "gfx90a");
    fuzz(&bundle(&["gfx90a"]), "gfx90a");
    Ok(())
}

fn fuzz_nvidia() -> Outcome {
    fuzz(&code("sm_90"), "sm_90");
    Ok(())
}
