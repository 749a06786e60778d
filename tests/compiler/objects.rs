//! The reader of prebuilt code.

use hipkern::CodeObject;
use hipkern::ErrorKind::InvalidCodeObject;

use crate::kernel;
use crate::support::{Outcome, Trial, fails, rng, target, tests};

pub fn tests() -> impl Iterator<Item = Trial> {
    let names =
        tests![Hiprtc: assembly_that_names_no_target, the_header_names_the_processor, a_processor_that_nothing_names];
    names.chain(tests![Hiprtc: metadata_of_a_later_rocm, foreign_files, fuzz_amd]).chain(tests![Nvrtc: fuzz_nvidia])
}

pub fn code(arch: &str) -> Vec<u8> {
    kernel("x[0] = n;").compile(&target(arch)).unwrap().bytes().to_vec()
}

fn store() -> CodeObject {
    let program = hipkern::Program::assembly("store.s", include_str!("../kernels/store.s"));
    program.define("OFFSET", 0).define("ACCUMULATORS", 1).compile(&target("gfx90a")).unwrap()
}

fn assembly_that_names_no_target() -> Outcome {
    let code = store();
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
        "gfx9-4-generic:xnack-",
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

/// `store.s` for gfx90a, with the text `from` in its metadata changed to one of the same length.
fn edited(from: &str, to: &str) -> Vec<u8> {
    let mut bytes = store().bytes().to_vec();
    let at = bytes.windows(from.len()).position(|part| part == from.as_bytes()).unwrap();
    bytes[at..at + from.len()].copy_from_slice(to.as_bytes());
    bytes
}

fn metadata_of_a_later_rocm() -> Outcome {
    let read = |bytes: &[u8]| CodeObject::from_bytes(bytes, &target("gfx90a"))?.resources();
    assert_eq!(read(&edited("amdhsa.version", "amdhsa.unknown"))?, store().resources()?);
    assert_eq!(read(&edited("global_buffer", "future_handle"))?[0].arguments[0].pointer, None);
    assert_eq!(read(&edited(".sgpr_count", ".something_"))?[0].sgprs, None);

    fails(read(&edited("amdhsa.kernels", "amdhsa.unknown")), InvalidCodeObject, &["`amdhsa.kernels`"]);

    let bytes = edited(".vgpr_count", ".something_");
    CodeObject::from_bytes(&bytes, &target("gfx90a"))?;
    let error = fails(read(&bytes), InvalidCodeObject, &["`.vgpr_count`", "a later hipkern"]);
    assert!(!error.to_string().contains("damaged"));
    Ok(())
}

fn a_processor_that_nothing_names() -> Outcome {
    let mut bytes = store().bytes().to_vec();
    bytes[48] = 0xfe;
    let used = &CodeObject::from_bytes(&bytes, &target("gfx1490"))?.resources()?[0];
    assert_eq!((&used.target, &*used.name, used.waves), (&target("gfx1490"), "store", None));
    fails(CodeObject::from_bytes(&bytes, &target("gfx90a")), InvalidCodeObject, &["hipkern does not know"]);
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

/// Copies of `whole` with a few bytes changed.
pub fn mutations(whole: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = rng(whole.len());
    (0..count).map(move |_| {
        let mut bytes = whole.to_vec();
        let length = bytes.len();
        for _ in 0..rng.usize(1..6) {
            // The tables are at both ends.
            let at = [rng.usize(..length.min(200)), length - 1 - rng.usize(..length.min(900)), rng.usize(..length)]
                [rng.usize(..3)];
            let run = at..length.min(at + [1, 1, 8][rng.usize(..3)]);
            bytes[run].fill([0, 0xff, rng.u8(..)][rng.usize(..3)]);
        }
        bytes
    })
}

/// Every truncation is refused. Changed bytes may pass, but must not panic, hang or exhaust memory.
pub fn fuzz(whole: &[u8], arch: &str) {
    let target = target(arch);
    for length in 0..whole.len() {
        fails(CodeObject::from_bytes(&whole[..length], &target), InvalidCodeObject, &[]);
    }
    let refused = mutations(whole, 5000).filter(|bytes| CodeObject::from_bytes(bytes, &target).is_err()).count();
    assert!((500..4900).contains(&refused), "{refused}");
}

fn fuzz_amd() -> Outcome {
    fuzz(&code("gfx90a"), "gfx90a");
    Ok(())
}

fn fuzz_nvidia() -> Outcome {
    fuzz(&code("sm_90"), "sm_90");
    Ok(())
}
