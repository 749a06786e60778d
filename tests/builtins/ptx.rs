//! Inline PTX. On NVIDIA the real instructions run, so the references are checked there too.

use crate::cases::{Cases, THREADS};
use crate::values::{Narrow, Rounding};

/// An expression that runs `ptx`. `constraints` has a letter for its result, and one each for `a`, `b` and `c`.
fn asm(constraints: &str, ptx: &str) -> String {
    let ty = match &constraints[..1] {
        "r" => "unsigned",
        "l" => "unsigned long long",
        "h" => "unsigned short",
        "f" => "float",
        _ => "double",
    };
    let inputs = constraints[1..].chars().zip(["a", "b", "c"]).map(|(letter, name)| format!("\"{letter}\"({name})"));
    let inputs = Vec::from_iter(inputs).join(", ");
    format!("[&] {{ {ty} r; asm volatile(\"{ptx}\" : \"={}\"(r) : {inputs}); return r; }}()", &constraints[..1])
}

fn prmt(a: u32, b: u32, picks: u32) -> u32 {
    let bytes = [a.to_le_bytes(), b.to_le_bytes()].concat();
    u32::from_le_bytes([0, 4, 8, 12].map(|shift| {
        let byte = bytes[(picks >> shift & 7) as usize];
        if picks >> shift & 8 == 0 { byte } else { ((byte as i8) >> 7) as u8 }
    }))
}

/// Bit by bit, as PTX's manual defines it.
fn bfe(a: u32, place: u32, length: u32, is_signed: bool) -> u32 {
    let sign = is_signed && length > 0 && a >> (place + length - 1).min(31) & 1 == 1;
    (0..32).map(|at| (if at < length && place + at < 32 { a >> (place + at) & 1 } else { sign.into() }) << at).sum()
}

pub fn integers(cases: &mut Cases) {
    cases.add(&asm("rrrr", "lop3.b32 %0, %1, %2, %3, 0xea;"), |a: u32, b: u32, c: u32| a & b | c);
    cases.add(&asm("rrrr", "lop3.b32 %0, %1, %2, %3, 30;"), |a: u32, b: u32, c: u32| a ^ (b | c));
    cases.add(&asm("rrrr", "prmt.b32 %0, %1, %2, %3;"), prmt);
    let small = "{ .reg .b32 p, n; and.b32 p, %2, 63; and.b32 n, %3, 63;";
    cases.add(&asm("rrrr", &format!("{small} bfe.u32 %0, %1, p, n; }}")), |a: u32, b: u32, c: u32| {
        bfe(a, b & 63, c & 63, false)
    });
    cases.add(&asm("rrrr", &format!("{small} bfe.s32 %0, %1, p, n; }}")), |a: u32, b: u32, c: u32| {
        bfe(a, b & 63, c & 63, true)
    });
    cases.add(&asm("rrr", "bfi.b32 %0, %1, %2, 28, 9;"), |a: u32, b: u32| a << 28 | b & 0x0fff_ffff);
    cases.add(&asm("rrr", "shl.b32 %0, %1, %2;"), |a: u32, b: u32| a.unbounded_shl(b));
    cases.add(&asm("rrr", "shr.s32 %0, %1, %2;"), |a: i32, b: u32| a.unbounded_shr(b));
    cases.add(&asm("rrrr", "shf.l.clamp.b32 %0, %1, %2, %3;"), |a: u32, b: u32, c: u32| {
        ((u64::from(b) << 32 | u64::from(a)) << c.min(32) >> 32) as u32
    });
    cases.add(&asm("rr", "bfind.u32 %0, %1;"), |a: u32| a.checked_ilog2().unwrap_or(u32::MAX));
    cases.add(&asm("lll", "mul.hi.s64 %0, %1, %2;"), |a: i64, b: i64| ((i128::from(a) * i128::from(b)) >> 64) as i64);
    cases.add(&asm("lrrl", "mad.wide.s32 %0, %1, %2, %3;"), |a: i32, b: i32, c: i64| {
        c.wrapping_add(i64::from(a) * i64::from(b))
    });
    cases.add(&asm("rrrr", "dp4a.u32.s32 %0, %1, %2, %3;"), |a: u32, b: i32, c: i32| {
        let products = a.to_le_bytes().into_iter().zip(b.to_le_bytes()).map(|(a, b)| i32::from(a) * i32::from(b as i8));
        c.wrapping_add(products.sum())
    });
    let guarded =
        r"{\n\t.reg .pred p;\n\tsetp.lt.s32 p, %1, %2; // less\n\tmov.b32 %0, -7;\n\t@!p sub.s32 %0, %1, %2;\n}";
    cases.add(&asm("rrr", guarded), |a: i32, b: i32| if a < b { -7 } else { a.wrapping_sub(b) });
    cases
        .add(&asm("ll", "{ .reg .b32 t<2>; mov.b64 {t0, t1}, %1; mov.b64 %0, {t1, t0}; }"), |a: u64| a.rotate_left(32));
    cases.add(&asm("hr", "cvt.sat.s16.u32 %0, %1;"), |a: u32| a.min(32767) as i16);
    cases.add(&asm("lr", "cvt.u64.s32 %0, %1;"), |a: i32| i64::from(a));
    lanes(cases);
    memory(cases);
}

