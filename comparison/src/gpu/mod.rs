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
use crate::results::{Contender, Results, time};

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

/// A contender whose sample is `figure` of the seconds for `count` calls of `work` and the final wait.
/// It is run once first, to warm up.
fn batches<'a>(
    name: &'static str,
    count: usize,
    mut work: impl FnMut(usize) -> Outcome + 'a,
    wait: impl Fn() -> Outcome + 'a,
    figure: impl Fn(f64) -> f64 + 'a,
) -> Outcome<Contender<'a>> {
    let mut batch = move || time(|| (0..count).try_for_each(&mut work).and_then(|()| wait()));
    batch()?;
    Ok((name, Box::new(move || batch().map(&figure))))
}

pub fn measure(results: &mut Results) -> Outcome {
    let stream = device()?.stream()?;
    println!("On {}", stream.device());
    launch::measure(&stream, results)?;
    first_result::measure(results)?;
    bandwidth::measure(&stream, results)?;
    product::measure(&stream, results)
}
