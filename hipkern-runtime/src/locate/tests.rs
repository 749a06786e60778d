//! Each layout of each system, made of empty files.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::FoundBy::{self, Executable, Installer, Loaded, System, Variable, Wheel};
use super::names::Naming::{self, Linux, Windows};
use super::places::Machine;
use super::{HIP, Search};

/// A machine in a temporary folder. Each variable names the folder of its own name in it.
struct Mock(tempfile::TempDir, Naming);

impl Mock {
    fn new(naming: Naming, files: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mock = Self(tempfile::tempdir().unwrap(), naming);
        for path in files.into_iter().map(|file| mock.path(file.as_ref())) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        mock
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name.replace("ARCH", std::env::consts::ARCH))
    }

    fn search(&self, search: impl Fn(&Machine) -> Search) -> Search {
        let variable = &|name: &str| -> Option<OsString> {
            match name {
                // Windows has its own folder on `PATH`, in another case.
                "PATH" => std::env::join_paths(["SystemRoot/system32", "PATH"].map(|name| self.path(name))).ok(),
                _ => Some(self.path(name)).filter(|path| path.exists()).map(Into::into),
            }
        };
        search(&Machine { naming: self.1, variable, root: self.0.path(), executable: Some(self.path("app/app.exe")) })
    }

    fn rocm(&self, loaded: Option<&str>) -> Search {
        self.search(|machine| Search::for_rocm(machine, loaded.map(|file| self.path(file)).as_deref()))
    }
}

/// With `file` in all of `folders`, each is taken once those before it have lost theirs.
fn are_taken_in_order(naming: Naming, file: &str, folders: &[(&str, FoundBy)]) {
    let is_cuda = file.contains("nvrtc");
    let stems = [if is_cuda { "nvrtc" } else { HIP }];
    let mock = Mock::new(naming, folders.iter().map(|(folder, _)| format!("{folder}/{file}")));
    fs::create_dir_all(mock.path("etc/ld.so.conf.d")).unwrap();
    fs::write(mock.path("etc/ld.so.conf.d/a.conf"), "# a comment\n /listed\n").unwrap();
    let search = || if is_cuda { mock.search(Search::for_cuda) } else { mock.rocm(None) };
    for (index, (folder, found_by)) in folders.iter().enumerate() {
        let path = mock.path(folder).join(file);
        assert_eq!(search().find(&stems), Some(path.clone()));
        let all = search().installations(&stems);
        assert_eq!((all.len(), all[0].found_by), (folders.len() - index, *found_by), "{folder}");
        fs::remove_file(path).unwrap();
    }
    assert_eq!(search().find(&stems), None);
}

#[test]
fn rocm_on_linux() {
    let folders = [
        ("HIP_PATH/lib", Variable("HIP_PATH")),
        ("ROCM_HOME/lib64", Variable("ROCM_HOME")),
        ("LD_LIBRARY_PATH", Variable("LD_LIBRARY_PATH")),
        ("opt/rocm/lib", Installer),
        ("opt/rocm/core-10.0/lib", Installer),
        ("opt/rocm/core-7.14/lib", Installer),
        ("opt/rocm/core-7.9/lib", Installer),
        ("opt/rocm-7.2.4/lib", Installer),
        ("opt/rocm-6.3.3/lib", Installer),
        ("CONDA_PREFIX/lib", Variable("CONDA_PREFIX")),
        ("VIRTUAL_ENV/lib/python3.13t/site-packages/_rocm_sdk_core/lib", Wheel("VIRTUAL_ENV")),
        ("VIRTUAL_ENV/lib/python3.13t/site-packages/torch/lib", Wheel("VIRTUAL_ENV")),
        ("VIRTUAL_ENV/lib/python3.9/site-packages/torch/lib", Wheel("VIRTUAL_ENV")),
        ("VIRTUAL_ENV/lib64/python3.12/site-packages/torch/lib", Wheel("VIRTUAL_ENV")),
        ("CONDA_PREFIX/lib/python3.12/site-packages/_rocm_sdk_core/lib", Wheel("CONDA_PREFIX")),
        ("CONDA_PREFIX/lib/python3.12/site-packages/torch/lib", Wheel("CONDA_PREFIX")),
        ("listed", System),
        ("usr/lib/ARCH-linux-gnu", System),
    ];
    for file in ["libamdhip64.so", "libamdhip64.so.7"] {
        are_taken_in_order(Linux, file, &folders);
    }
}

