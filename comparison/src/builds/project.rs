//! A throwaway program with so many kernels, each of which it launches.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::Outcome;
use crate::results::time;

#[derive(Clone, Copy)]
pub enum Library {
    Hipkern,
    Cudarc,
    CubeCl,
}

impl Library {
    /// As each one's README has it.
    fn dependency(self) -> String {
        match self {
            Self::Hipkern => format!("hipkern = {{ path = {:?} }}", Path::new(env!("CARGO_MANIFEST_DIR")).join("..")),
            Self::Cudarc => r#"cudarc = { version = "0.19", features = ["cuda-13000"] }"#.into(),
            Self::CubeCl => r#"cubecl = { version = "=0.10.0", features = ["cuda"] }"#.into(),
        }
    }

    /// The text of its kernel, of the start of `main`, and of a launch. `NAME` and `BIAS` are filled in.
    fn pieces(self) -> [&'static str; 3] {
        match self {
            Self::Hipkern => [
                "#[hipkern::hip_kernel]
                fn NAME(a: f32, x: &[f32], y: &mut [f32]) {
                    let i = hipkern::gpu::index();
                    if i < y.len() {
                        let mut sum = BIAS.0f32;
                        for k in 0..4 { sum += a * x[i * 4 + k]; }
                        y[i] = sum.sqrt();
                    }
                }",
                "let stream = hipkern::Device::best()?.stream()?;
                let (x, mut y) = (stream.upload(&[1.0f32; 1024])?, stream.zeros::<f32>(256)?);",
                "NAME(stream.over(256), 2.0, &x, &mut y)?;",
            ],
            Self::Cudarc => [
                r#"const NAME: &str = "extern \"C\" __global__ void k(float* y) { y[threadIdx.x] = BIAS; }";"#,
                "use cudarc::driver::*;
                let context = CudaContext::new(0)?;
                let stream = context.default_stream();
                let mut y = stream.alloc_zeros::<f32>(256)?;",
                r#"let kernel = context.load_module(cudarc::nvrtc::compile_ptx(NAME)?)?.load_function("k")?;
                unsafe { stream.launch_builder(&kernel).arg(&mut y).launch(LaunchConfig::for_num_elems(256))? };"#,
            ],
            Self::CubeCl => [
                "#[cube(launch)]
                fn NAME(a: f32, x: &Array<f32>, y: &mut Array<f32>) {
                    let i = ABSOLUTE_POS;
                    if i < y.len() {
                        let mut sum = BIAS.0f32;
                        for k in 0..4 { sum += a * x[i * 4 + k]; }
                        y[i] = sum.sqrt();
                    }
                }",
                "let client = cubecl::cuda::CudaRuntime::client(&Default::default());
                let (x, y) = (client.create_from_slice(f32::as_bytes(&[1.0; 1024])), client.empty(1024));
                let (x, y) = (|| unsafe { ArrayArg::from_raw_parts(x.clone(), 1024) }, || unsafe { ArrayArg::from_raw_parts(y.clone(), 256) });",
                "NAME::launch(&client, CubeCount::new_1d(1), CubeDim::new_1d(256), 2.0, x(), y());",
            ],
        }
    }
}

pub struct Project {
    folder: tempfile::TempDir,
    library: Library,
    kernels: usize,
    edits: usize,
}

/// The seconds of CPU that all finished child processes have used.
fn cpu_seconds() -> f64 {
    // SAFETY: the struct is plain numbers, which the call fills in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}

impl Project {
    pub fn new(library: Library, kernels: usize) -> Outcome<Self> {
        let project = Self { folder: tempfile::tempdir()?, library, kernels, edits: 0 };
        let root = project.folder.path();
        let package = "[package]\nname = \"program\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n";
        std::fs::write(root.join("Cargo.toml"), package.to_owned() + &library.dependency())?;
        std::fs::write(root.join("Cargo.lock"), include_str!("../../Cargo.lock"))?;
        std::fs::create_dir(root.join("src"))?;
        project.write()?;
        project.cargo(&["fetch"])?;
        Ok(project)
    }

    /// Each edit changes a number in the middle kernel, and moves the later ones down by a line.
    fn write(&self) -> Outcome {
        let [kernel, opening, launch] = self.library.pieces();
        let one = |text: &str, number: usize| {
            let edits = if number == self.kernels / 2 { self.edits } else { 0 };
            let text = text.replace("NAME", &format!("kernel{number}")).replace("BIAS", &(number + edits).to_string());
            text + &"\n".repeat(1 + edits)
        };
        let all = |text: &str| (0..self.kernels).map(|number| one(text, number)).collect::<String>();
        let imports = if matches!(self.library, Library::CubeCl) { "use cubecl::prelude::*;\n" } else { "" };
        let main =
            format!("fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{opening}\n{}Ok(())\n}}", all(launch));
        Ok(std::fs::write(self.folder.path().join("src/main.rs"), format!("{imports}{}{main}", all(kernel)))?)
    }

    fn cargo(&self, arguments: &[&str]) -> Outcome<String> {
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.current_dir(&self.folder).env("CARGO_TARGET_DIR", self.folder.path().join("target"));
        let output = command.env("RUSTC_WRAPPER", "").args(arguments).output()?;
        match output.status.success() {
            true => Ok(String::from_utf8(output.stdout)?),
            false => Err(String::from_utf8_lossy(&output.stderr).into()),
        }
    }

    /// The packages that a build compiles, without the program itself.
    pub fn crates(&self) -> Outcome<usize> {
        let tree = self.cargo(&["tree", "--edges", "normal,build", "--prefix", "none"])?;
        Ok(tree.lines().skip(1).map(|line| line.trim_end_matches(" (*)")).collect::<BTreeSet<_>>().len())
    }

    /// Seconds of CPU.
    pub fn clean_build(&self, profile: &str) -> Outcome<f64> {
        self.cargo(&["clean"])?;
        let before = cpu_seconds();
        self.cargo(&["build", "--profile", profile])?;
        Ok(cpu_seconds() - before)
    }

    /// Seconds on the clock.
    pub fn edit_and_check(&mut self) -> Outcome<f64> {
        self.edits += 1;
        self.write()?;
        time(|| self.cargo(&["check"]).map(drop))
    }
}
