//! `compile` and `inspect`.

use std::fs;

use hipkern::prelude::*;
use serde_json::{Value, json};

use crate::Place;
use crate::support::{Child, Outcome, Scenario, Trial, says, tests, trial_if};

pub const SCENARIOS: &[Scenario] = &[("build", || {
    hipkern::build::Precompile::new().archs(["gfx90a", "gfx1030"]).run();
    Ok(())
})];

#[hip_kernel(instances(<f32>))]
unsafe fn clear<T: Plain>(x: *mut T) {
    hip!("x[threadIdx.x] = 0;")
}

const SOURCE: &str = r#"#include <size.h>
#include <stdint.h>
namespace ops {
template <int N> __global__ void __launch_bounds__(BLOCK) tiled(uint8_t* x) {
    __shared__ uint8_t tile[N];
    tile[threadIdx.x] = *x;
    __syncthreads();
    *x = tile[*x];
}
template __global__ void tiled<SIZE>(uint8_t*);
}
__global__ void spilling(float* x) {
    float kept = *(volatile float*)x;
#ifdef HIPKERN_AMD
#define TEN(n) "v" #n "0", "v" #n "1", "v" #n "2", "v" #n "3", "v" #n "4", "v" #n "5", "v" #n "6", "v" #n "7", "v" #n "8", "v" #n "9"
    asm volatile("" ::: TEN(), TEN(1), TEN(2), TEN(3), TEN(4), TEN(5), "v60", "v61", "v62", "v63");
#endif
    *x = kept;
}
"#;
const OPTIONS: &str = "-D BLOCK=64 -Iinclude";

fn place() -> Place {
    let bad = "__global__ void k() {\n#if HIPKERN_WAVE_SIZE == 32\n  nope();\n#endif\n}";
    Place::with(&[("k.hip", SOURCE), ("include/size.h", "#define SIZE 3000"), ("bad.hip", bad)])
}

pub fn tests() -> impl Iterator<Item = Trial> {
    let has_amd = hipkern::inspect::compiler_files(hipkern::Vendor::Amd).is_ok();
    let has_script = std::path::Path::new("/usr/bin/script").exists();
    tests![Hiprtc: compile_checks_or_writes, one_bad_arch_fails_the_run, table_json_and_text, executables, closed_pipe]
        .chain(tests![Nvrtc: cubins])
        .chain(tests![Nothing: bad_input])
        .chain([trial_if(has_amd && has_script, "code::a_terminal_gets_colours_and_progress", terminal)])
}

fn compile_checks_or_writes() -> Outcome {
    let place = place();
    says(&place.ok(&format!("compile k.hip --arch gfx90a,GFX1030 {OPTIONS}")), &["ok gfx90a", "ok gfx1030"]);
    assert_eq!(fs::read_dir(place.path(""))?.count(), 3);

    place.ok(&format!("compile k.hip --arch gfx90a,gfx1030 {OPTIONS} -o out"));
    place.ok(&format!("compile k.hip --arch gfx90a {OPTIONS} -o one.co"));
    assert_eq!(fs::read(place.path("one.co"))?, fs::read(place.path("out/k.gfx90a.hsaco"))?);
    says(&place.ok("inspect out/k.gfx1030.hsaco"), &["ops::tiled<3000>  gfx1030"]);
    says(&place.ok("inspect one.co --emit isa"), &["ds_write_b8"]);
    place.fails("inspect one.co --arch gfx1030", &["no code for gfx1030, only for gfx90a"]);
    place.fails("inspect one.co --emit source", &["without its source"]);
    place.fails("inspect one.co -DX", &["compiled already"]);

    place.fails(&format!("compile k.hip --arch gfx90a {OPTIONS} -o ./k.hip"), &["is the source"]);
    place.fails(&format!("compile k.hip --arch gfx90a {OPTIONS} -o one.co/x"), &["cannot write one.co/x"]);
    assert_eq!(fs::read_to_string(place.path("k.hip"))?, SOURCE);
    Ok(())
}

fn one_bad_arch_fails_the_run() -> Outcome {
    let place = place();
    let (status, out, errors) = place.run("compile bad.hip --arch gfx1030,gfx90a,gfx1031 -o out");
    assert_eq!((status, out.lines().count(), errors.matches("bad.hip:3:3").count()), (1, 1, 1), "{out}{errors}");
    says(&errors, &["for gfx1030", "nope", "The same holds for gfx1031"]);
    assert!(!place.path("out").exists());
    place.fails("compile bad.hip --arch gfx90a,gfx9999", &["does not know gfx9999"]);
    Ok(())
}

