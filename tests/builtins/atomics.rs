//! Atomics: what each returns and leaves, and that none is lost when threads meet.

use crate::cases::Cases;
use crate::values::{Narrow, Value};

const PREAMBLE: &str = r#"
    __device__ uint64_t cells[128];
    // Applies `change` to the thread's own cell. Gives what it returned, or what it left.
    template <bool Returned, class T, class F> __device__ T alone(T start, F change) {
        T* cell = (T*)(cells + threadIdx.x);
        *cell = start;
        __threadfence();
        T returned = change(cell);
        __threadfence();
        return Returned ? returned : __ldcv(cell);
    }
    // Every thread applies `change` to one cell of shared memory, beside a cell that must not change.
    template <class T, class F> __device__ T together(T start, F change) {
        __shared__ uint64_t room[2];
        T* cell = (T*)room + 1;
        __syncthreads();
        if (threadIdx.x == 0) cell[-1] = cell[0] = start;
        __syncthreads();
        change(cell);
        __syncthreads();
        return cell[-1] == start ? *cell : start;
    }
"#;

fn alone<T: Value>(cases: &mut Cases, call: &str, reference: impl Fn(T, T) -> T) {
    let change = format!("[&]({}* p) {{ return {call}; }}", T::CPP);
    cases.add(&format!("alone<false>(a, {change})"), reference);
    cases.add(&format!("alone<true>(a, {change})"), |a: T, _: T| a);
}

fn together<T: Value>(cases: &mut Cases, call: &str, start: u8, reference: impl Fn(&[T]) -> T) {
    let cpp = T::CPP;
    cases.add_for_block(&format!("together(({cpp}){start}, [&]({cpp}* p) {{ {call}; }})"), |_, block: &[(T,)]| {
        reference(&block.iter().map(|(a,)| *a).collect::<Vec<_>>())
    });
}

pub fn integers(cases: &mut Cases) {
    cases.preamble += PREAMBLE;
    macro_rules! each {
        ($($T:ty),*) => {$(
            alone(cases, "atomicAdd(p, b)", <$T>::wrapping_add);
            alone(cases, "atomicSub(p, b)", <$T>::wrapping_sub);
            alone(cases, "atomicMin(p, b)", <$T>::min);
            alone(cases, "atomicMax(p, b)", <$T>::max);
            alone(cases, "atomicAnd(p, b)", |a: $T, b| a & b);
            alone(cases, "atomicOr(p, b)", |a: $T, b| a | b);
            alone(cases, "atomicXor(p, b)", |a: $T, b| a ^ b);
            alone(cases, "atomicExch(p, b)", |_: $T, b| b);
            alone(cases, "atomicCAS(p, a | 1, b)", |a: $T, b| if a & 1 == 1 { b } else { a });
            together(cases, "atomicAdd_block(p, a)", 9, |all: &[$T]| all.iter().fold(9, |sum: $T, a| sum.wrapping_add(*a)));
            together(cases, "atomicMin(p, a)", 9, |all: &[$T]| all.iter().copied().fold(9, <$T>::min));
        )*};
    }
    each!(i32, u32, i64, u64);
    alone(cases, "atomicCAS(p, (uint16_t)(a | 1), b)", |a: u16, b| if a & 1 == 1 { b } else { a });
    alone(cases, "atomicInc(p, b)", |a: u32, b| if a >= b { 0 } else { a + 1 });
    alone(cases, "atomicDec(p, b)", |a: u32, b| if a == 0 || a > b { b } else { a - 1 });
    together(cases, "atomicAggInc(p)", 9, |all: &[i32]| 9 + all.len() as i32);
}

pub fn floats(cases: &mut Cases) {
    cases.preamble += PREAMBLE;
    cases.range = Some(-100.0..100.0);
    macro_rules! each {
        ($($T:ty),*) => {$(
            alone(cases, "atomicAdd(p, b)", |a: $T, b| a + b);
            alone(cases, "unsafeAtomicAdd(p, b)", |a: $T, b| a + b);
            alone(cases, "atomicSub(p, b)", |a: $T, b| a - b);
            alone(cases, "atomicMin(p, b)", <$T>::min);
            alone(cases, "atomicMax(p, b)", <$T>::max);
            alone(cases, "atomicExch(p, b)", |_: $T, b| b);
            together(cases, "atomicAdd(p, floor(a))", 9, |all: &[$T]| all.iter().fold(9.0, |sum, a| sum + a.floor()));
            together(cases, "atomicMax(p, a)", 9, |all: &[$T]| all.iter().copied().fold(9.0, <$T>::max));
        )*};
    }
    each!(f32, f64);
    alone(cases, "atomicMaxFloat(p, b)", f32::max);
    narrow::<10>(cases);
    narrow::<7>(cases);
}

fn narrow<const F: u32>(cases: &mut Cases) {
    let add = |a: Narrow<F>, b: Narrow<F>| Narrow::new(a.get() + b.get());
    alone(cases, "atomicAdd(p, b)", add);
    alone(cases, "atomicAdd(p, b)", |a: [Narrow<F>; 2], b| [add(a[0], b[0]), add(a[1], b[1])]);
    together(cases, "atomicAdd(p, (decltype(a))1.0f)", 9, |all: &[Narrow<F>]| Narrow::new(9.0 + all.len() as f64));
}
