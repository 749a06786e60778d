//! Whole installations of fakes: which is taken, and what its compiler's death does.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs};

use hipkern::ErrorKind::{Compile, CompilerFailed, Timeout};
use hipkern::inspect::{self, FoundBy};
use hipkern::{CodeObject, Device, Program, Settings, Vendor};

use crate::fake::{self, Fake, Kind};
use crate::support::{Child, Outcome, Scenario, TEMPORARY, Trial, eventually, fails, says, target, trial_if};

pub fn tests() -> impl Iterator<Item = Trial> {
    // A real one in an installer's folder would come before a wheel.
    let is_alone = inspect::installations(Vendor::Amd).iter().all(|found| found.found_by != FoundBy::Installer);
    let all: [(Scenario, bool); 5] = [
        (("each_layout_is_loaded", each_layout_is_loaded), is_alone),
        (("a_loaded_runtime_brings_its_compiler", a_loaded_runtime_brings_its_compiler), true),
        (("every_death_is_an_error", every_death_is_an_error), true),
        (("a_replaced_executable_is_not_started", a_replaced_executable_is_not_started), true),
        (("a_missing_neighbour_is_explained", a_missing_neighbour_is_explained), cfg!(windows)),
    ];
    all.into_iter()
        .map(|((name, test), suits)| trial_if(suits && fake::can_be_had(), format!("installs::{name}"), test))
}

pub const SCENARIOS: [Scenario; 5] =
    [("taken", taken), ("theirs", theirs), ("deaths", deaths), ("replaced", replaced), ("open", open)];

/// The runtime, hipRTC and comgr, as AMD names them.
const NAMES: [&str; 3] = match cfg!(windows) {
    true => ["amdhip64_7.dll", "hiprtc07013.dll", "amd_comgr0713.dll"],
    false => ["libamdhip64.so.7.1.25441-9a63ab0", "libhiprtc.so.7", "libamd_comgr.so.3"],
};
const LIBRARIES: &str = if cfg!(windows) { "bin" } else { "lib" };
/// On Windows, the fake runtime imports this.
const NEIGHBOUR: &str = "neighbour.dll";

fn install(folder: &Path) -> std::io::Result<()> {
    static COMPILER: OnceLock<PathBuf> = OnceLock::new();
    let compiler = COMPILER.get_or_init(|| fake::build("rtc", "fake_rtc.cpp", NAMES[1], "-O0"));
    let runtime = Kind::Rocm6.library();
    fs::create_dir_all(folder)?;
    for (file, name) in [runtime, compiler, compiler].into_iter().zip(NAMES) {
        fs::copy(file, folder.join(name))?;
    }
    if cfg!(windows) {
        fs::copy(runtime.with_file_name(NEIGHBOUR), folder.join(NEIGHBOUR))?;
    }
    Ok(())
}

/// A folder with an installation, whose name no code page holds.
fn installed() -> std::io::Result<tempfile::TempDir> {
    let root = tempfile::Builder::new().prefix("é 日本 ").tempdir()?;
    install(&root.path().join(LIBRARIES))?;
    Ok(root)
}

fn child(scenario: &str, variable: &str, root: &Path) -> Child {
    let others = ["ROCM_PATH", "HIP_PATH", "ROCM_HOME", "LD_LIBRARY_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"];
    let child = others.into_iter().fold(Child::new(scenario), Child::without);
    child.env(variable, root).env("HIPKERN_CACHE_DIR", "off").env("HIPKERN_WORKERS", "1")
}

fn compile(words: &str) -> hipkern::Result<CodeObject> {
    Program::new("k.hip", format!("// {words}")).compile(&target("gfx1030"))
}

/// The process and the file of the compiler that answers.
fn compiler() -> (u32, PathBuf) {
    let error = fails(compile(""), Compile, &[]);
    let (process, file) =
        error.diagnostics()[0].message.strip_prefix("process ").unwrap().split_once(" with ").unwrap();
    (process.parse().unwrap(), file.into())
}

#[track_caller]
fn a_worker_compiles_with(folder: &Path) -> Outcome {
    let (process, file) = compiler();
    assert_ne!(process, std::process::id());
    // The loader may spell the start of a path in another way.
    let end = |path: &Path| Vec::from_iter(path.iter().rev().take(3).map(ToOwned::to_owned));
    assert_eq!(end(&file), end(&folder.join(NAMES[1])));
    Ok(())
}

fn taken() -> Outcome {
    let first = inspect::installations(Vendor::Amd).remove(0);
    a_worker_compiles_with(&first.folder)?;
    assert_eq!(Device::open("amd:1")?.name(), "Fake");
    assert_eq!(inspect::hip_runtime_file()?, first.folder.join(NAMES[0]));
    assert_eq!(inspect::installations(Vendor::Amd)[0], first);
    print!("{:?}", first.found_by);
    Ok(())
}

