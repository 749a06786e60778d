//! Handles that are lent and borrowed. The `comparison` package tries them with cudarc and cuBLAS.

use std::ffi::c_void;
use std::ptr::null_mut;

use hipkern::ErrorKind::{Fault, InvalidInput, Unsupported};
use hipkern::prelude::*;

use crate::kernels;
use crate::slow::slow_copy;
use crate::support::{Outcome, POISON, Trial, device_tests, fails};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![borrowed_memory]
        .chain(device_tests![|id| !id.starts_with("cpu") => borrowed_streams])
        .chain(device_tests![|id| cfg!(unix) && !id.starts_with("cpu") => an_owner_captures])
        .chain(device_tests![|id| cfg!(unix) && id.starts_with("amd") => no_error_is_left_behind])
}

fn borrowed_memory(stream: &Stream) -> Outcome {
    let mut owner = stream.upload(&[1.0f32, 2.0, 3.0, f32::NAN])?;
    let address = owner.as_mut_ptr_on(stream)?;
    let borrowed = unsafe { Buffer::from_raw(stream, address.offset(1), 1)? };
    unsafe { kernels::multiply(stream.over(1), &borrowed, &address.offset(2), &mut address.offset(3), 1)? };
    drop(borrowed);
    let _reused = stream.zeros::<f32>(4)?;
    assert_eq!(owner.to_vec()?, [1.0, 2.0, 3.0, 6.0]);
    fails(
        unsafe { Buffer::<f32>::from_raw(stream, DevicePtr::new(address.address() + 1), 1) },
        InvalidInput,
        &["aligned to 4"],
    );
    fails(unsafe { Buffer::<f32>::from_raw(stream, DevicePtr::NULL, 1) }, InvalidInput, &["DevicePtr(0x0)"]);
    Ok(())
}

fn borrowed_streams(stream: &Stream) -> Outcome {
    let (device, mut output) = (stream.device(), stream.upload(&[POISON; 3])?);
    let owner = device.stream()?;
    for raw in [owner.as_raw()?, null_mut()] {
        let borrowed = unsafe { Stream::from_raw(device, raw)? };
        let mut made_there = borrowed.zeros(3)?;
        unsafe { slow_copy(&borrowed, &stream.upload(&[1, 2, raw as u32])?, &mut made_there)? };
        drop(borrowed);
        stream.copy(&made_there, &mut output)?;
        assert_eq!(output.to_vec()?, [1, 2, raw as u32]);
    }
    // A buffer outlives the foreign stream that last wrote it.
    unsafe { slow_copy(&Stream::from_raw(device, owner.as_raw()?)?, &stream.upload(&[4, 5, 6])?, &mut output)? };
    drop(owner);
    assert_eq!(output.to_vec()?, [4, 5, 6]);

    fails(stream.capture(|stream| stream.as_raw().map(drop)), Unsupported, &["enqueue_raw"]);
    if let Some(context) = device.raw_context() {
        assert_eq!(unsafe { Device::from_raw_context(context)? }, *device);
    }
    Ok(())
}

#[hip_kernel(block = 1)]
fn count_at(index: &usize, counts: &mut [u32]) {
    counts[*index] += 1;
}

#[hip_kernel(block = 1)]
fn asserts(holds: u32) {
    unsafe { hip!("assert(holds);") }
}

fn an_owner_captures(owner: &Stream) -> Outcome {
    type Handle = *mut c_void;
    let is_amd = owner.device().vendor() == hipkern::Vendor::Amd;
    let file = if is_amd { hipkern::inspect::hip_runtime_file()? } else { "libcuda.so.1".into() };
    let driver = unsafe { libloading::Library::new(file)? };
    macro_rules! call {
        ($hip:literal, $cuda:literal, $($value:expr => $ty:ty),*) => {
            let function = unsafe { driver.get::<extern "C" fn($($ty),*) -> i32>(if is_amd { $hip } else { $cuda })? };
            assert_eq!(function($($value),*), 0, $hip);
        };
    }
    let raw = owner.as_raw()?;
    let borrowed = unsafe { Stream::from_raw(owner.device(), raw)? };
    let mut index = borrowed.upload(&[1])?;
    let mut counts = borrowed.zeros(2)?;
    count_at(borrowed.grid(1), &index, &mut counts)?;
    asserts(borrowed.grid(1), 1)?;
    let own_graph = borrowed.capture(|stream| stream.fill(&mut counts, 9))?;

    // Another mode would also watch the tests on other threads.
    const THREAD_LOCAL: i32 = 1;
    let mut source = null_mut();
    let mut graph = null_mut();
    call!("hipStreamBeginCapture", "cuStreamBeginCapture_v2", raw => Handle, THREAD_LOCAL => i32);
    fails(borrowed.zeros::<u8>(1), Unsupported, &["allocate before the capture"]);
    fails(borrowed.synchronize(), Unsupported, &["inside a capture"]);
    fails(borrowed.replay(&own_graph), Unsupported, &["launch its steps"]);
    fails(asserts(borrowed.grid(1), 1), Unsupported, &["`asserts`", "NDEBUG"]);
    fails(borrowed.is_idle(), Unsupported, &["inside a capture"]);
    count_at(borrowed.grid(1), &index, &mut counts)?;
    call!("hipStreamEndCapture", "cuStreamEndCapture", raw => Handle, &mut source => *mut Handle);
    call!("hipGraphInstantiateWithFlags", "cuGraphInstantiateWithFlags", &mut graph => *mut Handle, source => Handle, 0 => u64);
    let replay = || -> Outcome {
        call!("hipGraphLaunch", "cuGraphLaunch", graph => Handle, raw => Handle);
        Ok(())
    };
    replay().and(replay())?;
    assert_eq!(counts.to_vec()?, [0, 3]);
    for wrong in [2, 5] {
        borrowed.fill(&mut index, wrong)?;
        replay()?;
        fails(borrowed.synchronize(), Fault, &["count_at", &format!("index is {wrong}")]);
        borrowed.synchronize()?;
        // A launch after a failure gets new records, and the graph's stay watched.
        borrowed.fill(&mut counts, 0)?;
        count_at(borrowed.grid(1), &index, &mut counts)?;
        fails(borrowed.synchronize(), Fault, &["count_at"]);
    }
    Ok(())
}

/// PyTorch asks for the thread's last error after each of its own launches.
fn no_error_is_left_behind(stream: &Stream) -> Outcome {
    let hip = unsafe { libloading::Library::new(hipkern::inspect::hip_runtime_file()?)? };
    let last_error = unsafe { hip.get::<extern "C" fn() -> i32>("hipPeekAtLastError")? };
    assert!(stream.device().pinned::<u8>(1 << 50).is_err());
    assert_eq!(last_error(), 0);
    Ok(())
}
