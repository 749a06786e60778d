//! Gets hipRTC to compile for a generic target.

use crate::compile::job::Unit;
use crate::compile::rtc::Rtc;
use crate::target::Target;

/// Earlier versions of code objects cannot name a family.
pub(super) fn version_flag(target: &Target) -> Option<&'static str> {
    target.is_generic().then_some("-mcode-object-version=6")
}

/// The arguments, if any, that `rtc` needs to find its device library for `target`.
///
/// comgr, up to ROCm 7.2 at least, has a family's library under another name than clang looks for. That library only
/// holds the version number of the family's first member. So clang's driver is told of that member, and then the
/// compiler proper of the family.
pub(super) fn library_arguments(rtc: &Rtc, target: &Target) -> Result<Vec<String>, String> {
    let (Some(first), Some(version)) = (target.members().next(), version_flag(target)) else { return Ok(Vec::new()) };
    let probe = [&format!("--offload-arch={target}"), version, "--hiprtc-no-builtin-header", "-nogpuinc"];
    let mut outcome =
        rtc.compile(&Unit { source: "int x;".into(), ..Unit::default() }, &probe.map(String::from), "Code")?;
    if !outcome.log_mut().is_some_and(|log| log.contains("cannot find ROCm device library")) {
        return Ok(Vec::new());
    }
    // hipRTC itself would take the option under its usual name.
    let member = format!("--cuda-gpu-arch={first}");
    Ok(["--no-offload-arch=all", &member, "-Xclang", "-target-cpu", "-Xclang", target.processor()]
        .map(String::from)
        .into())
}