fn each_layout_is_loaded() -> Outcome {
    let packages = if cfg!(windows) { "Lib/site-packages" } else { "lib/python3.12/site-packages" };
    let long = ["a-long-name"; 30].join("/");
    for (variable, named, folder, found_by) in [
        ("ROCM_HOME", "", LIBRARIES.to_owned(), FoundBy::Variable("ROCM_HOME")),
        ("HIP_PATH", &*long, LIBRARIES.to_owned(), FoundBy::Variable("HIP_PATH")),
        ("VIRTUAL_ENV", "", format!("{packages}/_rocm_sdk_core/{LIBRARIES}"), FoundBy::Wheel("VIRTUAL_ENV")),
        ("CONDA_PREFIX", "", format!("{packages}/torch/lib"), FoundBy::Wheel("CONDA_PREFIX")),
    ] {
        let root = tempfile::Builder::new().prefix("é 日本 ").tempdir()?;
        let named = root.path().join(named);
        install(&named.join(folder))?;
        assert_eq!(child("taken", variable, &named).run(), format!("{found_by:?}"));
    }
    Ok(())
}

/// Another library loads a runtime when a worker has the compiler of `ROCM_PATH` already.
fn theirs() -> Outcome {
    a_worker_compiles_with(&Path::new(&env::var("ROCM_PATH")?).join(LIBRARIES))?;
    let fake = Fake::open();
    let runtime = PathBuf::from(env::var("FAKE")?);
    a_worker_compiles_with(runtime.parent().unwrap())?;
    assert_eq!(inspect::installations(Vendor::Amd)[0].found_by, FoundBy::Loaded);
    fake.device(0)?;
    assert!(fake.calls(None).contains(&"hipInit".to_owned()));
    Ok(())
}

fn a_loaded_runtime_brings_its_compiler() -> Outcome {
    let ours = installed()?;
    let theirs = installed()?;
    let runtime = theirs.path().join(LIBRARIES).join(NAMES[0]);
    child("theirs", "ROCM_PATH", ours.path()).env("FAKE", runtime).env("FAKE_KIND", "1").run();
    Ok(())
}

fn deaths() -> Outcome {
    fails(compile("fake:print"), Compile, &[]);
    let mut worker = compiler().0;
    assert_eq!(compiler().0, worker, "a worker is used again");
    for (death, on_linux, on_windows) in [
        ("crash", "SIGSEGV", "0xc0000005, an access violation"),
        ("overflow", "SIGSEGV", "0xc00000fd, a stack overflow"),
        ("abort", "SIGABRT", "exit code: 3"),
        ("exit", "exit status: 7", "exit code: 7"),
    ] {
        let status = if cfg!(windows) { on_windows } else { on_linux };
        let words = ["the compiler died", status, "words on stdout", "words on stderr"];
        fails(compile(&format!("fake:print fake:{death}")), CompilerFailed, &words);
        assert_ne!(std::mem::replace(&mut worker, compiler().0), worker);
    }

    let patient = Settings::current()?;
    let mut hasty = patient.clone();
    hasty.compile_timeout = Duration::from_millis(200);
    hasty.apply();
    fails(compile("fake:hang"), Timeout, &["HIPKERN_COMPILE_TIMEOUT"]);
    patient.apply();
    assert_ne!(compiler().0, worker);
    Ok(())
}

/// Also, nothing reaches the program's own output, and nothing stays in the temporary folder.
fn every_death_is_an_error() -> Outcome {
    let root = installed()?;
    let temp = tempfile::tempdir()?;
    assert_eq!(child("deaths", "ROCM_PATH", root.path()).env(TEMPORARY, temp.path()).run(), "");
    eventually(|| fs::read_dir(temp.path()).unwrap().next().is_none());
    Ok(())
}

/// As an update does it. Linux still has the old file, and Windows compiles in the process.
fn replaced() -> Outcome {
    let path = env::current_exe()?;
    assert!(path.starts_with(env::var("ROCM_PATH")?), "only a copy is replaced");
    fs::rename(&path, path.with_extension("old"))?;
    fs::write(&path, "another program")?;
    assert_eq!(compiler().0 == std::process::id(), cfg!(windows));
    Ok(())
}

fn a_replaced_executable_is_not_started() -> Outcome {
    // A link is never open for writing, which would keep it from being run. It needs the same file system.
    let root = tempfile::tempdir_in(std::path::absolute(env!("CARGO_TARGET_TMPDIR"))?)?;
    install(&root.path().join(LIBRARIES))?;
    let copy = root.path().join("program.exe");
    fs::hard_link(env::current_exe()?, &copy)?;
    Child::of(&copy, "replaced").env("ROCM_PATH", root.path()).env("HIPKERN_CACHE_DIR", "off").run();
    Ok(())
}

fn open() -> Outcome {
    print!("{}", Device::open("amd:0").err().ok_or("it opened")?);
    Ok(())
}

/// One in the working folder is not taken in its place.
fn a_missing_neighbour_is_explained() -> Outcome {
    let root = installed()?;
    fs::rename(root.path().join(LIBRARIES).join(NEIGHBOUR), root.path().join(NEIGHBOUR))?;
    let mut child = child("open", "ROCM_PATH", root.path());
    child.0.current_dir(root.path());
    says(&child.run(), &["amdhip64_7.dll could not be loaded", "must be beside it"]);
    Ok(())
}
