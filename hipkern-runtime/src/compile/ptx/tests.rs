//! The translator alone. `tests/builtins/ptx.rs` checks what the instructions compute.

use hipkern_source::Edits;

fn translated(text: &str) -> String {
    let mut edits = Edits::default();
    super::translate(text, &mut edits);
    edits.apply(text)
}

#[test]
fn other_assembly_stays() {
    let texts = [
        r#"asm volatile("" ::: "memory");"#,
        r#"asm("v_add_f32 %0, %1, 1.0" : "=v"(a) : "v"(b));"#,
        r#"__asm__("s_waitcnt vmcnt(0)\n.L1: s_nop 0");"#,
        r#"asm("rdtsc" : "=a"(low), "=d"(high)); // asm("mov.u32 %0, 1;")"#,
        r#"int f() asm("name"); asm(".pushsection .rodata");"#,
    ];
    for text in texts {
        assert_eq!(translated(text), text);
    }
}

#[test]
fn what_has_no_plain_meaning_is_named() {
    let cases = [
        (r#"asm("{ .reg .b32 t; mov.b32 t, 1; mma.sync.aligned {%0}, t; }" : "=r"(a))"#, "mma.sync.aligned"),
        (r#"asm("add.cc.u32 %0, %0, 1;" : "+r"(a))"#, "add.cc.u32"),
        (r#"asm("add.rz.f32 %0, %0, %0;" : "+f"(a))"#, "add.rz.f32"),
        (r#"asm("prmt.b32.f4e %0, %0, %0, 1;" : "+r"(a))"#, "prmt.b32.f4e"),
        (r#"asm("mov.u32 %0, %%smid;" : "=r"(a))"#, "mov.u32"),
        (r#"asm("ld.local.u32 %0, [%1];" : "=r"(a) : "l"(p))"#, "ld.local.u32"),
        (r#"asm("bar.sync 1, 64;")"#, "bar.sync"),
        (r#"asm("ld.global." TYPE " %0, [%1];" : "=r"(a) : "l"(p))"#, "ld.global."),
    ];
    for (text, name) in cases {
        assert_eq!(translated(text).trim(), format!("{}(\"{name}\")", super::REFUSAL));
    }
}

#[test]
fn any_text_keeps_its_lines() {
    let code = r#"asm( asm("mov.u32_ " ) ( : :: , "=r"(a) "l"(b) "#.to_owned() + "\n \\\n \n#define \n#if\n";
    let ptx = "mov.b32 ld.global.v2.u32 st.u8 cvt.rn.f16x2.f32 cp.async.cg shfl.sync.up.b32 .reg .pred lop3.b32 dp4a.u32.s32 \
               %0 %0, %1, %9 p, p|q t<2> [%1+4], {%0,%1}, { } @!p ; ; ; - 0x é [ %%tid.x";
    let [code, ptx] = [&code, ptx].map(|all| Vec::from_iter(all.split(' ')));
    let mut rng = fastrand::Rng::with_seed(0);
    for _ in 0..5000 {
        let mut some =
            |pieces: &[&str]| String::from_iter((0..rng.usize(..8)).flat_map(|_| [rng.choice(pieces).unwrap(), " "]));
        let text = format!("{} asm(\"{}\" : \"=r\"(a\n) : \"l\"(b)); {}", some(&code), some(&ptx), some(&code));
        assert_eq!(translated(&text).matches('\n').count(), text.matches('\n').count(), "{text}");
    }
}
