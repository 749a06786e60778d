//! The time from a ready context to a kernel's first result, each sample in a new process.

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::process::{Command, Stdio};

use hipkern::Origin;

use super::cube::Cube;
use super::launch::{N, hip_saxpy, saxpy};
use super::{IS_AMD, device, library};
use crate::Outcome;
use crate::embedded::embedded_saxpy;
use crate::results::{Contender, Results, in_turn, time};

/// The argument that makes this program take one sample.
pub const CHILD: &str = "first-result";

/// A cold one has empty caches, the driver's too. The others have been run once before.
const CONTENDERS: &[&str] = &[
    "CubeCL, cold",
    "CubeCL, run before",
    #[cfg(feature = "nvidia")]
    "cudarc, cold",
    #[cfg(feature = "nvidia")]
    "cudarc, run before",
    "hipkern, HIP body, cold",
    "hipkern, Rust body, cold",
    "hipkern, cached",
    "hipkern, no pool, embedded",
    "hipkern, embedded",
];

pub fn measure(results: &mut Results) -> Outcome {
    let mut contenders: Vec<Contender> = Vec::new();
    for name in CONTENDERS {
        let used = tempfile::tempdir()?;
        // This also has the operating system read the libraries.
        sample(name, used.path(), "first")?;
        contenders.push(match name.ends_with("cold") || name.ends_with("embedded") {
            true => (name, Box::new(|| sample(name, tempfile::tempdir()?.path(), "first"))),
            false => (name, Box::new(move || sample(name, used.path(), "again"))),
        });
    }
    results.record("The first result", "ms", &in_turn(9, contenders)?)
}

fn sample(name: &str, caches: &Path, run: &str) -> Outcome<f64> {
    let mut command = Command::new(std::env::current_exe()?);
    for variable in ["HIPKERN_CACHE_DIR", "CUDA_CACHE_PATH", "AMD_COMGR_CACHE_DIR"] {
        command.env(variable, caches.join(variable));
    }
    command.env("HIPKERN_POOL", if name.contains("no pool") { "0" } else { "1" });
    let output = command.args([CHILD, name]).env("COMPARISON_RUN", run).stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("`{name}` failed: {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?.parse()?)
}

/// Starts the driver and the device's primary context, which every contender then shares.
fn create_context() -> Outcome {
    let driver = Box::leak(Box::new(library(&["libamdhip64.so.7", "libamdhip64.so.6"], &["libcuda.so.1"])?));
    let mut context: *mut c_void = std::ptr::null_mut();
    // SAFETY: the types are those of the vendors' headers.
    let status = unsafe {
        let init = driver.get::<unsafe extern "C" fn(u32) -> c_int>(if IS_AMD { "hipInit" } else { "cuInit" })?;
        let retain = if IS_AMD { "hipDevicePrimaryCtxRetain" } else { "cuDevicePrimaryCtxRetain" };
        [init(0), driver.get::<unsafe extern "C" fn(*mut *mut c_void, c_int) -> c_int>(retain)?(&mut context, 0)]
    };
    assert_eq!(status, [0, 0]);
    Ok(())
}

/// Prints the milliseconds that it takes to open the device, upload, launch and download.
pub fn child(name: &str) -> Outcome {
    create_context()?;
    let mut y = Vec::new();
    let seconds = time(|| first_result(name).map(|result| y = result))?;
    assert_eq!(y, [2.0; N]);
    if name.starts_with("hipkern") {
        let is_again = std::env::var("COMPARISON_RUN")? == "again";
        let (kernel, expected) = match name {
            _ if name.ends_with("embedded") => (embedded_saxpy::kernel(), Origin::Embedded),
            "hipkern, HIP body, cold" => (hip_saxpy::kernel(), Origin::Compiled),
            _ => (saxpy::kernel(), if is_again { Origin::Cache } else { Origin::Compiled }),
        };
        assert_eq!(kernel.compile(device()?.target())?.origin(), expected, "is HIPKERN_ARCHS this GPU's?");
    }
    print!("{}", seconds * 1e3);
    Ok(())
}

fn first_result(name: &str) -> Outcome<Vec<f32>> {
    if name.starts_with("CubeCL") {
        let cube = Cube::open();
        let (x, y) = (cube.upload(&[1.0; N]), cube.upload(&[0.0; N]));
        cube.saxpy(2.0, &x, &y);
        return cube.download(&y);
    }
    #[cfg(feature = "nvidia")]
    if name.starts_with("cudarc") {
        let mut saxpy = super::nvidia::Saxpy::new(true)?;
        return saxpy.launch(2.0).and_then(|()| saxpy.download());
    }
    let stream = device()?.stream()?;
    let (x, mut y) = (stream.upload(&[1.0; N])?, stream.zeros(N)?);
    match name {
        _ if name.ends_with("embedded") => embedded_saxpy(stream.over(N), 2.0, &x, &mut y)?,
        // SAFETY: both buffers have `N` elements.
        "hipkern, HIP body, cold" => unsafe { hip_saxpy(stream.over(N), 2.0, &x, &mut y)? },
        _ => saxpy(stream.over(N), 2.0, &x, &mut y)?,
    }
    Ok(y.to_vec()?)
}
