//! The plan of a kernel that has a Rust body.

use super::definition::Plan;
use super::elementwise;
use super::inline::Writer;
use super::recipe::Recipe;
use crate::abi::{Convention, Param, Passing};
use crate::error::{Result, bail};
use crate::program::{Entry, Language};
use crate::rust::tiles::{Form, Machine};
use crate::rust::{self, Width, function::Routine};
use crate::settings::Settings;
use crate::target::{Target, Vendor};

/// NVIDIA allows 48 KiB of static shared memory. The rest is for that of block functions and `hip!` helpers.
const NVIDIA_STATIC_BYTES: usize = 40 << 10;

/// Gives `plan`, whose program has the recipe's options, its text.
pub(super) fn write(
    plan: &mut Plan,
    recipe: &Recipe,
    params: &[Param],
    body: &Routine,
    target: &Target,
    form: Form,
) -> Result<()> {
    let program = &mut plan.program;
    if params.iter().any(|param| param.passing == Passing::Element) {
        if let Some(param) = params.iter().find(|param| param.mutable && param.passing != Passing::Element) {
            bail!(
                InvalidInput,
                "every element of `{}` would write all of `{param}`; take `&mut T`, or remove `elementwise`",
                program.name
            );
        }
        plan.block = Some([elementwise::block(target.vendor()) as u32, 1, 1]);
        // Below this level, g++ hardly uses vector instructions.
        program.options.flags.extend((target.vendor() == Vendor::Cpu).then(|| "-O3".into()));
    }
    let mut opening = Writer::new(&mut program.map, recipe.includes);
    opening.preamble(plan.values.preamble);
    let opening = opening.finish();
    let most_static_bytes = if target.vendor() == Vendor::Nvidia { NVIDIA_STATIC_BYTES } else { usize::MAX };
    let best = Settings::shared()?.tile_instructions;
    let wave =
        |width| program.options.wave.map_or_else(|| lanes(width, &program.name, target), |stated| Ok(Some(stated)));
    let machine = |width| Ok(Machine::new(target, wave(width)?.unwrap_or(target.wave_size()), best));
    // The CPU's compiler cannot fuse: not every x86-64 has the instruction, and the code may be for another machine.
    let contracts = recipe.contract || (recipe.fast_math && target.vendor() == Vendor::Cpu);
    let setting = rust::Setting { params, block: plan.block, most_static_bytes, contracts, machine: &machine, form };
    let (translation, findings) = rust::translate(body, &setting, &mut program.map, &mut plan.readings)?;
    program.options.wave = wave(findings.width)?;
    if let Some(tiling) = findings.tiling.as_ref().filter(|tiling| tiling.is_for_hopper) {
        program.options.specific = Some("sm_90a".into());
        program.options.flags.extend(tiling.lands_before_exit.then(|| "-DHIPKERN_BEFORE_EXIT".into()));
    }
    if let Some(blocks) = recipe.resident.as_ref().map(|blocks| plan.readings.read("its `resident`", blocks)) {
        if !(1..=32).contains(&blocks) || findings.tiling.is_some() {
            bail!(
                InvalidInput,
                "`{}` has `resident = {blocks}`; that takes 1 to 32, in a kernel without tiles",
                program.name
            );
        }
        program.options.flags.push(format!("-DRS_RESIDENT={blocks}"));
    }
    if !translation.has_hip && recipe.preamble.is_none() && recipe.includes.is_empty() {
        program.language = Language::BareHip;
        // The option then has no effect, and so need not limit the memory that a launch takes.
        program.options.fast_atomics &= findings.has_float_atomics;
    }

    // Rust neither fuses a multiply and an add, nor assumes that types do not alias. Under `contract` the text
    // says what is fused. The whole of clang's `-ffast-math` would make a NaN undefined, and with it a check
    // on an index made from one.
    let flags: &[&str] = match (target.vendor(), recipe.fast_math) {
        (Vendor::Amd, false) => &["-fno-strict-aliasing", "-ffp-contract=off"],
        (Vendor::Amd, true) => &["-fno-strict-aliasing", "-ffp-contract=fast", "-funsafe-math-optimizations"],
        (Vendor::Nvidia, false) => &["--fmad=false"],
        _ => &[],
    };
    // hipRTC 6.3 never finishes describing the variables of a translation, which are not the user's anyway.
    let is_full =
        |flag: &&mut String| ["-g", "-g2", "-g3", "-ggdb"].contains(&flag.as_str()) && target.vendor() == Vendor::Amd;
    program.options.flags.iter_mut().filter(is_full).for_each(|flag| *flag = "-gline-tables-only".into());
    program.options.flags.extend(recipe.fast_math.then(|| "-DHIPKERN_FAST_MATH".into()));
    program.options.fast_math &= target.vendor() != Vendor::Amd;
    program.options.flags.splice(0..0, flags.iter().map(|flag| (*flag).to_owned()));

    program.text = (opening + &translation.cpp).into();
    program.entries = translation.symbols.iter().map(|symbol| Entry::generated(symbol, params.to_vec())).collect();
    plan.convention = Convention::SpansAndSink;
    plan.sites = translation.sites;
    plan.findings = findings;
    Ok(())
}

/// The size of wave that a body needs on `target`, unless that is the hardware's.
fn lanes(width: Width, name: &str, target: &Target) -> Result<Option<u32>> {
    let ask = "or count lanes by `gpu::wave_size()`";
    let lanes = match (width.has_32, width.has_64) {
        (false, false) => return Ok(None),
        (true, true) => {
            bail!(InvalidInput, "`{name}` counts lanes both by 32 and by 64; give it `wave = 32` or `wave = 64`, {ask}")
        }
        (true, false) => 32,
        (false, true) if target.supports_wave(64) => 64,
        (false, true) => bail!(
            Unsupported,
            "`{name}` counts 64 lanes, and {target} has 32; if 32 will do, give it `wave = 32`, {ask}"
        ),
    };
    Ok((lanes != target.wave_size()).then_some(lanes))
}