fn table_json_and_text() -> Outcome {
    let (place, inspect) = (place(), format!("inspect k.hip {OPTIONS} --arch gfx906,gfx1030"));
    let table = place.ok(&inspect);
    let rows: Vec<_> = table.lines().take_while(|line| !line.is_empty()).collect();
    let end = |title: &str| rows[0].find(title).unwrap() + title.len();
    assert_eq!(rows.len(), 5, "{table}");
    assert!(rows[1..3].iter().all(|row| row[..end("LDS")].ends_with(" 3000")), "{table}");
    let marked: Vec<_> = rows.iter().map(|row| row[end("SGPRs")..end("spills")].contains('!')).collect();
    assert!(matches!(marked[..], [false, false, false, _, true]), "{table}");
    says(&table, &["note: spilling on ", "gfx906: it spills"]);

    let all: Value = serde_json::from_str(&place.ok(&format!("{inspect} --json")))?;
    let first = &all["kernels"][0];
    let facts = ["name", "target", "shared_bytes", "max_block", "wave_size"].map(|key| &first[key]);
    assert_eq!(json!(facts), json!(["ops::tiled<3000>", "gfx1030", 3000, 64, 32]));
    assert_eq!(first["arguments"], json!([{ "offset": 0, "size": 8, "pointer": true }]));

    says(&place.ok(&format!("{inspect} --emit source")), &["==== gfx906 ====", "#define BLOCK 64", "tile[N]"]);
    Ok(())
}

fn executables() -> Outcome {
    let place = place();
    let mut executable = fs::read("/bin/sh")?;
    fs::write(place.path("app"), &executable)?;
    place.fails("inspect app", &["no embedded kernels", "Precompile"]);

    Child::new("build").env("OUT_DIR", place.path("")).without("HIPKERN_ARCHS").run();
    executable.extend(fs::read(place.path("hipkern-kernels.bin"))?);
    fs::write(place.path("app"), &executable)?;
    says(&place.ok("inspect app"), &["clear<f32>  gfx1030", "clear<f32>  gfx90a"]);
    let isa = place.ok("inspect app --arch gfx90a --emit isa");
    assert!(isa.contains("global_store_dword") && !isa.contains("gfx1030"), "{isa}");
    Ok(())
}

fn closed_pipe() -> Outcome {
    let place = place();
    for (words, status) in [(format!("inspect k.hip {OPTIONS} --emit isa"), 0), ("compile bad.hip".into(), 1)] {
        let (reader, writer) = std::io::pipe()?;
        drop(reader);
        let mut command = place.command(&format!("{words} --arch gfx90a,gfx1030"));
        assert_eq!(command.stdout(writer.try_clone()?).stderr(writer).status()?.code(), Some(status), "{words}");
    }
    Ok(())
}

fn terminal() -> Outcome {
    let place = place();
    let shown = |no_color| -> std::io::Result<String> {
        let mut script = place.prepare("/usr/bin/script");
        script.args(["-qec", "\"$TOOL\" compile bad.hip --arch gfx90a", "/dev/null"]);
        script.env("TOOL", env!("CARGO_BIN_EXE_hipkern")).env("HIPKERN_CACHE_DIR", "off");
        Ok(String::from_utf8_lossy(&script.env("TERM", "xterm").env("NO_COLOR", no_color).output()?.stdout).into())
    };
    says(&shown("")?, &["compiling [", "\x1b[32mok"]);
    says(&shown("1")?, &["ok gfx90a"]);
    Ok(())
}

fn cubins() -> Outcome {
    let place = place();
    place.ok(&format!("compile k.hip --arch sm_90 {OPTIONS} -o k.cubin"));
    says(&place.ok("inspect k.cubin"), &["ops::tiled<3000>  sm_90", " 3000 "]);
    let ptx = place.ok(&format!("inspect k.hip --arch sm_90 {OPTIONS} --emit isa"));
    says(&ptx, &[".target sm_90"]);
    fs::write(place.path("k.ptx"), &ptx)?;
    assert_eq!(place.ok("inspect k.ptx --arch sm_120 --emit isa"), ptx);
    says(&place.run("inspect k.ptx").2, &["only PTX"]);
    Ok(())
}

fn bad_input() -> Outcome {
    let place = Place::with(&[("k.hip", ""), ("cut.co", "\x7fELF\x02\x01\0")]);
    place.fails("compile k.hip", &["--arch"]);
    place.fails("compile k.hip --arch mi300", &["mi300"]);
    place.fails("compile absent.hip --arch gfx90a", &["cannot read", "absent.hip"]);
    place.fails("compile k.hip --arch gfx90a -D 1x", &["C identifier"]);
    place.fails("inspect . --arch gfx90a", &["not a regular file"]);
    place.fails("inspect cut.co", &["cannot inspect cut.co"]);
    place.fails("inspect k.hip --emit sass", &["source, ir, isa"]);
    place.fails("inspect k.hip --emit isa --json", &["--json"]);
    Ok(())
}