#[test]
fn rocm_on_windows() {
    let folders = [
        ("HIP_PATH/bin", Variable("HIP_PATH")),
        ("ROCM_HOME/bin", Variable("ROCM_HOME")),
        ("app", Executable),
        ("PATH", Variable("PATH")),
        ("ProgramFiles/AMD/ROCm/Core-10.0/bin", Installer),
        ("ProgramFiles/AMD/ROCm/core-7.14/bin", Installer),
        ("ProgramFiles/AMD/ROCm/7.1/bin", Installer),
        ("ProgramFiles/AMD/ROCm/6.4/bin", Installer),
        ("LOCALAPPDATA/AMD/ROCm/Core-10.1/bin", Installer),
        ("CONDA_PREFIX/Library/bin", Variable("CONDA_PREFIX")),
        ("VIRTUAL_ENV/Lib/site-packages/_rocm_sdk_core/bin", Wheel("VIRTUAL_ENV")),
        ("VIRTUAL_ENV/Lib/site-packages/torch/lib", Wheel("VIRTUAL_ENV")),
        ("CONDA_PREFIX/Lib/site-packages/_rocm_sdk_core/bin", Wheel("CONDA_PREFIX")),
        ("SystemRoot/System32", System),
    ];
    for file in ["amdhip64.dll", "amdhip64_7.dll"] {
        are_taken_in_order(Windows, file, &folders);
    }
}

#[test]
fn nvrtc_on_linux() {
    let folders = [
        ("CUDA_HOME/lib64", Variable("CUDA_HOME")),
        ("CUDA_PATH/lib", Variable("CUDA_PATH")),
        ("LD_LIBRARY_PATH", Variable("LD_LIBRARY_PATH")),
        ("usr/local/cuda/lib64", Installer),
        ("usr/local/cuda-12.10/lib64", Installer),
        ("usr/local/cuda-12.9/lib64", Installer),
        ("CONDA_PREFIX/lib", Variable("CONDA_PREFIX")),
        ("VIRTUAL_ENV/lib/python3.12/site-packages/nvidia/cu14/lib", Wheel("VIRTUAL_ENV")),
        ("VIRTUAL_ENV/lib/python3.12/site-packages/nvidia/cu13/lib", Wheel("VIRTUAL_ENV")),
        ("VIRTUAL_ENV/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib", Wheel("VIRTUAL_ENV")),
        ("CONDA_PREFIX/lib/python3.12/site-packages/nvidia/cu13/lib", Wheel("CONDA_PREFIX")),
        ("usr/lib/ARCH-linux-gnu", System),
    ];
    are_taken_in_order(Linux, "libnvrtc.so.13", &folders);
}

#[test]
fn nvrtc_on_windows() {
    let folders = [
        ("CUDA_HOME/bin/ARCH", Variable("CUDA_HOME")),
        ("CUDA_PATH/bin/x64", Variable("CUDA_PATH")),
        ("app", Executable),
        ("PATH", Variable("PATH")),
        ("ProgramFiles/NVIDIA GPU Computing Toolkit/CUDA/v13.0/bin/x64", Installer),
        ("ProgramFiles/NVIDIA GPU Computing Toolkit/CUDA/v12.9/bin", Installer),
        ("CONDA_PREFIX/Library/bin", Variable("CONDA_PREFIX")),
        ("CONDA_PREFIX/Library/bin/x64", Variable("CONDA_PREFIX")),
        ("VIRTUAL_ENV/Lib/site-packages/nvidia/cu13/bin/ARCH", Wheel("VIRTUAL_ENV")),
        ("VIRTUAL_ENV/Lib/site-packages/nvidia/cuda_nvrtc/bin", Wheel("VIRTUAL_ENV")),
        ("VIRTUAL_ENV/Lib/site-packages/torch/lib", Wheel("VIRTUAL_ENV")),
    ];
    are_taken_in_order(Windows, "nvrtc64_130_0.dll", &folders);
}

#[test]
fn rocm_path_rules_out_the_rest() {
    let search = Mock::new(Linux, ["ROCM_PATH/lib/libhiprtc.so", "opt/rocm/lib/libamdhip64.so"]).rocm(None);
    assert_eq!(search.find(&[HIP]), None);
    assert!(search.not_found(HIP).ends_with("(ROCM_PATH is set, so nowhere else was searched)"));
}

