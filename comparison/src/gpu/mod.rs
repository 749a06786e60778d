//! The measures that need a GPU.

mod bandwidth;
mod cube;
pub mod first_result;
mod launch;
#[cfg(feature = "nvidia")]
mod nvidia;
mod product;

use hipkern::prelude::*;

use crate::Outcome;
use crate::results::Results;

const IS_AMD: bool = cfg!(feature = "amd");

fn device() -> hipkern::Result<Device> {
    Device::open(if IS_AMD { "amd:0" } else { "nvidia:0" })
}

/// The first of a vendor's libraries that loads.
fn library(amd: &[&str], nvidia: &[&str]) -> Outcome<libloading::Library> {
    let names = if IS_AMD { amd } else { nvidia };
    // SAFETY: they are the vendor's, by the names that the vendor gives them.
    let found = names.iter().find_map(|name| unsafe { libloading::Library::new(*name) }.ok());
    Ok(found.ok_or(format!("none of {names:?} can be loaded; add its folder to LD_LIBRARY_PATH"))?)
}

/// Small whole numbers, so that every sum is exact in any order.
fn random(len: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::new();
    (0..len).map(|_| rng.i8(-2..=2).into()).collect()
}

pub fn measure(results: &mut Results) -> Outcome {
    let stream = device()?.stream()?;
    println!("On {}", stream.device());
    launch::measure(&stream, results)?;
    first_result::measure(results)?;
    bandwidth::measure(&stream, results)?;
    product::measure(&stream, results)
}
