//! Buffers, views, fills and copies.

use hipkern::ErrorKind::{InvalidInput, OutOfMemory, WrongDevice};
use hipkern::prelude::*;

use crate::slow::slow_copy;
use crate::support::{Outcome, POISON, SIZES, Trial, device_tests, fails, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![round_trips, fills, views, out_of_memory, drop_in_flight, pinned, between_devices]
}

fn round_trips(stream: &Stream) -> Outcome {
    for n in SIZES.into_iter().chain([0]) {
        let data = integers(n, n);
        let (from, mut to) = (stream.upload(&data)?, stream.upload(&vec![POISON; n])?);
        stream.copy(&from, &mut to)?;
        let mut back = vec![POISON; n];
        stream.copy_to_host(&to, &mut back)?;
        assert_eq!((to.len(), to.is_empty(), &back), (n, n == 0, &data));
        // The pool hands the same memory out again.
        drop((from, to));
        assert_eq!(stream.zeros::<u32>(n)?.to_vec()?, vec![0; n]);
    }
    fails(stream.copy(&stream.zeros::<u8>(3)?, &mut stream.zeros(4)?), InvalidInput, &["3 elements", "destination 4"]);
    fails(stream.copy_to_host(&stream.zeros::<u8>(3)?, &mut [0; 2]), InvalidInput, &["3 elements"]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Padded(u8, u64);

fn fills(stream: &Stream) -> Outcome {
    fn check<T: Plain + PartialEq + std::fmt::Debug>(stream: &Stream, before: T, value: T) -> Outcome {
        for n in [0, 1, 1031] {
            let mut buffer = stream.upload(&vec![before; n + 2])?;
            stream.fill(&mut buffer.view_mut(1..=n)?, value)?;
            assert_eq!(buffer.to_vec()?, [vec![before], vec![value; n], vec![before]].concat());
        }
        Ok(())
    }
    check(stream, 1u8, 0xab)?;
    check(stream, 1u16, 0xabcd)?;
    check(stream, 1.0f32, -2.5)?;
    check(stream, 1.0f64, 0.1)?;
    check(stream, [1u8; 3], [7, 8, 7])?;
    check(stream, [1u16; 3], [0x0102; 3])?;
    check(stream, Padded(1, 1), Padded(2, 3))
}

fn views(stream: &Stream) -> Outcome {
    let mut buffer = stream.upload(&[0u64, 1, 2, 3, 4, 5])?;
    assert_eq!(buffer.view(1..5)?.view(1..=2)?.to_vec()?, [2, 3]);
    let (front, mut back) = buffer.split_at_mut(2)?;
    stream.copy(&front, &mut back.split_at_mut(2)?.1)?;
    assert_eq!(buffer.to_vec()?, [0, 1, 2, 3, 0, 1]);
    assert!(buffer.view(6..)?.to_vec()?.is_empty());
    fails(buffer.view(2..7), InvalidInput, &["2..7", "6 elements"]);
    fails(buffer.view(..=usize::MAX), InvalidInput, &["6 elements"]);
    fails(buffer.view((std::ops::Bound::Excluded(3), std::ops::Bound::Excluded(3))), InvalidInput, &["4..3"]);
    fails(buffer.split_at_mut(7), InvalidInput, &["6 elements"]);
    Ok(())
}

fn out_of_memory(stream: &Stream) -> Outcome {
    let too_much = 8 * stream.device().memory()?.total;
    fails(stream.zeros::<u8>(too_much), OutOfMemory, &[&too_much.to_string(), stream.device().id(), "are free"]);
    fails(stream.zeros::<u64>(usize::MAX / 4), OutOfMemory, &["more than any device"]);
    let mut after = stream.zeros(3)?;
    unsafe { slow_copy(stream, &stream.upload(&[1, 2, 3])?, &mut after)? };
    assert_eq!(after.to_vec()?, [1, 2, 3]);
    Ok(())
}

fn drop_in_flight(stream: &Stream) -> Outcome {
    let (other, data) = (stream.device().stream()?, integers(0, 257));
    for reader in [stream, &other] {
        let (input, mut output) = (stream.upload(&data)?, stream.upload(&[POISON; 257])?);
        unsafe { slow_copy(reader, &input, &mut output)? };
        drop(input);
        // If the memory were free already, one of these would take it and overwrite it.
        let _reused = [stream.zeros::<u32>(257)?, other.zeros(257)?, stream.zeros(257)?];
        assert_eq!(output.to_vec()?, data);
    }
    Ok(())
}

fn pinned(stream: &Stream) -> Outcome {
    let (data, mut host) = (integers(0, 257), stream.device().pinned::<u32>(257)?);
    assert_eq!(*host.read()?, [0; 257]);
    host.write()?.copy_from_slice(&data);
    let (mut first, mut second) = (stream.zeros(257)?, stream.upload(&[POISON; 257])?);
    // The copy from `host` waits behind a slow kernel, and the host's next write must wait for it.
    unsafe { slow_copy(stream, &second, &mut first)? };
    stream.copy(&host, &mut first)?;
    host.write()?.fill(POISON);
    unsafe { slow_copy(stream, &first, &mut second)? };
    stream.copy(&second, &mut host)?;
    assert_eq!(*host.read()?, data);

    unsafe { slow_copy(stream, &first.view(..3)?, &mut host.view_mut(10..13)?)? };
    assert_eq!(host.view(10..13)?.to_vec()?, data[..3]);
    Ok(())
}

/// Also a second GPU, and the same kernel on each device, where the machine has them.
fn between_devices(stream: &Stream) -> Outcome {
    let mut others = Device::all();
    others.push(Device::open("cpu:wave64")?);
    others.retain(|other| other != stream.device());
    for (seed, other) in others.iter().enumerate() {
        let (theirs, data) = (other.stream()?, integers(seed, 257));
        let (mut here, mut there, mut further) = (stream.zeros(257)?, theirs.zeros(257)?, theirs.zeros(257)?);
        unsafe { slow_copy(stream, &stream.upload(&data)?, &mut here)? };
        stream.copy(&here, &mut there)?;
        stream.fill(&mut here, POISON)?;
        unsafe { slow_copy(&theirs, &there, &mut further)? };
        stream.copy(&further, &mut here)?;
        fails(stream.copy(&there, &mut further), WrongDevice, &[other.id()]);
        drop((there, further));
        assert_eq!(here.to_vec()?, data, "through {other}");
        stream.wait_for(&theirs.record()?)?;
        fails(stream.record()?.elapsed_since(&theirs.record()?), WrongDevice, &["share no clock"]);
    }
    Ok(())
}
