//! `hipkern doctor`.

mod choice;
mod report;
mod rocm;

use std::error::Error;
use std::path::Path;

use choice::Choice;
use hipkern::{Device, ErrorKind, Module, Origin, Program, Settings, Vendor, inspect};
pub use report::{Report, Verdict};

use crate::output::size;
use crate::{Outcome, self_test};

/// Whether the CPU can run kernels on this system.
const HAS_CPU: bool = cfg!(target_os = "linux");

const SOURCE: &str = "__global__ void test(unsigned* x) {
    __shared__ unsigned all[64];
    all[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = 3 * all[63 - threadIdx.x];
}";
type Test = (*mut u32,);

fn program() -> Program {
    Program::new("doctor.hip", SOURCE).kernel::<Test>("test")
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    self_test: self_test::Arguments,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let settings = Settings::current()?;
    let mut report = Report::start(arguments.json)?;
    // A cached result would say nothing of the compiler as it is now.
    let mut uncached = settings.clone();
    uncached.cache_dir = None;
    uncached.apply();

    report.section("Compilers")?;
    let mut working = Vec::new();
    for (vendor, arch) in [(Vendor::Amd, "gfx90a"), (Vendor::Nvidia, "sm_80"), (Vendor::Cpu, "cpu")] {
        working.extend(compiler(&mut report, vendor, arch)?.then_some(vendor));
    }
    report.section("Devices")?;
    let ran = devices(&mut report, &working)?;
    settings.clone().apply();
    report.section("Cache")?;
    cache(&mut report, &settings, working.first().copied())?;
    self_test::run(&mut report, &arguments.self_test)?;

    let summary = match (report.problems, ran) {
        (0, true) => "No problems were found.".to_owned(),
        (0, false) if HAS_CPU => "No device can run kernels. Install g++ to run them on the CPU.".to_owned(),
        (0, false) => "No device can run kernels. This system needs a GPU and its driver for that.".to_owned(),
        (problems, _) => format!("Problems found: {problems}. See the lines marked FAILED."),
    };
    let is_ok = report.problems == 0 && ran;
    report.finish(is_ok, &summary)?;
    Ok(is_ok)
}

/// Says whether the vendor's compiler works.
fn compiler(report: &mut Report, vendor: Vendor, arch: &str) -> Outcome {
    let subject = vendor.to_string();
    let files = match inspect::compiler_files(vendor) {
        Ok(files) => files,
        Err(why) => {
            let chosen = match vendor {
                Vendor::Amd => "ROCM_PATH",
                Vendor::Nvidia => "CUDA_HOME",
                _ => "CXX",
            };
            let is_set = std::env::var_os(chosen).is_some_and(|value| !value.is_empty());
            let is_set = is_set && (HAS_CPU || vendor != Vendor::Cpu);
            report.say(if is_set { Verdict::Broken } else { Verdict::Absent }, &subject, why)?;
            return Ok(false);
        }
    };
    let list: String = files.iter().map(|file| format!("\n{}", real_name(file))).collect();
    let compiled = program().compile(&arch.parse()?);
    let (verdict, text) = match &compiled {
        Ok(code) => (Verdict::Fine, code.compiler().unwrap_or("it compiles".into())),
        Err(why) => (Verdict::Broken, why.to_string()),
    };
    report.say_with(verdict, &subject, text + &list, files.first().and_then(|file| Choice::of(vendor, file)))?;
    let others = match vendor {
        Vendor::Amd => &["HIP_PATH", "ROCM_HOME"][..],
        Vendor::Nvidia => &["CUDA_HOME", "CUDA_PATH"],
        _ => &[],
    };
    let is_wrong =
        |name: &&&str| std::env::var_os(name).is_some_and(|path| !path.is_empty() && !Path::new(&path).is_dir());
    for name in others.iter().filter(is_wrong) {
        report.say(Verdict::Broken, &subject, format!("{name} names no folder, so it was passed over; correct it"))?;
    }
    if vendor == Vendor::Amd {
        let files = [files, Vec::from_iter(inspect::hip_runtime_file())].concat();
        rocm::mixture(&files.iter().map(|file| real_name(file)).collect::<Vec<_>>())
            .iter()
            .try_for_each(|why| report.say(Verdict::Broken, &subject, why))?;
    }
    Ok(compiled.is_ok())
}

/// The path without links, which for a library ends in its full version.
fn real_name(file: &Path) -> String {
    dunce::canonicalize(file).unwrap_or(file.to_owned()).display().to_string()
}

