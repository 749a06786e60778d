//! Source made at run time, assembly and prebuilt code.

#[path = "fat_binary.rs"]
mod fat_binary;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use fat_binary::{Codec, fat_binary};
use hipkern::ErrorKind::{InvalidCodeObject, InvalidInput, InvalidLaunch, SignatureMismatch, WrongDevice};
use hipkern::inspect::Emit;
use hipkern::prelude::*;
use hipkern::{CodeObject, Module, Origin, Program, Vendor};

use crate::slow::slow_copy;
use crate::support::{Outcome, POISON, Trial, device_tests, fails, target};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![generated_source, a_kernel_may_have_a_short_name, dropped_while_running, wrong_requests]
        .chain(device_tests![|id| !id.starts_with("cpu") => prebuilt_code])
        .chain(device_tests![|id| id.starts_with("amd") => assembly])
        .chain(device_tests![|id| id.starts_with("nvidia") => ptx_and_fat_binaries, variables_and_asserts_in_ptx, ptx_that_the_driver_refuses])
}

type Add = (*const u32, *mut u32, u32);
const ADD: &str = r#"extern "C" __global__ void add(const unsigned* x, unsigned* y, unsigned n) { y[threadIdx.x] = x[threadIdx.x] + n; }"#;

fn a_kernel_may_have_a_short_name(stream: &Stream) -> Outcome {
    let names = Vec::from_iter(('a'..='z').map(String::from));
    let text = names.iter().map(|name| format!("__global__ void {name}(unsigned* to) {{ *to += '{name}'; }}\n"));
    let program = names
        .iter()
        .fold(Program::new("letters", text.collect::<String>()), |all, name| all.kernel::<(*mut u32,)>(name));
    let module = Module::new(stream.device(), &program)?;
    let mut sum = stream.zeros(1)?;
    for name in &names {
        unsafe { module.function::<(*mut u32,)>(name)?.launch(stream.over(1).block(1), (&mut sum,))? };
    }
    assert_eq!(sum.to_vec()?, [('a'..='z').map(u32::from).sum::<u32>()]);
    Ok(())
}

/// The name and the version stay the same, and the generator's text changes.
fn generated_source(stream: &Stream) -> Outcome {
    let nonce = fastrand::u32(..);
    let factor = Arc::new(AtomicU32::new(1));
    let current = factor.clone();
    let generate = move || {
        let factor = current.load(Ordering::Relaxed);
        format!("template <int N> __global__ void put(unsigned* x) {{ *x = {nonce}u ^ (N * {factor}); }}")
    };
    let program = Program::generated("put", 1, generate).kernel::<(*mut u32,)>("put<3>");
    assert_eq!(program.compile_in_background(stream.device().target()).wait()?.origin(), Origin::Compiled);
    // Checked code is a program of its own.
    let is_checked = hipkern::Settings::current()?.check && stream.device().vendor() == Vendor::Cpu;
    let first = if is_checked { Origin::Compiled } else { Origin::Cache };
    for (value, origin) in [(1, first), (2, Origin::Compiled), (1, Origin::Cache)] {
        factor.store(value, Ordering::Relaxed);
        let module = Module::new(stream.device(), &program)?;
        let mut x = stream.upload(&[POISON])?;
        unsafe { module.function::<(*mut u32,)>("put<3>")?.launch(stream.grid(1).block(1), (&mut x,))? };
        assert_eq!((x.to_vec()?, module.code().origin()), (vec![nonce ^ (3 * value)], origin));
    }
    Ok(())
}

fn dropped_while_running(stream: &Stream) -> Outcome {
    let add = || {
        Module::new(stream.device(), &Program::new("add.hip", ADD).kernel::<Add>("add"))?
            .function::<Add>("add")?
            .with_block(2)
    };
    let (first, mut x, mut y) = (add()?, stream.zeros(2)?, stream.zeros(2)?);
    let graph = stream.capture(|stream| unsafe { add()?.launch(stream.grid(1), (&y, &mut x, 100)) })?;
    unsafe { slow_copy(stream, &stream.upload(&[1, 2])?, &mut x)? };
    unsafe { first.launch(stream.over(2), (&x, &mut y, 10))? };
    drop(first);
    stream.replay(&graph)?;
    drop(graph);
    assert_eq!(x.to_vec()?, [111, 112]);
    Ok(())
}

fn wrong_requests(stream: &Stream) -> Outcome {
    let module = Module::new(stream.device(), &Program::new("add.hip", ADD).kernel::<Add>("add"))?;
    fails(module.function::<(*const u32, *mut u32, f32)>("add"), SignatureMismatch, &["(*const u32, *mut u32, u32)"]);
    fails(module.function::<(u8,)>("other"), InvalidInput, &["`.kernel::<(u8,)>(\"other\")`"]);
    let (add, x, mut y) = (module.function::<Add>("add")?.with_block(2)?, stream.zeros(2)?, stream.zeros(2)?);
    fails(unsafe { add.launch(stream.grid(1).block(3), (&x, &mut y, 1)) }, InvalidLaunch, &["blocks of 2, not 3"]);
    let other = Device::open(if stream.device().id() == "cpu" { "cpu:wave64" } else { "cpu" })?.stream()?;
    fails(unsafe { add.launch(other.grid(1), (&x, &mut y, 1)) }, WrongDevice, &["`add` is loaded on"]);
    Ok(())
}