fn lanes(cases: &mut Cases) {
    cases.wave = 32;
    cases.asks_for_wave = false;
    cases.add_for_wave(&asm("rr", "mov.u32 %0, %%lanemask_le;"), |lane, _: &[u32]| u32::MAX >> (31 - lane));
    cases.add_for_wave(&asm("rr", "shfl.sync.bfly.b32 %0, %1, 5, 31, -1;"), |lane, all: &[u32]| all[lane ^ 5]);
    let up = "{ .reg .pred p; .reg .b32 t; shfl.sync.up.b32 t|p, %1, 3, 0x1800, 0xffffffff; selp.b32 %0, t, 9, p; }";
    cases.add_for_wave(&asm("rr", up), |lane, all: &[u32]| if lane % 8 >= 3 { all[lane - 3] } else { 9 });
}

fn memory(cases: &mut Cases) {
    cases.preamble += r#"
        __device__ uint4 global_words[128];
        #define STORE(at, x, y) \
            asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, 3, %1};" \
                         :: "l"(at), "r"(x), /* a comment */ "r"(y) : "memory")
        __device__ unsigned through_memory(unsigned a, unsigned b, unsigned read) {
            __shared__ uint4 tile[128];
            const uint4* own = global_words + threadIdx.x;
            if (a) STORE(own, a, b); else STORE(own, 0, b);
            unsigned x, y, z;
            asm volatile("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(z) : "l"(tile + threadIdx.x));
            asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], %2, %3;\n" :: "r"(z), "l"(own), "n"(16), "r"(read) : "memory");
            asm volatile("cp.async.commit_group;\n" "cp.async.wait_group %0;" :: "n"(0) : "memory");
            __syncthreads();
            const unsigned other = __cvta_generic_to_shared(tile + 127 - threadIdx.x);
            asm volatile("ld.shared.v2.u32 {%0, %1}, [%2+8];" : "=r"(x), "=r"(y) : "r"(other) : "memory");
            asm volatile("ld.acquire.gpu.global.s8 %0, [%1 + 4];" : "=r"(z) : "l"(own) : "memory");
            return x + y + z;
        }
    "#;
    cases.add_for_block("through_memory(a, b, threadIdx.x % 2 ? 16 : 12)", |thread, all: &[(u32, u32)]| {
        let last = if thread % 2 == 0 { all[THREADS - 1 - thread].0 } else { 0 };
        last.wrapping_add(3).wrapping_add(all[thread].1 as i8 as u32)
    });
}

