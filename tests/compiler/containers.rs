//! Offload bundles, fat binaries and PTX.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::PathBuf;

use hipkern::ErrorKind::{InvalidCodeObject, Unsupported};
use hipkern::inspect::{Emit, code_in, compiler_files};
use hipkern::{CodeObject, Vendor};

use crate::fat_binary::{Codec, fat_binary};
use crate::kernel;
use crate::objects::{code, fuzz, mutations};
use crate::support::{Outcome, Trial, fails, is_required, knows, target, tests, trial_if};

pub fn tests() -> impl Iterator<Item = Trial> {
    let amd = tests![Hiprtc: bundles, compressed_bundles, bundles_in_a_library, false_sizes_in_a_bundle, fuzz_bundles];
    let nvidia = tests![Nvrtc: ptx, fat_binaries, false_sizes_in_a_fat_binary, fuzz_fat_binaries_and_ptx];
    let has_writer = is_required("nvfatbin") || nvfatbin().is_some();
    let real = trial_if(has_writer, "containers::nvidias_own_fat_binaries", nvidias_own_fat_binaries);
    let family = trial_if(knows("gfx11-generic"), "containers::a_family_in_a_bundle", a_family_in_a_bundle);
    amd.chain(nvidia).chain([real, family])
}

/// As `hipcc --genco` writes it: a table, an empty entry for the host, and then the images.
fn bundle_of(images: &[(&str, Vec<u8>)]) -> Vec<u8> {
    const START: usize = 512;
    let mut entries = vec![("host-x86_64-unknown-linux-gnu".to_owned(), &[][..])];
    entries.extend(images.iter().map(|(arch, image)| (format!("hipv4-amdgcn-amd-amdhsa--{arch}"), &image[..])));
    let mut table = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &entries.len().to_le_bytes()].concat();
    let mut body = Vec::new();
    for (id, image) in entries {
        body.resize(body.len().next_multiple_of(8), 0);
        table.extend([START + body.len(), image.len(), id.len()].iter().flat_map(|number| number.to_le_bytes()));
        table.extend(id.bytes());
        body.extend(image);
    }
    table.resize(START, 0);
    [table, body].concat()
}

fn bundle(archs: &[&str]) -> Vec<u8> {
    bundle_of(&Vec::from_iter(archs.iter().map(|arch| (*arch, code(arch)))))
}

/// As `--offload-compress` writes it, but for the hash.
fn compressed(plain: &[u8], version: u16, codec: Codec) -> Vec<u8> {
    let packed = codec.pack(plain);
    let sizes = match version {
        1 => (plain.len() as u32).to_le_bytes().to_vec(),
        2 => [24 + packed.len(), plain.len()].map(|size| (size as u32).to_le_bytes()).concat(),
        _ => [32 + packed.len(), plain.len()].map(|size| (size as u64).to_le_bytes()).concat(),
    };
    [&b"CCOB"[..], &version.to_le_bytes(), &[u8::from(codec == Codec::Zstd), 0], &sizes, &[0; 8], &packed].concat()
}

fn every_compression(plain: &[u8]) -> Vec<Vec<u8>> {
    (1..=3).flat_map(|version| [Codec::Zlib, Codec::Zstd].map(|codec| compressed(plain, version, codec))).collect()
}

fn targets_in(bytes: &[u8]) -> hipkern::Result<Vec<String>> {
    Ok(code_in(bytes)?.iter().map(|found| found.code.target().to_string()).collect())
}

fn patched(bytes: &[u8], at: usize, number: u64) -> Vec<u8> {
    [&bytes[..at], &number.to_le_bytes(), &bytes[at + 8..]].concat()
}

