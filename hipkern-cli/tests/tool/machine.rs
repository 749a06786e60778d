//! `doctor` and `cache`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{Outcome, Trial, says, tests};
use crate::{Place, run};

pub fn tests() -> impl Iterator<Item = Trial> {
    tests![Cxx: doctor_runs_a_kernel, doctor_names_each_fix, clear_removes_only_its_own, warnings_are_shown]
}

fn doctor_runs_a_kernel() -> Outcome {
    let (_, out, _) = Place::with(&[]).run("doctor");
    says(&out, &["Compilers", "ok      cpu", "the test kernel ran", "ok      cache"]);
    Ok(())
}

fn doctor_names_each_fix() -> Outcome {
    let mixed = ["rocm/lib/libhiprtc.so.6.3.1", "rocm/lib/libamd_comgr.so.2.4.0", "cache/v1/x"];
    let place = Place::with(&mixed.map(|name| (name, "")));
    fs::set_permissions(place.path("cache/v1"), fs::Permissions::from_mode(0o777))?;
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
    fs::set_permissions(place.path("cache/v1"), fs::Permissions::from_mode(0o777))?;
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
    fs::set_permissions(place.path("c/v1"), fs::Permissions::from_mode(0o700))?;
    symlink(place.path("d"), place.path("c/v2"))?;
    let tool = |words, cache| {
        let (status, out, errors) = run(place.command(words).env("HIPKERN_CACHE_DIR", cache));
        assert_eq!(status, 0, "{errors}");
        out
    };
    tool("compile c/notes.txt --arch cpu,cpu:wave64", "c");
    says(&tool("cache info", "c"), &["entries  2", "KiB", "limit    1.0 GiB"]);
    says(&tool("cache clear", "c"), &["removed 2 entries"]);
    says(&tool("cache info", "c"), &["entries  0"]);
    assert!(others.iter().all(|name| place.path(name).exists()));

    says(&tool("cache clear", "absent"), &["removed 0 entries"]);
    assert!(!place.path("absent").exists());
    says(&tool("cache info", "off"), &["there is no cache"]);
    Ok(())
}