pub fn floats(cases: &mut Cases) {
    type Half = Narrow<10>;
    let in_words = |form: &str| {
        asm("rrrr", form)
            .replace("(a)", "((unsigned&)a)")
            .replace("(b)", "((unsigned&)b)")
            .replace("(c)", "((unsigned&)c)")
    };
    let as_type = |ty: &str, expression: String| format!("hipkern::bit_cast<{ty}>({expression})");
    for (rounding, suffix) in
        [(Rounding::Nearest, "rn"), (Rounding::Zero, "rz"), (Rounding::Up, "rp"), (Rounding::Down, "rm")]
    {
        cases.add(&asm("rf", &format!("cvt.{suffix}i.s32.f32 %0, %1;")), |a: f32| rounding.to_whole(a.into()) as i32);
        let narrow = as_type("__half", asm("hf", &format!("cvt.{suffix}.f16.f32 %0, %1;")));
        cases.add(&narrow, |a: f32| Half::rounded(a.into(), rounding));
    }
    cases.add(&asm("ld", "cvt.rzi.s64.f64 %0, %1;"), |a: f64| if a.is_nan() { i64::MIN } else { a as i64 });
    cases.add(&asm("rf", "cvt.rni.sat.u8.f32 %0, %1;"), |a: f32| u32::from(a.round_ties_even() as u8));
    cases.add(&asm("ff", "cvt.rmi.f32.f32 %0, %1;"), |a: f32| a.floor());
    cases.add(&asm("fr", "cvt.rn.f32.u32 %0, %1;"), |a: u32| a as f32);
    cases.add(&asm("fh", "cvt.f32.f16 %0, %1;"), |a: u16| Narrow::<10>(a).get() as f32);
    let packed = as_type("__nv_bfloat162", asm("rff", "cvt.rn.bf16x2.f32 %0, %1, %2;"));
    cases.add(&packed, |a: f32, b: f32| [b, a].map(|real| Narrow::<7>::new(real.into())));
    cases.add(&asm("ffff", "fma.rn.f32 %0, %1, %2, %3;"), |a: f32, b: f32, c: f32| a.mul_add(b, c));
    cases.add(&asm("ff", "mul.ftz.f32 %0, %1, 0f40000000;"), |a: f32| {
        2.0 * if a.is_subnormal() { 0f32.copysign(a) } else { a }
    });
    cases.add(&asm("dd", "add.f64 %0, %1, -0.25;"), |a: f64| a - 0.25);
    let difference = as_type("__half2", in_words("sub.f16x2 %0, %1, %2;"));
    cases.add(&difference, |a: [Half; 2], b: [Half; 2], _: u32| [0, 1].map(|at| Half::new(a[at].get() - b[at].get())));
    let fused = as_type("__half2", in_words("fma.rn.f16x2 %0, %1, %2, %3;"));
    cases.add(&fused, |a: [Half; 2], b: [Half; 2], c: [Half; 2]| {
        [0, 1].map(|at| Half::new(a[at].get() * b[at].get() + c[at].get()))
    });

    cases.range = Some(2.0..8.0);
    cases.ulps = 4;
    cases.add(&asm("ff", "ex2.approx.ftz.f32 %0, %1;"), |a: f32| a.exp2());
    cases.add(&asm("ff", "lg2.approx.f32 %0, %1;"), |a: f32| a.log2());
    cases.add(&asm("ff", "rcp.approx.ftz.f32 %0, %1;"), |a: f32| a.recip());
    cases.add(&asm("ff", "rsqrt.approx.f32 %0, %1;"), |a: f32| a.sqrt().recip());
    cases.add(&asm("fff", "div.approx.f32 %0, %1, %2;"), |a: f32, b: f32| a / b);
    cases.ulps = 1 << 13;
    cases.add(&asm("ff", "tanh.approx.f32 %0, %1;"), |a: f32| a.tanh());
}
