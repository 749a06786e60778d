//! The list of archs to precompile for.

use std::collections::BTreeSet;

use crate::device::Device;
use crate::error::{Error, Result, bail, error};
use crate::target::{Target, Vendor};

/// The targets that `lists` name, sorted, and the reason if some could not be determined.
///
/// `none` stands for no target, so that `HIPKERN_ARCHS` can turn precompiling off.
pub(super) fn parse(lists: &[String]) -> Result<(Vec<Target>, Option<Error>)> {
    if lists.is_empty() {
        return Ok((
            Vec::new(),
            Some(error!(InvalidInput, "no archs are given; call `.archs([\"gfx942\"])`, or set HIPKERN_ARCHS")),
        ));
    }
    let (mut targets, mut problem) = (BTreeSet::new(), None);
    for name in lists.iter().flat_map(|list| list.split([',', ';', ' '])).filter(|name| !name.is_empty()) {
        match name.to_ascii_lowercase().as_str() {
            "none" => {}
            "native" => {
                let gpus: Vec<_> = Device::all().into_iter().filter(|device| device.vendor() != Vendor::Cpu).collect();
                problem =
                    gpus.is_empty().then(|| error!(NoDevice, "`native` was asked for, and this machine has no GPU"));
                // Without its features, the code runs on that processor however it is set up.
                targets.extend(gpus.iter().filter_map(|gpu| gpu.target().processor().parse::<Target>().ok()));
            }
            _ => drop(targets.insert(name.parse()?)),
        }
    }
    if let Some(family) = targets.iter().find(|target| target.is_generic() && target.member_names().is_empty()) {
        let known = Target::generic_names().join(", ");
        bail!(InvalidInput, "hipkern does not know which GPUs run {family}; name them, or one of {known}");
    }
    if targets.iter().any(|target| target.vendor() == Vendor::Cpu)
        && std::env::var_os("HOST") != std::env::var_os("TARGET")
    {
        bail!(
            Unsupported,
            "code for `cpu` is for the machine that builds it, so it cannot be cross-compiled; remove that arch"
        );
    }
    Ok((targets.into_iter().collect(), problem))
}
