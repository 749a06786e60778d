//! Assembles a kernel in AMD's assembly language, with a symbol defined at run time, and runs it.
//!
//! `cargo run --example assembly [COUNT]`. Without an AMD GPU it only assembles.

#[path = "../common/mod.rs"]
mod common;

use hipkern::prelude::*;
use hipkern::{ErrorKind, Vendor};

fn program(target: &Target, bits: u32) -> Program {
    let accumulators = ["gfx90a", "gfx94", "gfx95"].iter().any(|family| target.processor().starts_with(family));
    Program::assembly("rotate.s", include_str!("rotate.s"))
        .wave(64)
        .define("BITS", bits)
        .define("ACCUMULATORS", u8::from(accumulators))
}

fn main() -> hipkern::Result<()> {
    // The kernel's offsets in bytes have 32 bits.
    let count = common::size(1000, 1..=1 << 30);
    let (bits, key) = (fastrand::u32(1..32), fastrand::u32(..));
    let device = Device::best()?;

    if device.vendor() != Vendor::Amd {
        println!("assembly needs an AMD GPU, and the device is {device}");
        for arch in ["gfx942", "gfx1100"] {
            let target = arch.parse()?;
            match program(&target, bits).compile(&target) {
                Ok(code) => println!("  assembled {} bytes for {target}", code.bytes().len()),
                Err(error) if error.kind() == ErrorKind::NoCompiler => println!("  no assembler here knows {target}"),
                Err(error) => return Err(error),
            }
        }
        println!("  nothing ran, so no result was checked");
        return Ok(());
    }

    let module = Module::new(&device, &program(device.target(), bits))?;
    let rotate = module.function::<(*mut u32, u32, u32)>("rotate")?.with_block(256)?;
    let stream = device.stream()?;
    // The words past `count` show whether the lanes past the end stay off.
    let mut words: Vec<u32> = (0..count + 256).map(|_| fastrand::u32(..)).collect();
    let mut x = stream.upload(&words)?;
    // SAFETY: the kernel touches the first `count` words of `x`.
    unsafe { rotate.launch(stream.over(count), (&mut x, count as u32, key))? };

    words[..count].iter_mut().for_each(|word| *word = (*word ^ key).rotate_right(bits));
    assert!(x.to_vec()? == words, "the kernel's words differ from the host's");
    println!("assembly rotated {count} words by {bits} bits, as the host does, on {device}");
    Ok(())
}