/// Says whether any device ran the test kernel.
fn devices(report: &mut Report, compilers: &[Vendor]) -> Outcome {
    let (all, mut ran) = (Device::all(), false);
    if let Ok(runtime) = inspect::hip_runtime_file() {
        // Only the loader's refusal names the file.
        let refusal = Device::open("amd").err().filter(|why| why.to_string().contains(&*runtime.to_string_lossy()));
        let (verdict, text) = match refusal {
            Some(_) => (Verdict::Broken, "\nIt cannot be loaded. Install ROCm again, or set ROCM_PATH to another"),
            None => (Verdict::Fine, ""),
        };
        report.say_with(verdict, "HIP", real_name(&runtime) + text, Choice::of(Vendor::Amd, &runtime))?;
    }
    for vendor in [Vendor::Amd, Vendor::Nvidia] {
        let Err(why) = Device::open(&vendor.to_string()) else { continue };
        let (verdict, advice) = match vendor {
            Vendor::Amd => rocm::diagnose_devices(),
            _ if Path::new("/dev/nvidiactl").exists() => (Verdict::Broken, "Install NVIDIA's driver again".into()),
            _ => (Verdict::Absent, "If this machine has an NVIDIA GPU, install its driver".into()),
        };
        report.say(verdict, &vendor.to_string(), format!("{why}\n{advice}"))?;
    }
    for device in all.iter().filter(|device| HAS_CPU || device.vendor() != Vendor::Cpu) {
        let memory = device.memory().map_or(String::new(), |memory| format!(", {}", size(memory.total as u64)));
        let about = format!("{} ({}{memory}, waves of {})", device.name(), device.target(), device.wave_size());
        let (verdict, result) = match run_test(device) {
            Ok(true) => (Verdict::Fine, "the test kernel ran".to_owned()),
            Ok(false) => (Verdict::Broken, "the test kernel gave wrong results; install the driver again".to_owned()),
            Err(why) if why.kind() == ErrorKind::NoCompiler && !compilers.contains(&device.vendor()) => {
                let verdict = if device.vendor() == Vendor::Cpu { Verdict::Absent } else { Verdict::Broken };
                (verdict, format!("only embedded kernels can run: {why}"))
            }
            Err(why) => (Verdict::Broken, why.to_string()),
        };
        ran |= verdict == Verdict::Fine;
        report.say(verdict, device.id(), format!("{about}\n{result}"))?;
    }
    if std::env::var_os("HIPKERN_DEVICE").is_some()
        && let Err(why) = Device::best()
    {
        report.say(Verdict::Broken, "chosen", why)?;
    }
    Ok(ran)
}

fn run_test(device: &Device) -> hipkern::Result<bool> {
    let test = Module::new(device, &program())?.function::<Test>("test")?;
    let stream = device.stream()?;
    let mut x = stream.upload(&Vec::from_iter(0..64u32))?;
    // SAFETY: the kernel touches 64 elements.
    unsafe { test.launch(stream.grid(1).block(64), (&mut x,))? };
    Ok(x.to_vec()?.into_iter().eq((0..64).rev().map(|i| 3 * i)))
}

/// Shows the cache, and with a working compiler proves that it keeps code.
fn cache(report: &mut Report, settings: &Settings, compiler: Option<Vendor>) -> Result<(), Box<dyn Error>> {
    let Some(folder) = &settings.cache_dir else { return Ok(report.say(Verdict::Absent, "cache", crate::cache::OFF)?) };
    let arch = compiler.map(|vendor| match vendor {
        Vendor::Amd => "gfx90a",
        Vendor::Nvidia => "sm_80",
        _ => "cpu",
    });
    let twice = |arch: &str| program().compile(&arch.parse()?).and_then(|code| program().compile(code.target()));
    let keeps = arch.is_none_or(|arch| twice(arch).is_ok_and(|code| code.origin() == Origin::Cache));
    let folder = folder.display();
    match inspect::cache_usage() {
        Ok(usage) if keeps => {
            let (used, limit) = (size(usage.bytes), size(settings.cache_size));
            report.say(Verdict::Fine, "cache", format!("{folder}: {} entries, {used} of {limit}", usage.entries))?;
        }
        Ok(_) => {
            let advice = "Set HIPKERN_CACHE_DIR to a folder with free space that only you can write to";
            report.say(Verdict::Broken, "cache", format!("{folder} does not keep compiled code\n{advice}"))?;
        }
        Err(why) => report.say(Verdict::Broken, "cache", why)?,
    }
    Ok(())
}