fn bundles() -> Outcome {
    let bytes = bundle(&["gfx90a:xnack+", "gfx90a:xnack-", "gfx1030"]);
    for (device, arch) in [("gfx90a:sramecc+:xnack-", "gfx90a:xnack-"), ("gfx1030", "gfx1030")] {
        assert!(CodeObject::from_bytes(&bytes, &target(device))?.bytes() == code(arch));
    }
    let words = ["gfx90a:xnack+, gfx90a:xnack-, gfx1030", "gfx908"];
    fails(CodeObject::from_bytes(&bytes, &target("gfx908")), InvalidCodeObject, &words);

    let mixed = bundle_of(&[("gfx1490", b"of a format to come".to_vec()), ("gfx90a", code("gfx90a"))]);
    assert!(CodeObject::from_bytes(&mixed, &target("gfx90a"))?.bytes() == code("gfx90a"));
    assert_eq!(targets_in(&mixed)?, ["gfx90a"]);
    Ok(())
}

fn a_family_in_a_bundle() -> Outcome {
    let bytes = bundle(&["gfx11-generic", "gfx1101"]);
    for (device, arch) in [("gfx1100", "gfx11-generic"), ("gfx1101", "gfx1101")] {
        assert_eq!(CodeObject::from_bytes(&bytes, &target(device))?.target(), &target(arch));
    }
    fails(CodeObject::from_bytes(&bytes, &target("gfx1201")), InvalidCodeObject, &["gfx11-generic"]);
    Ok(())
}

fn compressed_bundles() -> Outcome {
    let plain = bundle(&["gfx90a", "gfx1030"]);
    for bytes in every_compression(&plain) {
        assert!(CodeObject::from_bytes(&bytes, &target("gfx1030"))?.bytes() == code("gfx1030"));
        assert_eq!(targets_in(&bytes)?, ["gfx90a", "gfx1030"]);
    }
    fails(code_in(&compressed(&plain, 4, Codec::Zstd)), InvalidCodeObject, &["version 4", "--no-offload-compress"]);
    fails(code_in(&compressed(b"other", 3, Codec::Zstd)), InvalidCodeObject, &["no whole bundle"]);
    Ok(())
}

fn bundles_in_a_library() -> Outcome {
    let plain = bundle(&["gfx90a"]);
    let decoys = b"CCOB\0__CLANG_OFFLOAD_BUNDLE__\0CCOB\x02\0\x01\0 text".as_slice();
    let mut library = [&std::fs::read("/bin/sh")?, decoys, &[0; 100], &plain].concat();
    for bytes in every_compression(&plain) {
        library.extend(bytes);
        library.extend([0; 5]);
    }
    assert_eq!(targets_in(&library)?, ["gfx90a"; 7]);
    fails(code_in(&library[..library.len() - 20]), InvalidCodeObject, &["truncated or damaged"]);
    Ok(())
}

fn false_sizes_in_a_bundle() -> Outcome {
    let plain = bundle(&["gfx90a"]);
    let refused = |bytes: &[u8], words| {
        fails(CodeObject::from_bytes(bytes, &target("gfx90a")), InvalidCodeObject, &[words]);
        fails(code_in(bytes), InvalidCodeObject, &[words]);
    };
    for codec in [Codec::Zlib, Codec::Zstd] {
        let bytes = compressed(&plain, 3, codec);
        for total in [0, 31, bytes.len() as u64 + 1, u64::MAX] {
            refused(&patched(&bytes, 8, total), "not of the size that it states");
        }
        for size in [0, plain.len() as u64 - 1, plain.len() as u64 + 1] {
            refused(&patched(&bytes, 16, size), "does not unpack to");
        }
        refused(&patched(&bytes, 16, u64::MAX), "cannot hold");
        let long = patched(&[bytes, vec![0; 3 << 20]].concat(), 8, 3 << 20);
        refused(&patched(&long, 16, 5 << 30), "limit of 4 GiB");
    }
    refused(&patched(&plain, 24, u64::MAX), "table does not fit");
    // The host's entry, made to cover the image too.
    refused(&patched(&plain, 40, plain.len() as u64 - 512), "table does not fit");
    Ok(())
}

fn fuzz_bundles() -> Outcome {
    let plain = bundle(&["gfx90a"]);
    fuzz(&plain, "gfx90a");
    for bytes in every_compression(&plain) {
        for length in [4, 10, 30, 40, bytes.len() / 2, bytes.len() - 5] {
            fails(code_in(&bytes[..length]), InvalidCodeObject, &[]);
        }
        assert!(mutations(&bytes, 100).filter(|bytes| code_in(bytes).is_err()).count() > 30);
    }
    Ok(())
}

