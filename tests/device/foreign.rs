//! Handles that are lent and borrowed. The `comparison` package tries them with cudarc and cuBLAS.

use hipkern::ErrorKind::{InvalidInput, Unsupported};
use hipkern::prelude::*;

use crate::kernels;
use crate::slow::slow_copy;
use crate::support::{Outcome, POISON, Trial, device_tests, fails};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![borrowed_memory]
        .chain(device_tests![|id| !id.starts_with("cpu") => borrowed_streams])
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
    for raw in [owner.as_raw()?, std::ptr::null_mut()] {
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

/// PyTorch asks for the thread's last error after each of its own launches.
fn no_error_is_left_behind(stream: &Stream) -> Outcome {
    let hip = unsafe { libloading::Library::new(hipkern::inspect::hip_runtime_file()?)? };
    let last_error = unsafe { hip.get::<extern "C" fn() -> i32>("hipPeekAtLastError")? };
    assert!(stream.device().pinned::<u8>(1 << 50).is_err());
    assert_eq!(last_error(), 0);
    Ok(())
}
