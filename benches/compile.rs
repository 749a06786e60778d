//! Compile times against a plain hipRTC call: `cargo bench --bench compile`. It needs no GPU.

#![allow(clippy::undocumented_unsafe_blocks, reason = "these are hipRTC's calls, with its types")]

mod common;

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use common::{compare, seconds};
use hipkern::{Origin, Program, Settings, Target};

const ARCHS: [&str; 2] = ["gfx90a", "gfx1100"];

/// A small kernel that differs from every other.
fn source() -> String {
    let (head, constant) = (r#"extern "C" __global__ void k(float* x, int n)"#, fastrand::u32(..));
    format!("{head} {{ int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] = sinf(x[i]) * {constant}.0f; }}")
}

/// The same as a Rust body. Each instance is a new program.
#[hipkern::hip_kernel]
fn in_rust<const N: u32>(x: &mut [f32]) {
    let i = hipkern::gpu::index();
    if i < x.len() {
        x[i] = x[i].sin() * N as f32;
    }
}

fn plain(library: &libloading::Library, source: &str, arch: &str) {
    type Text = *const c_char;
    let (source, arch, mut program) =
        (CString::new(source).unwrap(), CString::new(format!("--offload-arch={arch}")).unwrap(), null_mut());
    let options = [arch.as_ptr(), c"-O3".as_ptr(), c"-std=c++17".as_ptr()];
    unsafe {
        let create =
            library
                .get::<unsafe extern "C" fn(*mut *mut c_void, Text, Text, c_int, *const Text, *const Text) -> c_int>(
                    "hiprtcCreateProgram",
                );
        assert_eq!(create.unwrap()(&mut program, source.as_ptr(), c"k".as_ptr(), 0, null(), null()), 0);
        let compile =
            library.get::<unsafe extern "C" fn(*mut c_void, c_int, *const Text) -> c_int>("hiprtcCompileProgram");
        assert_eq!(compile.unwrap()(program, 3, options.as_ptr()), 0);
        library.get::<unsafe extern "C" fn(*mut *mut c_void) -> c_int>("hiprtcDestroyProgram").unwrap()(&mut program);
    }
}

/// The memory of this process and of its workers, in MB.
fn resident() -> [usize; 2] {
    let read = |path: String| std::fs::read_to_string(path).unwrap_or_default();
    let of = |pid: &str| {
        read(format!("/proc/{pid}/statm"))
            .split(' ')
            .nth(1)
            .map_or(0, |pages| pages.parse::<usize>().unwrap() * 4 / 1000)
    };
    let is_child =
        |pid: &String| read(format!("/proc/{pid}/status")).contains(&format!("PPid:\t{}\n", std::process::id()));
    let pids =
        std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    [of("self"), pids.filter(is_child).map(|pid| of(&pid)).sum()]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (cache, mut settings) = (tempfile::tempdir()?, Settings::current()?);
    settings.cache_dir = Some(cache.path().into());
    let workers = settings.workers;
    settings.apply();
    let root = std::env::var("ROCM_PATH").unwrap_or("/opt/rocm".into());
    let library = unsafe { libloading::Library::new(format!("{root}/lib/libhiprtc.so"))? };
    let targets = ARCHS.map(|arch| arch.parse::<Target>().unwrap());
    let ours =
        |source: &str, origin| assert_eq!(Program::new("k", source).compile(&targets[0]).unwrap().origin(), origin);
    let theirs = || plain(&library, &source(), ARCHS[0]);

    println!("hipkern against plain hipRTC from {root}, with {workers} workers");
    let (first, first_plain) = (seconds(|| ours(&source(), Origin::Compiled)), seconds(theirs));
    println!(
        "the very first compile: {:.0} ms against {:.0} ms: {:.2}",
        first * 1e3,
        first_plain * 1e3,
        first / first_plain
    );
    compare("a new kernel", 20, 1, || ours(&source(), Origin::Compiled), theirs);
    macro_rules! instances {
        ($($n:literal)*) => { [$(in_rust::kernel::<$n>()),*].into_iter() };
    }
    let mut instances = instances!(2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
    let next = || assert_eq!(instances.next().unwrap().compile(&targets[0]).unwrap().origin(), Origin::Compiled);
    compare("a new kernel with a Rust body", 20, 1, next, theirs);
    let known = source();
    ours(&known, Origin::Compiled);
    compare("a cache hit", 10, 1, || ours(&known, Origin::Cache), theirs);

    let batch = |kernels: usize| {
        let programs: Vec<_> = (0..kernels).map(|_| Program::new("k", source())).collect();
        let start = |program: &Program| targets.each_ref().map(|target| program.compile_in_background(target));
        seconds(|| {
            programs
                .iter()
                .flat_map(start)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|pending| drop(pending.wait().unwrap()))
        })
    };
    let (hundred, after_hundred) = (batch(100), resident());
    let serial = seconds(|| {
        (0..100).map(|_| source()).for_each(|source| ARCHS.iter().for_each(|arch| plain(&library, &source, arch)))
    });
    println!(
        "100 kernels for 2 archs: {hundred:.1} s against {serial:.1} s in a loop: {:.2} times faster",
        serial / hundred
    );
    let thousand = batch(1000);
    println!("1,000 kernels for 2 archs: {thousand:.1} s, each {:.2} of the time among 100", thousand / hundred / 10.0);
    println!("MB in this process and in its workers: {after_hundred:?} after 100, {:?} after 1,000", resident());
    Ok(())
}