fn ptx_for(arch: &str) -> Vec<u8> {
    kernel("x[0] = n;").compile(&target(arch)).and_then(|code| code.emit(Emit::Isa)).unwrap().into_bytes()
}

fn ptx() -> Outcome {
    for (arch, runs) in [
        ("sm_80", [false, true, true, true, true]),
        ("sm_90a", [false, true, false, false, false]),
        ("sm_100a", [false, false, true, false, false]),
        ("sm_100f", [false, false, true, true, false]),
    ] {
        if knows(arch) {
            let text = ptx_for(arch);
            let devices = ["sm_75", "sm_90", "sm_100", "sm_103", "sm_120"];
            assert_eq!(devices.map(|device| CodeObject::from_bytes(&text, &target(device)).is_ok()), runs, "{arch}");
        }
    }
    let text = ptx_for("sm_80");
    let read = CodeObject::from_bytes(&[&text[..], b"\0\0"].concat(), &target("sm_90"))?;
    assert!(read.is_ptx() && read.bytes() == text && read.emit(Emit::Isa)?.as_bytes() == text);
    fails(read.resources(), Unsupported, &["a cubin"]);
    fails(CodeObject::from_bytes(&text, &target("gfx90a")), InvalidCodeObject, &["is for sm_80"]);
    let end = text.iter().rposition(|byte| *byte == b'}').ok_or("no body")?;
    for (bytes, words) in [
        (&text[..end], "ends within"),
        (b".version 8.0\n", "names no GPU"),
        (b".version 8.0\n.target sm_80\n.address_size 32\n", "64 bits"),
        (b".version 8.0\n\0.target sm_80\n", "NUL"),
    ] {
        fails(CodeObject::from_bytes(bytes, &target("sm_90")), InvalidCodeObject, &[words]);
    }
    Ok(())
}

/// Has `write` make fat binaries, and checks which entry each GPU gets.
fn check_choices(write: impl Fn(&[(&str, &[u8])]) -> Vec<u8>) -> Outcome {
    let entries = [
        ("sm_75", ptx_for("sm_75")),
        ("sm_80", code("sm_80")),
        ("sm_86", code("sm_86")),
        ("sm_89", ptx_for("sm_89")),
        ("sm_90a", code("sm_90a")),
    ];
    let bytes = write(&entries.each_ref().map(|(arch, code)| (*arch, &code[..])));
    for (device, index) in [("sm_75", 0), ("sm_80", 1), ("sm_89", 2), ("sm_90", 4), ("sm_120", 3)] {
        let (arch, original) = &entries[index];
        let read = CodeObject::from_bytes(&bytes, &target(device))?;
        assert_eq!((read.target(), read.is_ptx()), (&target(arch), !original.starts_with(b"\x7fELF")), "{device}");
        // NVIDIA's writer takes the comments out of PTX.
        assert!(read.is_ptx() || read.bytes().starts_with(original), "{device}");
    }
    fails(CodeObject::from_bytes(&bytes, &target("sm_70")), InvalidCodeObject, &["sm_90a, sm_86, sm_80, sm_89, sm_75"]);
    assert_eq!(targets_in(&[&b"a library"[..], &bytes, &bytes].concat())?.len(), 2 * entries.len());
    Ok(())
}

fn fat_binaries() -> Outcome {
    Codec::ALL.into_iter().try_for_each(|codec| check_choices(|entries| fat_binary(entries, codec)))
}

/// NVIDIA's library that writes fat binaries, if it is beside NVRTC.
fn nvfatbin() -> Option<PathBuf> {
    let files = compiler_files(Vendor::Nvidia).ok()?;
    let mut neighbours = std::fs::read_dir(files.first()?.parent()?).ok()?.flatten();
    Some(neighbours.find(|file| file.file_name().to_string_lossy().starts_with("libnvfatbin.so"))?.path())
}

