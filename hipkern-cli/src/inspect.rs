//! `hipkern inspect`.

use std::error::Error;
use std::path::PathBuf;

use hipkern::inspect::{self, Emit, Resources};
use hipkern::{CodeObject, Device, Target, Vendor};
use serde_json::{Value, json};

use crate::output::{self, Style, printable};
use crate::table::{self, Cell};
use crate::{Outcome, source};

#[derive(clap::Args)]
pub struct Arguments {
    /// A source file, a code object, or an executable or a library with embedded kernels
    file: PathBuf,
    /// The archs to compile for or to show [default: this machine's GPUs, or all that a binary has]
    #[arg(long, value_delimiter = ',')]
    arch: Vec<Target>,
    /// Print JSON instead of a table
    #[arg(long, conflicts_with = "emit")]
    json: bool,
    /// Print this text instead of a table: source, ir, isa or resources
    #[arg(long, value_name = "KIND")]
    emit: Option<Emit>,
    #[command(flatten)]
    options: source::Options,
}

/// Code, and the name under which build.rs embedded it.
type Named = (Option<String>, CodeObject);

pub fn run(arguments: &Arguments) -> Outcome {
    let bytes = source::read(&arguments.file)?;
    let is_utf16 = bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff");
    let is_ptx = arguments.file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ptx"));
    let is_binary =
        is_ptx || bytes.starts_with(b"\x7fELF") || (!is_utf16 && bytes.iter().take(1024).any(|byte| *byte == 0));
    let (found, all) = if is_binary { (in_binary(arguments, &bytes)?, true) } else { in_source(arguments)? };

    if let Some(kind) = arguments.emit {
        for (name, code) in &found {
            let text = code.emit(kind)?;
            if found.len() > 1 {
                let name = name.as_deref().map_or(String::new(), |name| printable(name) + " for ");
                let comment = if kind == Emit::Ir { ";" } else { "//" };
                output::line(format_args!("{comment} ==== {name}{} ====", code.target()))?;
            }
            output::line(text.trim_end())?;
        }
        return Ok(all);
    }

    let mut kernels = Vec::new();
    // A binary may have PTX or code for the CPU too, which record no resources.
    let has_resources = |code: &CodeObject| !code.is_ptx() && code.target().vendor() != Vendor::Cpu;
    for (name, code) in found.iter().filter(|(_, code)| !is_binary || has_resources(code)) {
        let mut resources = code.resources()?;
        // An inline kernel is embedded under its Rust name, and a file under its path.
        if let (Some(name), [only]) = (name.as_ref().filter(|name| !name.contains(['.', '/'])), &mut resources[..]) {
            only.name.clone_from(name);
        }
        kernels.extend(resources);
    }
    kernels.sort_by(|a, b| (&a.name, &a.target).cmp(&(&b.name, &b.target)));
    if arguments.json {
        output::line(format_args!("{:#}", json!({ "kernels": kernels.iter().map(to_json).collect::<Vec<_>>() })))?;
    } else if !kernels.is_empty() {
        print_table(&kernels)?;
    } else if found.iter().any(|(_, code)| code.is_ptx()) {
        output::aside("There is only PTX, which has no registers until it is compiled. `--emit isa` prints it.");
    } else if all {
        output::aside("There is no kernel for a GPU. A template needs an instance: `template __global__ void f<4>();`");
    }
    Ok(all)
}

fn in_source(arguments: &Arguments) -> Result<(Vec<Named>, bool), Box<dyn Error>> {
    let mut targets = arguments.arch.clone();
    if targets.is_empty() {
        let gpus = Device::all().into_iter().filter(|device| device.vendor() != Vendor::Cpu);
        targets.extend(gpus.map(|gpu| gpu.target().clone()));
    }
    if targets.is_empty() {
        return Err("this machine has no GPU to compile for; name an arch, as in `--arch gfx942`".into());
    }
    let (compiled, all) = source::compile_all(&arguments.options.program(&arguments.file)?, &targets);
    Ok((compiled.into_iter().map(|code| (None, code)).collect(), all))
}

