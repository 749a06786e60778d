//! `hipkern doctor --self-test`.
//!
//! Each check has a process to itself, so that the report goes on after a driver has crashed or hung.

mod kernels;
mod ordering;
mod rounds;
mod speeds;

use std::error::Error;
use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use hipkern::{Device, Stream};
use rounds::repeat;
use wait_timeout::ChildExt;

use crate::Outcome;
use crate::doctor::{Report, Verdict};
use crate::output::{self, size};

/// What a check has to say, or what was wrong.
type Finding<T = String> = Result<T, Box<dyn Error>>;

/// It takes about so long.
type Check = fn(&Stream, Duration) -> Finding;

const CHECKS: [(&str, Check); 14] = [
    ("memory", |stream, time| repeat(stream, time, ordering::memory)),
    ("Rust", |stream, time| repeat(stream, time, kernels::arithmetic)),
    ("C++", |stream, time| repeat(stream, time, kernels::cpp)),
    ("grids", |stream, time| repeat(stream, time, kernels::grids)),
    ("shared", |stream, time| repeat(stream, time, kernels::shared)),
    ("waves", |stream, time| repeat(stream, time, kernels::waves)),
    ("atomics", |stream, time| repeat(stream, time, kernels::atomics)),
    ("faults", |stream, time| repeat(stream, time, ordering::faults)),
    ("streams", |stream, time| repeat(stream, time, ordering::streams)),
    ("graphs", |stream, time| repeat(stream, time, ordering::graphs)),
    ("exit", |stream, _| ordering::leave_work(stream)),
    ("launch", speeds::launches),
    ("bandwidth", speeds::bandwidth),
    ("transfer", speeds::transfers),
];

/// What a check may take beyond its share, to open the device and to compile.
const GRACE: Duration = Duration::from_secs(120);

/// The variables that change which device, driver or code is used.
const VARIABLES: [&str; 12] = [
    "CUDA_HOME",
    "CUDA_VISIBLE_DEVICES",
    "HIPKERN_CHECK",
    "HIPKERN_DEVICE",
    "HIPKERN_POOL",
    "HIPRTC_COMPILE_OPTIONS_APPEND",
    "HIP_VISIBLE_DEVICES",
    "HSA_OVERRIDE_GFX_VERSION",
    "HSA_XNACK",
    "LD_PRELOAD",
    "ROCM_PATH",
    "ROCR_VISIBLE_DEVICES",
];

/// Where Linux gives its own version, and those of the drivers.
const VERSIONS: [(&str, &str); 3] = [
    ("Linux", "/proc/sys/kernel/osrelease"),
    ("amdgpu", "/sys/module/amdgpu/version"),
    ("nvidia", "/sys/module/nvidia/version"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// Also run real kernels on each device, or on that of HIPKERN_DEVICE, and measure it
    #[arg(long)]
    self_test: bool,
    /// How long the self-test runs kernels on each device
    #[arg(long, default_value_t = 50, requires = "self_test")]
    seconds: u32,
}

/// One check on one device.
#[derive(clap::Args)]
pub struct Job {
    device: String,
    name: String,
    milliseconds: u64,
}

pub fn run(report: &mut Report, arguments: &Arguments) -> Finding<()> {
    if !arguments.self_test {
        return Ok(());
    }
    report.section("System")?;
    report.say(Verdict::Fine, "host", describe_host())?;
    let is_chosen = std::env::var_os("HIPKERN_DEVICE").is_some_and(|id| !id.is_empty());
    // The report has said what is wrong with the choice.
    let devices = if is_chosen { Vec::from_iter(Device::best()) } else { Device::all() };
    let milliseconds = u64::from(arguments.seconds) * 1000 / CHECKS.len() as u64;
    for device in devices.iter().filter(|device| hipkern::inspect::compiler_files(device.vendor()).is_ok()) {
        report.section(&format!("Self-test of {device}"))?;
        report.say(Verdict::Fine, "limits", describe_limits(device))?;
        for (name, _) in CHECKS {
            match (Job { device: device.id().into(), name: name.into(), milliseconds }).run_apart() {
                Ok(text) => report.say(Verdict::Fine, name, text)?,
                Err(why) => report.say(Verdict::Broken, name, why)?,
            }
        }
    }
    Ok(())
}

fn describe_host() -> String {
    let mut text = format!("{} {}", std::env::consts::ARCH, std::env::consts::OS);
    for (name, file) in VERSIONS {
        text.extend(std::fs::read_to_string(file).map(|version| format!(", {name} {}", version.trim())));
    }
    for name in VARIABLES {
        text.extend(std::env::var_os(name).map(|value| format!("\n{name}={}", value.display())));
    }
    if cfg!(debug_assertions) {
        text += "\nThis tool is a debug build, so its speeds are too low";
    }
    text
}

fn describe_limits(device: &Device) -> String {
    let limits = device.limits();
    format!(
        "{} multiprocessors; a block has {} threads and {} of shared memory",
        limits.multiprocessors,
        limits.threads_per_block,
        size(limits.shared_bytes_per_block.into())
    )
}

impl Job {
    /// Runs it in this process, and prints what it found.
    pub fn run(&self) -> Outcome {
        let (_, check) = CHECKS.into_iter().find(|(name, _)| *name == self.name).ok_or("there is no such check")?;
        let stream = Device::open(&self.device)?.stream()?;
        output::line(check(&stream, Duration::from_millis(self.milliseconds))?)?;
        Ok(true)
    }

    /// All that it printed in a process of its own, which has the driver's messages too.
    fn run_apart(&self) -> Finding {
        let mut log = tempfile::tempfile()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["check", &self.device, &self.name, &self.milliseconds.to_string()]);
        let mut child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
        let limit = Duration::from_millis(self.milliseconds) + GRACE;
        let status = child.wait_timeout(limit)?;
        if status.is_none() {
            // A process that hangs in the driver may never end, so nothing waits for it.
            child.kill()?;
        }
        let mut bytes = Vec::new();
        log.rewind()?;
        log.take(1 << 16).read_to_end(&mut bytes)?;
        let lines = Vec::from_iter(String::from_utf8_lossy(&bytes).lines().map(output::printable));
        let text = lines.join("\n");
        let why = match status {
            Some(status) if status.success() => return Ok(text),
            Some(status) if status.code() == Some(1) => return Err(text.into()),
            Some(status) => format!("its process died ({status})"),
            None => format!("it hung, and was stopped after {} s", limit.as_secs()),
        };
        Err([why].into_iter().chain(lines).collect::<Vec<_>>().join("\n").into())
    }
}
