//! `doctor` and `cache`.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{ANY, Need, Outcome, Trial, says, tests, trial_if};
use crate::{Place, run};

pub fn tests() -> impl Iterator<Item = Trial> {
    let on_windows = cfg!(windows) && Need::Nvrtc.is_met();
    tests![Cxx: doctor_runs_a_kernel, doctor_names_each_fix, doctor_finds_a_broken_runtime, warnings_are_shown]
        .chain(tests![ANY.0 => clear_removes_only_its_own, doctor_says_what_it_took_and_why])
        .chain([trial_if(on_windows, "machine::doctor_speaks_of_windows", doctor_speaks_of_windows)])
}

/// Sets the permissions on Unix, and does nothing on Windows.
pub fn set_mode(_path: &Path, _mode: u32) -> std::io::Result<()> {
    #[cfg(unix)]
    std::fs::set_permissions(_path, std::os::unix::fs::PermissionsExt::from_mode(_mode))?;
    Ok(())
}

/// The files are empty, so the compiler fails, which is when it matters where it is from.
fn doctor_says_what_it_took_and_why() -> Outcome {
    let (taken, other, names) = match cfg!(windows) {
        true => {
            ("home/bin", "env/Lib/site-packages/torch/lib", ["hiprtc0701.dll", "amd_comgr0701.dll", "amdhip64_7.dll"])
        }
        false => (
            "home/lib",
            "env/lib/python3.12/site-packages/torch/lib",
            ["libhiprtc.so", "libamd_comgr.so", "libamdhip64.so"],
        ),
    };
    let files = [taken, other].map(|folder| names.map(|name| format!("{folder}/{name}")));
    let place = Place::with(&Vec::from_iter(files.iter().flatten().map(|name| (name.as_str(), ""))));
    let doctor = |words| {
        let mut command = place.command(words);
        command.env_remove("ROCM_PATH").env_remove("HIP_PATH").env("CXX", "absent++");
        let (status, out, _) = run(command.env("ROCM_HOME", place.path("home")).env("VIRTUAL_ENV", place.path("env")));
        assert_eq!(status, 1, "{out}");
        out
    };
    let shown = |folder| std::path::absolute(place.path(folder)).unwrap().display().to_string();
    let wheel = "it is in a wheel of the Python environment in VIRTUAL_ENV";
    let lines = [
        format!("taken from {}, because ROCM_HOME leads there", shown(taken)),
        format!("not from {} ({wheel})", shown(other)),
    ];
    let text = doctor("doctor");
    assert_eq!(lines.map(|line| text.matches(&line).count()), [2, 2], "{text}");

    let all: Value = serde_json::from_str(&doctor("doctor --json"))?;
    assert_eq!(json!([all["version"], all["ok"]]), json!([1, false]));
    let check = |subject| all["checks"].as_array().unwrap().iter().find(|check| check["subject"] == subject).unwrap();
    assert_eq!(json!([check("amd")["section"], check("amd")["verdict"]]), json!(["compilers", "failed"]));
    for found in [&check("amd")["installations"], &check("HIP")["installations"]] {
        let reason = "ROCM_HOME leads there";
        assert_eq!(
            found["taken"],
            json!({ "folder": shown(taken), "found_by": "variable", "variable": "ROCM_HOME", "reason": reason })
        );
        let other = json!({ "folder": shown(other), "found_by": "wheel", "variable": "VIRTUAL_ENV", "reason": wheel });
        assert!(found["others"].as_array().unwrap().contains(&other), "{found}");
    }
    Ok(())
}