fn in_binary(arguments: &Arguments, bytes: &[u8]) -> Result<Vec<Named>, String> {
    let file = arguments.file.display();
    if arguments.options != source::Options::default() {
        return Err(format!("{file} is compiled already; remove the options for source files"));
    }
    let mut found = inspect::code_in(bytes).map_err(|why| format!("cannot inspect {file}: {why}"))?;
    let suits = |code: &CodeObject, arch: &Target| code.runs_on(arch) || arch.runs_on(code.target());
    if let Some(absent) = arguments.arch.iter().find(|arch| !found.iter().any(|found| suits(&found.code, arch))) {
        let has: std::collections::BTreeSet<_> = found.iter().map(|found| found.code.target().to_string()).collect();
        return Err(format!("{file} has no code for {absent}, only for {}", Vec::from_iter(has).join(", ")));
    }
    found.retain(|found| arguments.arch.is_empty() || arguments.arch.iter().any(|arch| suits(&found.code, arch)));
    Ok(found.into_iter().map(|found| (found.name, found.code)).collect())
}

fn print_table(kernels: &[Resources]) -> Result<(), String> {
    let numbers = ["VGPRs", "AGPRs", "SGPRs", "spills", "LDS", "scratch", "wave", "block", "waves/SIMD"];
    let columns = [&[("kernel", false), ("arch", false)][..], &numbers.map(|title| (title, true)), &[("limit", false)]];
    let plain = |text: Option<String>| (text.unwrap_or_else(|| "-".into()), Style::Plain);
    let number = |value: Option<u32>| plain(value.map(|value| value.to_string()));
    let row = |kernel: &Resources| -> Vec<Cell> {
        vec![
            plain(Some(kernel.name.clone())),
            plain(Some(kernel.target.to_string())),
            number(Some(kernel.vgprs)),
            number(kernel.agprs),
            number(kernel.sgprs),
            match kernel.spills() {
                Some(spills @ 1..) => (format!("!{spills}"), Style::Red),
                spills => number(spills),
            },
            number(Some(kernel.shared_bytes)),
            (format!("{}{}", kernel.scratch_bytes, if kernel.dynamic_stack { "+" } else { "" }), Style::Plain),
            number(Some(kernel.wave_size)),
            number(Some(kernel.max_block)),
            plain(kernel.waves.map(|waves| format!("{}/{}", waves.per_simd, waves.most))),
            plain(kernel.waves.and_then(|waves| waves.limited_by).map(|limiter| limiter.to_string())),
        ]
    };
    table::print(&columns.concat(), kernels.iter().map(row).collect())?;

    let mut notes: Vec<(&str, &str, Vec<String>)> = Vec::new();
    for (kernel, note) in kernels.iter().flat_map(|kernel| kernel.notes().into_iter().map(move |note| (kernel, note))) {
        match notes.iter_mut().find(|(name, other, _)| *name == kernel.name && *other == note) {
            Some((.., archs)) => archs.push(kernel.target.to_string()),
            None => notes.push((&kernel.name, note, vec![kernel.target.to_string()])),
        }
    }
    for (index, (name, note, archs)) in notes.iter().enumerate() {
        let (gap, label) = (if index == 0 { "\n" } else { "" }, Style::Yellow.paint("note:"));
        output::line(format_args!("{gap}{label} {} on {}: {note}", printable(name), archs.join(", ")))?;
    }
    Ok(())
}

fn to_json(kernel: &Resources) -> Value {
    let arguments = kernel.arguments.iter();
    let arguments = arguments.map(|arg| json!({ "offset": arg.offset, "size": arg.size, "pointer": arg.pointer }));
    json!({
        "name": kernel.name,
        "symbol": kernel.symbol,
        "target": kernel.target.to_string(),
        "arguments": arguments.collect::<Vec<_>>(),
        "vgprs": kernel.vgprs,
        "agprs": kernel.agprs,
        "sgprs": kernel.sgprs,
        "vgpr_spills": kernel.vgpr_spills,
        "sgpr_spills": kernel.sgpr_spills,
        "shared_bytes": kernel.shared_bytes,
        "scratch_bytes": kernel.scratch_bytes,
        "dynamic_stack": kernel.dynamic_stack,
        "wave_size": kernel.wave_size,
        "max_block": kernel.max_block,
        "waves": kernel.waves.map(|waves| json!({
            "per_simd": waves.per_simd,
            "most": waves.most,
            "limited_by": waves.limited_by.map(|limiter| limiter.to_string()),
        })),
        "needs_pcie_atomics": kernel.needs_pcie_atomics,
        "float_cas_loop": kernel.float_cas_loop,
    })
}
