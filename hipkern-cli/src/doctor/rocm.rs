//! The ways in which a ROCm installation goes wrong.

use std::fs;
use std::io::ErrorKind;

use hipkern::Vendor;
use hipkern::inspect::FoundBy;

use super::Verdict;

/// Why no AMD GPU can be opened, as far as the system shows it.
pub(super) fn diagnose_devices() -> (Verdict, String) {
    if cfg!(windows) {
        let found = hipkern::inspect::installations(Vendor::Amd);
        let (verdict, advice) = advise_on_windows(found.iter().any(|found| found.found_by == FoundBy::System));
        return (verdict, advice.to_owned());
    }
    let cards = fs::read_dir("/sys/class/drm").into_iter().flatten().flatten();
    let mut vendors = cards.filter_map(|card| fs::read_to_string(card.path().join("device/vendor")).ok());
    let kfd = fs::File::options().read(true).write(true).open("/dev/kfd").err().map(|why| why.kind());
    let has_runtime = hipkern::inspect::hip_runtime_file().is_ok();
    let (verdict, advice) = advise(vendors.any(|vendor| vendor.trim() == "0x1002"), kfd, has_runtime);
    (verdict, advice.to_owned())
}

/// AMD's driver puts a HIP runtime into the system's folder, and nothing else does.
fn advise_on_windows(has_driver: bool) -> (Verdict, &'static str) {
    match has_driver {
        true => (
            Verdict::Broken,
            "AMD's driver is installed. Check HIP_VISIBLE_DEVICES, update the driver, and see that this ROCm supports the GPU",
        ),
        false => (Verdict::Absent, "If this machine has an AMD GPU, install its driver, AMD Software"),
    }
}

/// `kfd` is the error of opening that device, if there was one.
fn advise(has_card: bool, kfd: Option<ErrorKind>, has_runtime: bool) -> (Verdict, &'static str) {
    let advice = match (kfd, has_runtime) {
        (Some(ErrorKind::NotFound), _) if !has_card => {
            return (
                Verdict::Absent,
                "There is no /dev/kfd. If this machine has an AMD GPU, install the amdgpu driver",
            );
        }
        (Some(ErrorKind::NotFound), _) => {
            "An AMD GPU is here, and /dev/kfd is not. Load the amdgpu module; \
             give a container `--device /dev/kfd --device /dev/dri`"
        }
        (Some(_), _) => "You have no access to /dev/kfd. Run `sudo usermod -aG render,video $USER`, and log in again",
        (None, false) => "The driver is loaded. Install ROCm's HIP runtime, or set ROCM_PATH to its folder",
        (None, true) => {
            "The driver is loaded. Check HIP_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES and your access to /dev/dri, \
             and that this ROCm supports the GPU"
        }
    };
    (Verdict::Broken, advice)
}

/// What is wrong if these libraries, whose names end in their versions, are not of one ROCm release.
pub(super) fn mixture(files: &[String]) -> Option<String> {
    let version = |stem: &str| {
        let numbers = files.iter().find_map(|file| file.rsplit_once(&format!("/lib{stem}.so.")))?.1;
        let mut numbers = numbers.split('.').map(|number| number.parse::<u32>().ok());
        Some((numbers.next()??, numbers.next()??))
    };
    let releases = ["hiprtc", "amdhip64", "hiprtc-builtins"].map(|stem| Some((stem, version(stem)?)));
    let (first, release) = *releases.iter().flatten().next()?;
    let other = releases.into_iter().flatten().find(|(_, other)| *other != release);
    // comgr has numbers of its own: 2.6 came with ROCm 6.0, and 2.8 by 6.3. Distributions pair near ones.
    let comgr = version("amd_comgr").filter(|comgr| match release {
        (..=5, _) => *comgr >= (2, 8),
        _ => *comgr < (2, 6),
    });
    let (second, (major, minor)) = other.or(comgr.map(|comgr| ("amd_comgr", comgr)))?;
    Some(format!(
        "ROCm versions are mixed: lib{first} is {}.{}, and lib{second} is {major}.{minor}\n\
         Set ROCM_PATH to one whole installation, or remove the other",
        release.0, release.1
    ))
}

#[test]
fn each_state_of_the_driver_has_its_advice() {
    for (has_card, kfd, has_runtime, verdict, words) in [
        (false, Some(ErrorKind::NotFound), true, Verdict::Absent, "install the amdgpu driver"),
        (true, Some(ErrorKind::NotFound), true, Verdict::Broken, "--device /dev/kfd"),
        (false, Some(ErrorKind::PermissionDenied), true, Verdict::Broken, "usermod -aG render"),
        (true, None, false, Verdict::Broken, "ROCM_PATH"),
        (true, None, true, Verdict::Broken, "HIP_VISIBLE_DEVICES"),
    ] {
        let (found, advice) = advise(has_card, kfd, has_runtime);
        assert!(found == verdict && advice.contains(words), "{advice}");
    }
}

#[test]
fn only_libraries_of_different_releases_are_a_mixture() {
    let of = |names: &str| mixture(&names.split(' ').map(|name| format!("/a/lib{name}")).collect::<Vec<_>>());
    assert_eq!(of("hiprtc.so.6.3.42134-9a amd_comgr.so.2.8 amdhip64.so.6.3.42134-9a"), None);
    assert_eq!(of("amdhip64.so.5.2.21153 amd_comgr.so.2.4.0"), None);
    assert_eq!(of("amdhip64.so.5.7.31921 amd_comgr.so.2.6.0"), None);
    assert_eq!(of("hiprtc.so.7.0.1 amd_comgr.so.3.0.0 amdhip64.so.7"), None);
    assert!(of("hiprtc.so.6.3.1 amd_comgr.so.2.4.0").is_some_and(|why| why.contains("libamd_comgr is 2.4")));
    assert!(of("hiprtc.so.6.3.1 amdhip64.so.5.2.1").is_some_and(|why| why.contains("libamdhip64 is 5.2")));
}