fn doctor_speaks_of_windows() -> Outcome {
    let (_, out, _) = Place::with(&[]).run("doctor");
    says(&out, &["ok      nvidia", "nvrtc-builtins64_", "taken from ", "ok      cache"]);
    assert!(!["/dev/", "g++", "libcuda", r"\\?\"].iter().any(|word| out.contains(word)), "{out}");
    Ok(())
}

fn doctor_runs_a_kernel() -> Outcome {
    let (_, out, _) = Place::with(&[]).run("doctor");
    says(&out, &["Compilers", "ok      cpu", "the test kernel ran", "ok      cache"]);
    Ok(())
}

fn doctor_names_each_fix() -> Outcome {
    let mixed = ["rocm/lib/libhiprtc.so.6.3.1", "rocm/lib/libamd_comgr.so.2.4.0", "cache/v1/x"];
    let place = Place::with(&mixed.map(|name| (name, "")));
    set_mode(&place.path("cache/v1"), 0o777)?;
    let doctor = |name: &str, value: &str| {
        let mut command = place.command("doctor");
        let (status, out, _) = run(command.env("ROCM_PATH", "rocm").env_remove("CUDA_HOME").env(name, value));
        assert_eq!(status, 1, "{out}");
        out
    };
    says(&doctor("HIPKERN_CACHE_DIR", "cache"), &["versions are mixed", "libamd_comgr is 2.4", "only you can write"]);
    says(&doctor("CXX", "absent++"), &["FAILED  cpu", "Install g++, or set CXX"]);
    says(&doctor("ROCM_PATH", "nowhere"), &["FAILED  amd", "nowhere/lib", "set ROCM_PATH"]);
    says(&doctor("HIPKERN_DEVICE", "amd:99"), &["FAILED  chosen", "HIPKERN_DEVICE"]);
    Ok(())
}

fn warnings_are_shown() -> Outcome {
    let place = Place::with(&[("cache/v1/x", ""), ("k.hip", "__global__ void k() {}")]);
    set_mode(&place.path("cache/v1"), 0o777)?;
    let (status, _, errors) =
        run(place.command("compile k.hip --arch cpu --arch cpu:wave64").env("HIPKERN_CACHE_DIR", "cache"));
    assert_eq!((status, errors.matches("warning: not using the cache in ").count()), (0, 1), "{errors}");
    Ok(())
}

fn clear_removes_only_its_own() -> Outcome {
    let entry = format!("{}.entry", "a".repeat(32));
    let others =
        ["c/notes.txt", "c/v1/my.entry", &format!("c/{entry}"), &format!("c/vx/{entry}"), &format!("d/{entry}")];
    let place = Place::with(&others.map(|name| (name, "")));
    set_mode(&place.path("c/v1"), 0o700)?;
    #[cfg(unix)]
    std::os::unix::fs::symlink(place.path("d"), place.path("c/v2"))?;
    let tool = |words: &str, cache| {
        let (status, out, errors) = run(place.command(words).env("HIPKERN_CACHE_DIR", cache));
        assert_eq!(status, 0, "{errors}");
        out
    };
    let archs = if cfg!(windows) { "sm_80,sm_90" } else { "cpu,cpu:wave64" };
    tool(&format!("compile c/notes.txt --arch {archs}"), "c");
    says(&tool("cache info", "c"), &["entries  2", "KiB", "limit    1.00 GiB"]);
    says(&tool("cache export all.bundle", "c"), &["bundle   all.bundle", "code     1 for ", ", 1 for ", "winners  0"]);
    assert!(place.path("all.bundle").is_file());
    let (status, _, errors) = run(place.command("cache export all.bundle").env("HIPKERN_CACHE_DIR", "off"));
    assert!(status == 1 && errors.contains("there is no cache to export"), "{errors}");
    says(&tool("cache clear", "c"), &["removed 2 entries"]);
    says(&tool("cache info", "c"), &["entries  0"]);
    assert!(others.iter().all(|name| place.path(name).exists()));

    says(&tool("cache clear", "absent"), &["removed 0 entries"]);
    assert!(!place.path("absent").exists());
    says(&tool("cache info", "off"), &["there is no cache"]);
    Ok(())
}

fn doctor_finds_a_broken_runtime() -> Outcome {
    let place = Place::with(&[("rocm/lib/libamdhip64.so.6", "")]);
    let whole = std::fs::read(env!("CARGO_BIN_EXE_hipkern"))?;
    std::fs::write(place.path("rocm/lib/libamdhip64.so.6"), &whole[..10_000])?;
    let (status, out, _) = run(place.command("doctor").env("ROCM_PATH", "rocm").env("CUDA_PATH", "nowhere"));
    says(&out, &["FAILED  HIP", "the file is cut short"]);
    assert_eq!((status, out.contains("CUDA_PATH names no folder")), (1, Need::Nvrtc.is_met()), "{out}");
    Ok(())
}
