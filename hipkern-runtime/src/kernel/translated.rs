//! The plan of a kernel that has a Rust body.

use super::definition::{Definition, Plan, Recipe};
use super::inline::Writer;
use crate::abi::Convention;
use crate::error::Result;
use crate::program::{Entry, Language, Program};
use crate::rust::{self, function::Routine};
use crate::target::{Target, Vendor};

/// `program` has the recipe's options, and no text yet.
pub(super) fn plan(
    definition: &Definition,
    recipe: &Recipe,
    body: &Routine,
    mut program: Program,
    block: Option<[u32; 3]>,
    target: &Target,
) -> Result<Plan> {
    let mut opening = Writer::new(&mut program.map, recipe.includes);
    opening.preamble(recipe.preamble);
    let opening = opening.finish();
    let translation = rust::translate(body, &definition.params, block, &mut program.map)?;
    if !translation.has_hip && recipe.preamble.is_none() && recipe.includes.is_empty() {
        program.language = Language::BareHip;
    }

    // Rust neither fuses a multiply and an add, nor assumes that types do not alias. The whole of
    // clang's `-ffast-math` would make a NaN undefined, and with it a check on an index made from one.
    let flags: &[&str] = match (target.vendor(), recipe.fast_math) {
        (Vendor::Amd, false) => &["-fno-strict-aliasing", "-ffp-contract=off"],
        (Vendor::Amd, true) => &["-fno-strict-aliasing", "-ffp-contract=fast", "-funsafe-math-optimizations"],
        (Vendor::Nvidia, false) => &["--fmad=false"],
        _ => &[],
    };
    // It spares NVRTC the declarations of textures and of the runtime, which are a quarter of its time.
    if target.vendor() == Vendor::Nvidia && program.language == Language::BareHip {
        program.options.flags.push("--minimal".into());
    }
    program.options.fast_math &= target.vendor() != Vendor::Amd;
    program.options.flags.splice(0..0, flags.iter().map(|flag| (*flag).to_owned()));

    program.text = (opening + &translation.text).into();
    let entry = Entry::generated(&translation.symbol, definition.params.clone());
    program.entries = vec![entry];
    Ok(Plan { program, convention: Convention::SpansAndSink, block, sites: translation.sites })
}