#[test]
fn a_loaded_runtime_brings_the_compiler_of_its_release() {
    let newer = ["libamdhip64.so.7", "libhiprtc.so.7", "amdhip64_7.dll", "hiprtc0701.dll"];
    for (naming, runtime, compiler) in [
        (Linux, "libamdhip64.so.6.3.42134-9a63ab0", "libhiprtc.so.6"),
        (Linux, "libamdhip64.so.5.2.21153-", "libamdhip64.so.5.2.21153-"),
        (Linux, "libamdhip64.so", "libhiprtc.so.7"),
        (Windows, "amdhip64_6.dll", "hiprtc0602.dll"),
    ] {
        let [runtime, compiler] = [runtime, compiler].map(|name| format!("theirs/{name}"));
        let others =
            ["theirs", "ROCM_PATH/lib", "ROCM_PATH/bin"].map(|folder| newer.map(|name| format!("{folder}/{name}")));
        let mock = Mock::new(naming, others.iter().flatten().chain([&runtime, &compiler]));
        let search = mock.rocm(Some(&runtime));
        assert_eq!(search.find(&[HIP]), Some(mock.path(&runtime)));
        assert_eq!(search.find(&["hiprtc", HIP]), Some(mock.path(&compiler)));
        let reasons: Vec<_> = search.installations(&[HIP]).iter().map(|found| found.found_by).collect();
        assert_eq!(reasons, [Loaded, Variable("ROCM_PATH")]);
    }
}

#[test]
fn the_drivers_runtime_takes_a_compiler_from_elsewhere() {
    let files = ["SystemRoot/System32/amdhip64_7.dll", "HIP_PATH/bin/hiprtc0701.dll", "HIP_PATH/bin/amdhip64_7.dll"];
    let mock = Mock::new(Windows, files);
    let search = mock.rocm(Some(files[0]));
    assert_eq!([HIP, "hiprtc"].map(|stem| search.find(&[stem])), [0, 1].map(|index| Some(mock.path(files[index]))));
}

#[cfg(unix)]
#[test]
fn loading_the_usual_runtime_changes_no_path() {
    let mock = Mock::new(Linux, ["opt/rocm-6.3/lib/libamdhip64.so.6", "opt/rocm-6.3/lib/libhiprtc.so.6"]);
    std::os::unix::fs::symlink("rocm-6.3", mock.path("opt/rocm")).unwrap();
    for loaded in [None, Some("opt/rocm-6.3/lib/libamdhip64.so.6")] {
        assert_eq!(mock.rocm(loaded).find(&["hiprtc"]), Some(mock.path("opt/rocm/lib/libhiprtc.so.6")));
        assert_eq!(mock.rocm(loaded).installations(&[HIP]).len(), 1);
    }
}

#[test]
fn library_names_of_every_release_are_recognised() {
    let names: [(_, _, _, Option<&[u64]>); 17] = [
        (Linux, "libamdhip64.so.5", HIP, Some(&[5])),
        (Linux, "libamdhip64.so.6.3.42134-9a63ab0", HIP, Some(&[6, 3, 42134])),
        (Linux, "libamdhip64-1f2e3d4c.so.7", HIP, Some(&[7])),
        (Linux, "libamdhip64.so.7-gdb.py", HIP, None),
        (Linux, "libhiprtc.so", "hiprtc", Some(&[])),
        (Linux, "libhiprtc-builtins.so.6", "hiprtc", None),
        (Linux, "libnvrtc.alt.so.13", "nvrtc", None),
        (Windows, "amdhip64.dll", HIP, Some(&[])),
        (Windows, "AMDHIP64_7.DLL", HIP, Some(&[7])),
        (Windows, "hiprtc0507.dll", "hiprtc", Some(&[5, 7])),
        (Windows, "hiprtc07013.dll", "hiprtc", Some(&[7, 13])),
        (Windows, "hiprtc0714.dll", "hiprtc", Some(&[7, 14])),
        (Windows, "hiprtc-builtins0602.dll", "hiprtc", None),
        (Windows, "amd_comgr_3.dll", "amd_comgr", Some(&[3])),
        (Windows, "nvrtc64_130_0.dll", "nvrtc", Some(&[64, 130, 0])),
        (Windows, "nvrtc64_130_0.alt.dll", "nvrtc", None),
        (Windows, "nvrtc-builtins64_130.dll", "nvrtc-builtins", Some(&[64, 130])),
    ];
    for (naming, name, stem, version) in names {
        assert_eq!(naming.version(name, stem).as_deref(), version, "{name}");
    }
}

#[test]
fn a_compiler_gets_the_comgr_of_its_release() {
    let mock = Mock::new(Windows, ["amd_comgr_3.dll", "amd_comgr0602.dll", "amd_comgr0701.dll"]);
    let found = Windows.akin(mock.0.path(), "amd_comgr", Path::new("hiprtc0602.dll"));
    assert_eq!(found, Some(mock.path("amd_comgr0602.dll")));
}
