//! A kernel prints what the host does.

use hipkern::prelude::*;

use crate::support::{Child, Outcome, Trial, devices, rng, scaled, trial_if};

pub fn tests() -> impl Iterator<Item = Trial> {
    devices().into_iter().filter(|(id, _)| id != "cpu:wave64").map(|(id, present)| {
        trial_if(present, format!("formats::as_on_the_host [{id}]"), move || {
            let [host, device] =
                ["print_on_host", "print_on_device"].map(|side| Child::new(side).env("HIPKERN_DEVICE", &id).run());
            let [host, device] =
                [&host, &device].map(|text| Vec::from_iter(text.lines().filter(|line| line.starts_with('|'))));
            assert_eq!([host.len(), device.len()], [LINES * words().len(); 2]);
            host.iter().zip(device).for_each(|(host, device)| assert_eq!(device, *host));
            Ok(())
        })
    })
}

#[hip_device]
#[derive(Debug)]
enum Level {
    Low = -1,
    High,
}

#[hip_device]
#[derive(Debug)]
enum Event<'a> {
    Idle,
    Moved(f32, Level),
    Saw { all: &'a [u8], first: (bool,) },
}

const LINES: usize = 6;

#[hip_device]
fn show(word: u64) {
    let double = f64::from_bits(word);
    let single = f32::from_bits(word as u32);
    let half = f16::from_bits(word as u16);
    println!("| {double} {double:?} {double:e} {double:.3} {double:.0} {double:.25E} {double:+010.1e}");
    println!("| {single} {single:?} {single:E} {single:9.2?} {single:*^12} {single:<+8.1}| {single:.0e}");
    println!("| {half} {half:?} {half:8.2} {:e}", bf16::from_bits(word as u16));
    println!(
        "| {0} {0:#x} {0:+07} {0:#018b} {0:é>9o} {1:X} {2} {3:7}|",
        word as i16,
        word,
        (word as i128) << 63,
        word & 1 == 0
    );
    let bytes = word.to_be_bytes();
    let events = [
        Event::Idle,
        Event::Moved(single, Level::Low),
        Event::Saw { all: &bytes[..word as usize % 4], first: (true,) },
    ];
    println!("| {:?} {:3?} {:?} {:?}", events[word as usize % 3], bytes, word.checked_mul(3).ok_or(Level::High), ());
    println!("| {:?} {:?} {:?}", 1..word, single.partial_cmp(&0.0), &bytes[6..]);
}

#[hip_kernel(block = 1)]
fn show_all(words: &[u64]) {
    words.iter().for_each(|word| show(*word));
}

fn words() -> Vec<u64> {
    let numbers = [
        0.0,
        -0.0,
        0.1,
        0.5,
        2.5,
        0.05,
        9.9996,
        1e-4,
        9e-5,
        1e16,
        1e21,
        1e23,
        5e-324,
        f64::MAX,
        -f64::INFINITY,
        f64::NAN,
    ];
    let numbers = numbers.into_iter().chain([f64::MIN_POSITIVE, f32::MIN_POSITIVE.into(), 0.125, 1024.0, 1e-45]);
    let mut rng = rng(9);
    let mut all = Vec::from_iter(
        numbers.flat_map(|x| [x.to_bits(), (x as f32).to_bits().into()]).step_by(1 + 20 * usize::from(scaled(2) < 2)),
    );
    for _ in 1..scaled(150) {
        let moderate = f64::from(rng.i32(..)) / 2f64.powi(rng.i32(0..40));
        all.extend([rng.u64(..), moderate.to_bits(), (moderate as f32).to_bits().into()]);
    }
    all
}

pub fn print_on_host() -> Outcome {
    words().into_iter().for_each(show);
    Ok(())
}

pub fn print_on_device() -> Outcome {
    let stream = Device::best()?.stream()?;
    for some in words().chunks(50) {
        show_all(stream.grid(1), &stream.upload(some)?)?;
        stream.synchronize()?;
    }
    Ok(())
}