fn load(stream: &Stream, bytes: &[u8]) -> hipkern::Result<Module> {
    unsafe { Module::from_code(stream.device(), &CodeObject::from_bytes(bytes, stream.device().target())?) }
}

/// Launches the code of [`ADD`], and asks it for what it lacks.
fn try_add(stream: &Stream, module: &Module) -> Outcome {
    let mut y = stream.upload(&[POISON; 2])?;
    unsafe { module.function::<Add>("add")?.launch(stream.grid(1).block(2), (&stream.upload(&[1, 2])?, &mut y, 5))? };
    assert_eq!(y.to_vec()?, [6, 7]);

    fails(
        module.function::<(*const u32, *mut u32)>("add"),
        SignatureMismatch,
        &["Rust has 2 parameters and the code has 3"],
    );
    fails(
        module.function::<(*const u32, *mut u32, u64)>("add"),
        SignatureMismatch,
        &["parameter 3 is `u64`", "4 bytes"],
    );
    fails(module.function::<Add>("sub"), InvalidInput, &["it has: add"]);
    Ok(())
}

fn prebuilt_code(stream: &Stream) -> Outcome {
    let device = stream.device();
    let program = Program::new("add.hip", ADD);
    try_add(stream, &load(stream, program.compile(&target(device.target().processor()))?.bytes())?)?;
    let foreign = program.compile(&target(if device.vendor() == Vendor::Amd { "gfx908" } else { "sm_75" }))?;
    fails(unsafe { Module::from_code(device, &foreign) }, InvalidCodeObject, &[foreign.target().processor()]);
    Ok(())
}

/// PTX for the oldest GPU that every NVRTC knows.
fn old_ptx(source: &str) -> hipkern::Result<String> {
    Program::new("old.hip", source).compile(&target("sm_75"))?.emit(Emit::Isa)
}

fn ptx_and_fat_binaries(stream: &Stream) -> Outcome {
    let own = stream.device().target();
    let cubin = Program::new("add.hip", ADD).compile(own)?;
    let ptx = old_ptx(ADD)?;
    try_add(stream, &load(stream, ptx.as_bytes())?)?;
    let entries = [("sm_75", ptx.as_bytes()), (own.processor(), cubin.bytes())];
    for codec in Codec::ALL {
        for (entries, is_ptx) in [(&entries[..], false), (&entries[..1], true)] {
            let module = load(stream, &fat_binary(entries, codec))?;
            assert_eq!(module.code().is_ptx(), is_ptx, "{codec:?}");
            try_add(stream, &module)?;
        }
    }
    Ok(())
}

fn variables_and_asserts_in_ptx(stream: &Stream) -> Outcome {
    let source = r#"__constant__ unsigned steps[2]; namespace ns { __device__ unsigned total = 100; }
        extern "C" __global__ void bump(unsigned i) { assert(i < 2); ns::total += steps[i]; }"#;
    let module = load(stream, old_ptx(source)?.as_bytes())?;
    let bump = module.function::<(u32,)>("bump")?;
    let total = module.global::<u32>("ns::total")?;
    module.global::<u32>("steps")?.write(stream, &[3, 20])?;
    unsafe { bump.launch(stream.grid(1).block(1), (1,))? };
    assert_eq!(total.read(stream)?, [120]);
    unsafe { bump.launch(stream.grid(1).block(1), (2,))? };
    fails(stream.synchronize(), hipkern::ErrorKind::Fault, &["`bump`"]);
    Ok(())
}

fn ptx_that_the_driver_refuses(stream: &Stream) -> Outcome {
    let wrong = old_ptx(ADD)?.replace("ret;", "no.such.step;");
    fails(load(stream, wrong.as_bytes()), hipkern::ErrorKind::Driver, &["`ptxas`"]);
    try_add(stream, &load(stream, old_ptx(ADD)?.as_bytes())?)
}

fn assembly(stream: &Stream) -> Outcome {
    let processor = stream.device().target().processor();
    let program = Program::assembly("store.s", include_str!("../kernels/store.s")).define("OFFSET", 1000);
    let program = program.define(
        "ACCUMULATORS",
        u8::from(processor == "gfx90a" || processor.starts_with("gfx94") || processor.starts_with("gfx95")),
    );
    let (module, mut out) = (Module::new(stream.device(), &program.wave(64))?, stream.upload(&[POISON])?);
    unsafe { module.function::<(*mut u32, u32)>("store")?.launch(stream.grid(1).block(1), (&mut out, 234))? };
    assert_eq!(out.to_vec()?, [1234]);
    fails(module.function::<(u64, u32)>("store"), SignatureMismatch, &["parameter 1 is `u64` in Rust and a pointer"]);
    Ok(())
}