fn write_with(library: &libloading::Library, options: &[&CStr], entries: &[(&str, &[u8])]) -> Vec<u8> {
    type Handle = *mut c_void;
    type Text = *const c_char;
    let options = Vec::from_iter(options.iter().map(|option| option.as_ptr()));
    let mut handle = std::ptr::null_mut();
    let mut size = 0;
    // SAFETY: the types are those of nvFatbin.h, and the buffer has the size that the library asked for.
    unsafe {
        let create = library.get::<unsafe extern "C" fn(*mut Handle, *const Text, usize) -> c_int>("nvFatbinCreate");
        let add_cubin =
            library.get::<unsafe extern "C" fn(Handle, *const u8, usize, Text, Text) -> c_int>("nvFatbinAddCubin");
        let add_ptx =
            library.get::<unsafe extern "C" fn(Handle, *const u8, usize, Text, Text, Text) -> c_int>("nvFatbinAddPTX");
        let measure = library.get::<unsafe extern "C" fn(Handle, *mut usize) -> c_int>("nvFatbinSize");
        let get = library.get::<unsafe extern "C" fn(Handle, *mut u8) -> c_int>("nvFatbinGet");
        assert_eq!(create.unwrap()(&mut handle, options.as_ptr(), options.len()), 0);
        for (arch, code) in entries {
            let arch = CString::new(&arch[3..]).unwrap();
            let status = match CString::new(*code) {
                Ok(text) => add_ptx.as_ref().unwrap()(
                    handle,
                    text.as_ptr().cast(),
                    code.len() + 1,
                    arch.as_ptr(),
                    c"k".as_ptr(),
                    c"".as_ptr(),
                ),
                Err(_) => add_cubin.as_ref().unwrap()(handle, code.as_ptr(), code.len(), arch.as_ptr(), c"k".as_ptr()),
            };
            assert_eq!(status, 0);
        }
        assert_eq!(measure.unwrap()(handle, &mut size), 0);
        let mut bytes = vec![0; size];
        assert_eq!(get.unwrap()(handle, bytes.as_mut_ptr()), 0);
        bytes
    }
}

fn nvidias_own_fat_binaries() -> Outcome {
    // SAFETY: it is NVIDIA's library.
    let library = unsafe { libloading::Library::new(nvfatbin().ok_or("libnvfatbin is not beside NVRTC")?)? };
    let modes: [&[&CStr]; 4] =
        [&[], &[c"-compress=false"], &[c"-compress-all"], &[c"-compress-all", c"-compress-mode=speed"]];
    modes.into_iter().try_for_each(|options| check_choices(|entries| write_with(&library, options, entries)))
}

fn false_sizes_in_a_fat_binary() -> Outcome {
    let cubin = code("sm_90");
    for codec in [Codec::Lz4, Codec::Zstd] {
        let bytes = fat_binary(&[("sm_90", &cubin)], codec);
        for (at, number, words) in [
            (8, u64::MAX, "do not fit"),
            (16, 2, "do not fit"),
            (24, u64::MAX, "do not fit"),
            (32, u32::MAX.into(), "do not fit"),
            (72, cubin.len() as u64 - 1, "does not unpack to"),
            (72, cubin.len() as u64 + 1, "does not unpack to"),
            (72, u64::MAX, "cannot hold"),
        ] {
            fails(CodeObject::from_bytes(&patched(&bytes, at, number), &target("sm_90")), InvalidCodeObject, &[words]);
        }
    }
    Ok(())
}

fn fuzz_fat_binaries_and_ptx() -> Outcome {
    let text = ptx_for("sm_80");
    let cubin = code("sm_90");
    let wrapped = Codec::ALL.map(|codec| fat_binary(&[("sm_80", &text), ("sm_90", &cubin)], codec));
    for whole in wrapped.iter().chain([&text]) {
        let is_refused =
            |bytes: &Vec<u8>| code_in(bytes).is_err() | CodeObject::from_bytes(bytes, &target("sm_90")).is_err();
        assert!(mutations(whole, 150).filter(is_refused).count() > 15);
    }
    Ok(())
}
