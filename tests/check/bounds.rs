//! Accesses outside buffers, spans and shared arrays.

use hipkern::prelude::*;
use hipkern::{ErrorKind, FaultKind, Module, Program};

use crate::support::{Outcome, POISON, Trial, device_tests, fails};
use crate::{fault, on_cpu};

const HERE: &str = include_str!("bounds.rs");

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![on_cpu => raw_pointers, shared_arrays, other_memory_is_allowed, modules].chain(device_tests![spans])
}

#[hip_kernel]
unsafe fn poke(x: *mut u32, at: i64) {
    hip!(
        r#"
        if (threadIdx.x == 2 && blockIdx.x == 1)
            x[at] = 7;
        "#
    )
}

fn raw_pointers(stream: &Stream) -> Outcome {
    let (mut x, launch) = (stream.zeros::<u32>(64)?, || stream.grid(2).block(4));
    for (at, words) in [(64, "byte 256 of a buffer of 256"), (-1, "byte -4 of a buffer"), (1 << 50, "near no buffer")] {
        unsafe { poke(launch(), &mut x, at)? };
        let found = fault(stream, HERE, "x[at] = 7", &["`poke`", "thread (2, 0, 0) of block (1, 0, 0)", words]);
        assert!(matches!(found.kind, FaultKind::OutOfBounds { bytes: 4, write: true, .. }));
    }
    unsafe { poke(launch(), &mut stream.zeros::<u32>(0)?, 0)? };
    fault(stream, HERE, "x[at] = 7", &["out of bounds"]);
    unsafe { poke(launch(), &mut x, 63)? };
    assert_eq!(x.to_vec()?[62..], [0, 7]);
    Ok(())
}

#[hip_kernel]
unsafe fn stage(x: &mut [u32], a: i32, b: i32, c: i32) {
    hip!(
        r#"
        __shared__ unsigned first[8], second[8];
        extern __shared__ unsigned third[];
        first[a] = 1;
        second[b] = 2;
        third[c] = 3;
        __syncthreads();
        x[0] = first[7] + second[0] + third[1];
        "#
    )
}

fn shared_arrays(stream: &Stream) -> Outcome {
    let mut x = stream.zeros::<u32>(1)?;
    let mut run = |a, b, c| unsafe { stage(stream.grid(1).block(1).shared(8), &mut x, a, b, c) };
    for ((a, b, c), marker, words) in [
        ((8, 0, 1), "first[a] = 1", "byte 32 of shared memory `first` of 32"),
        ((-1, 0, 1), "first[a] = 1", "byte -4 of shared memory `first`"),
        ((7, 8, 1), "second[b] = 2", "byte 32 of shared memory `second`"),
        ((7, 0, 2), "third[c] = 3", "byte 8 of shared memory of 8"),
    ] {
        run(a, b, c)?;
        fault(stream, HERE, marker, &["out of bounds", words]);
    }
    run(7, 0, 1)?;
    assert_eq!(x.to_vec()?, [6]);
    Ok(())
}

#[hip_kernel(preamble = "__constant__ const unsigned table[3] = {1, 20, 300};")]
unsafe fn mix(out: &mut [u32], indirect: &[u64], host: *const u32, pick: u32) {
    hip!(
        r#"
        unsigned own[3] = {};
        own[threadIdx.x] = table[threadIdx.x];
        unsigned* heap = (unsigned*)malloc(8);
        heap[pick] = 4000;
        out[threadIdx.x] = own[pick] + heap[1] + *(unsigned*)indirect[0] + host[1] + "abc"[pick];
        free(heap);
        "#
    )
}

fn other_memory_is_allowed(stream: &Stream) -> Outcome {
    let (mut out, far, host) = (stream.zeros::<u32>(3)?, stream.upload(&[50_000u32])?, [0, 600_000u32]);
    let (indirect, host) = (stream.upload(&[far.as_ptr_on(stream)?.address()])?, DevicePtr::new(host.as_ptr() as u64));
    unsafe { mix(stream.grid(1).block(3), &mut out, &indirect, &host, 1)? };
    assert_eq!(out.to_vec()?, [654_098, 654_118, 654_098]);
    unsafe { mix(stream.grid(1).block(3), &mut out, &indirect, &host, 2)? };
    fault(stream, HERE, "heap[pick] = 4000", &["out of bounds"]);
    Ok(())
}

fn modules(stream: &Stream) -> Outcome {
    let source = "#include \"dé/put.h\"\n__global__ void k(float* x) { put(x + threadIdx.x); }";
    let program = Program::new("k.hip", source).header("dé/put.h", "\n__device__ void put(float* x) {\n *x = 1; }");
    let program = program.kernel::<(*mut f32,)>("k");
    let module = Module::new(stream.device(), &program)?;
    assert_ne!(module.code().bytes(), program.compile(stream.device().target())?.bytes());
    let (k, mut x) = (module.function::<(*mut f32,)>("k")?, stream.zeros::<f32>(4)?);
    unsafe { k.launch(stream.grid(1).block(5), (&mut x,))? };
    fails(stream.synchronize(), ErrorKind::Fault, &["`k` failed at dé/put.h:3", "thread (4, 0, 0)"]);

    let starts = Program::new("starts.hip", "int f(volatile int x) { return x; } __device__ int early = f(1);");
    fails(Module::new(stream.device(), &starts), ErrorKind::Compile, &["needs code to initialise it"]);
    Ok(())
}

#[hip_kernel]
unsafe fn number(x: &mut [u32], shift: i32) {
    hip!(
        r#"
        x[(int)threadIdx.x + shift] = threadIdx.x;
        __syncthreads();
        "#
    )
}

fn spans(stream: &Stream) -> Outcome {
    let mut x = stream.upload(&[POISON; 6])?;
    for (shift, index) in [(1, 4), (-1, u64::MAX)] {
        unsafe { number(stream.grid(1).block(4), &mut x.view_mut(1..5)?, shift)? };
        let found = match on_cpu(stream.device().id()) {
            true => fault(stream, HERE, "threadIdx.x + shift", &["`number`", "of block (0, 0, 0)"]),
            false => fails(stream.synchronize(), ErrorKind::Fault, &["`number`"]).fault().unwrap().clone(),
        };
        assert_eq!(found.kind, FaultKind::IndexOutOfRange { index, len: 4 });
    }
    unsafe { number(stream.grid(1).block(4), &mut x.view_mut(1..5)?, 0)? };
    assert_eq!(x.to_vec()?, [POISON, 0, 1, 2, 3, POISON]);
    Ok(())
}
