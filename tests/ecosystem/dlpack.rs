//! DLPack, against structs that are declared here as `dlpack.h` has them.

use std::ffi::c_void;
use std::ptr::{NonNull, null};
use std::sync::Arc;

use hipkern::ErrorKind::{InvalidInput, Unsupported, WrongDevice};
use hipkern::dlpack::{self, Abi, Managed};
use hipkern::prelude::*;
use hipkern::{TensorBuffer, Vendor};

use crate::support::{Outcome, POISON, Trial, device_tests, eventually, fails, integers};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id != "cpu:wave64" => imports, bad_tensors_are_given_back, exports, streams_have_codes]
}

#[repr(C)]
struct Description {
    data: u64,
    device: [i32; 2],
    axes: i32,
    ty: [u8; 4],
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

#[repr(C)]
struct Foreign {
    version: [u32; 2],
    context: usize,
    deleter: unsafe extern "C" fn(*mut Foreign),
    flags: u64,
    tensor: Description,
    /// The shape, and then the strides.
    axes: [i64; 4],
    _alive: Arc<()>,
}

unsafe extern "C" fn delete(own: *mut Foreign) {
    // SAFETY: `foreign` made the box.
    drop(unsafe { Box::from_raw(own) });
}

/// A 3 x 5 matrix of `u32`s by columns, from the second element at `data` on. Its deleter drops a clone of `alive`.
fn foreign(stream: &Stream, data: DevicePtr<u32>, alive: &Arc<()>, change: impl FnOnce(&mut Foreign)) -> Managed {
    let device = dlpack::device_code(stream.device()).into();
    let ty = [1, 32, 1, 0];
    let tensor =
        Description { data: data.address(), device, axes: 2, ty, shape: null(), strides: null(), byte_offset: 4 };
    let axes = [3, 5, 1, 3];
    let own = Foreign { version: [1, 0], context: 0, deleter: delete, flags: 0, tensor, axes, _alive: alive.clone() };
    let own = Box::into_raw(Box::new(own));
    // SAFETY: the box is ours until it is handed over, and the tests keep its memory alive.
    unsafe {
        (*own).tensor.shape = (&raw const (*own).axes).cast();
        (*own).tensor.strides = (*own).tensor.shape.add(2);
        change(&mut *own);
        Managed::from_raw(NonNull::new(own.cast::<c_void>()).unwrap(), Abi::Versioned)
    }
}

/// Element `[y, x]` becomes `10 * y + x`, after so many rounds of waiting.
#[hip_kernel(block = (5, 3))]
fn number(rounds: u32, spare: &mut u32, mut out: gpu::TensorMut<u32, 2>) {
    let (x, y) = gpu::index_2d();
    for _ in 0..rounds {
        gpu::atomic_add(spare, 1);
    }
    out[[y, x]] = (10 * y + x) as u32;
}

fn imports(stream: &Stream) -> Outcome {
    let alive = Arc::new(());
    let other = stream.device().stream()?;
    let mut memory = stream.upload(&[POISON; 16])?;
    let data = memory.as_mut_ptr_on(&other)?;
    let mut taken = TensorBuffer::<u32, 2>::from_dlpack(stream, foreign(stream, data, &alive, |_| ()))?;
    let mut spare = stream.zeros(1)?;
    let rounds = crate::support::scaled(20_000) as u32;
    let graph = stream.capture(|stream| number(stream.grid(1), rounds, &mut spare, taken.tensor_mut()?))?;
    drop(taken);
    assert_eq!(Arc::strong_count(&alive), 2, "the graph still needs it");
    drop(graph);
    eventually(|| Arc::strong_count(&alive) == 1);

    let mut taken = TensorBuffer::<u32, 2>::from_dlpack(stream, foreign(stream, data, &alive, |_| ()))?;
    number(stream.grid(1), rounds, &mut spare, taken.tensor_mut()?)?;
    drop(taken);
    eventually(|| Arc::strong_count(&alive) == 1);
    // Nothing orders this read but the deleter's call.
    let mut found = [0; 16];
    other.copy_to_host(&memory, &mut found)?;
    assert_eq!(found, [POISON, 0, 10, 20, 1, 11, 21, 2, 12, 22, 3, 13, 23, 4, 14, 24]);

    let import =
        |change: fn(&mut Foreign)| TensorBuffer::<u32, 2>::from_dlpack(stream, foreign(stream, data, &alive, change));
    assert_eq!(import(|own| own.tensor.strides = null())?.tensor().strides(), [5, 1]);
    assert_eq!(import(|own| own.axes = [1, 5, -9, 1])?.view_mut()?.to_vec()?, [0, 10, 20, 1, 11]);
    fails(import(|own| own.axes = [1, 5, 1, 3])?.view(), InvalidInput, &["not contiguous"]);
    fails(import(|_| ())?.view_mut(), InvalidInput, &["not contiguous"]);
    fails(import(|own| (own.flags, own.tensor.strides) = (1, null()))?.view_mut(), InvalidInput, &["read-only"]);
    assert!(import(|own| (own.axes[0], own.tensor.data) = (0, 0))?.tensor().is_empty());
    fails(import(|own| own.flags = 1)?.tensor_mut(), InvalidInput, &["read-only"]);
    fails(import(|own| own.axes[2] = 0)?.tensor_mut(), InvalidInput, &["overlap"]);
    fails(import(|own| own.flags = 1)?.into_dlpack(other, Abi::Legacy), Unsupported, &["read-only"]);
    eventually(|| Arc::strong_count(&alive) == 1);
    Ok(())
}

fn bad_tensors_are_given_back(stream: &Stream) -> Outcome {
    let alive = Arc::new(());
    let mut memory = stream.zeros(16)?;
    let data = memory.as_mut_ptr_on(stream)?;
    let import =
        |change: fn(&mut Foreign)| TensorBuffer::<u32, 2>::from_dlpack(stream, foreign(stream, data, &alive, change));
    fails(import(|own| own.version = [2, 0]), Unsupported, &["DLPack 2.0"]);
    fails(import(|own| own.tensor.device = [8, 0]), WrongDevice, &["(8, 0)"]);
    fails(import(|own| own.tensor.ty = [4, 16, 1, 0]), InvalidInput, &["holds bfloat16, and uint32 is needed"]);
    fails(import(|own| own.tensor.ty[2] = 4), InvalidInput, &["uint32 x 4"]);
    fails(import(|own| own.tensor.axes = 0), InvalidInput, &["0 axes"]);
    fails(import(|own| own.axes[1] = -5), InvalidInput, &["[3, -5]"]);
    fails(import(|own| own.axes[3] = -3), Unsupported, &["negative"]);
    fails(import(|own| own.axes[3] = i64::MAX), InvalidInput, &["spans"]);
    fails(import(|own| own.tensor.byte_offset = 2), InvalidInput, &["aligned"]);
    assert_eq!(Arc::strong_count(&alive), 1);
    Ok(())
}

fn exports(stream: &Stream) -> Outcome {
    let consumer = Arc::new(stream.device().stream()?);
    for (abi, offset) in [(Abi::Legacy, 0), (Abi::Versioned, 32)] {
        let mut sent = TensorBuffer::new(stream.upload(&integers(1, 15))?, [3, 5])?;
        let rounds = crate::support::scaled(20_000) as u32;
        number(stream.grid(1), rounds, &mut stream.zeros(1)?, sent.tensor_mut()?)?;
        let pointer = sent.into_dlpack(consumer.clone(), abi)?.into_raw();
        // SAFETY: that is where `dlpack.h` has the description. It is read before the deleter is called.
        unsafe {
            let seen = pointer.byte_add(offset).cast::<Description>().as_ref();
            assert_eq!(
                (seen.axes, seen.ty, seen.device.into()),
                (2, [1, 32, 1, 0], dlpack::device_code(stream.device()))
            );
            assert_eq!([seen.shape, seen.strides].map(|list| list.cast::<[i64; 2]>().read()), [[3, 5], [5, 1]]);
            let memory = Buffer::<u32>::from_raw(&consumer, DevicePtr::new(seen.data + seen.byte_offset), 15)?;
            assert_eq!(memory.to_vec()?, [0, 1, 2, 3, 4, 10, 11, 12, 13, 14, 20, 21, 22, 23, 24]);
            assert_eq!(Arc::strong_count(&consumer), 2);
            drop(Managed::from_raw(pointer, abi));
        }
        assert_eq!(Arc::strong_count(&consumer), 1);
    }

    let mut small = TensorBuffer::new(stream.zeros(4)?, [2, 2])?;
    number(stream.grid(1), 0, &mut stream.zeros(1)?, small.tensor_mut()?)?;
    assert!(stream.synchronize().is_err());
    assert!(small.into_dlpack(consumer, Abi::Versioned).is_err(), "a known fault is not exported");
    Ok(())
}

fn streams_have_codes(stream: &Stream) -> Outcome {
    let device = stream.device();
    assert_eq!(dlpack::open(dlpack::device_code(device))?.vendor(), device.vendor());
    let expected = match device.vendor() {
        Vendor::Amd => (Some(0), 1),
        Vendor::Nvidia => (Some(1), 0),
        _ => (None, 3),
    };
    // SAFETY: the one handle is that of `stream`.
    unsafe {
        assert_eq!(dlpack::stream_code(&dlpack::stream(device, None)?)?, expected.0);
        fails(dlpack::stream(device, Some(expected.1)), InvalidInput, &["names no stream"]);
        let code = dlpack::stream_code(stream)?;
        assert_eq!(dlpack::stream_code(&dlpack::stream(device, code)?)?, code);
    }
    Ok(())
}
