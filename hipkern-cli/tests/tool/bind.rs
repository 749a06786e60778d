//! `bind`. The library's `tests/device/bound.rs` builds and runs what it printed.

use std::path::Path;

use crate::Place;
use crate::support::{Outcome, Trial, knows, says, tests, trial_if};

pub fn tests() -> impl Iterator<Item = Trial> {
    let sample = trial_if(knows("gfx942"), "bind::the_sample_is_as_it_prints_it", the_sample_is_as_it_prints_it);
    tests![Cxx: paths_start_at_the_package, bad_input].chain([sample])
}

fn the_sample_is_as_it_prints_it() -> Outcome {
    let mut command = Place::with(&[]).command("bind tests/kernels/bound/app.cu -DSCALE=0.5f --arch gfx942");
    let (status, out, errors) = crate::run(command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")));
    assert!(status == 0, "{errors}");
    let sample = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/kernels/bound/app.rs"))?;
    // Each compiler has its own words for a fault.
    let lines =
        |text: &str| {
            Vec::from_iter(text.lines().map(|line| {
                line.split([':', '(']).take(if line.starts_with("// `") { 1 } else { 99 }).collect::<String>()
            }))
        };
    assert_eq!(lines(&out), lines(&sample));
    Ok(())
}

fn paths_start_at_the_package() -> Outcome {
    let kernel = "#include <size.h>\n__global__ void fill(Size* x) { *x = WORD; }";
    let place = Place::with(&[("Cargo.toml", ""), ("gpu/k.hip", kernel), ("inc/size.h", "typedef short Size;")]);
    let mut command = place.command("bind k.hip -I../inc -DWORD=sizeof(\"a\") --arch cpu");
    let (_, out, errors) = crate::run(command.current_dir(place.path("gpu")));
    let attribute = r#"#[hip_kernel(file = "gpu/k.hip", include_dirs("inc"), defines(WORD = "sizeof(\"a\")"))]"#;
    says(&(out + &errors), &[attribute, "pub unsafe fn fill(x: &mut [i16]);"]);
    Ok(())
}

fn bad_input() -> Outcome {
    let place = Place::with(&[("none.cu", "int x;"), ("bad.cu", "__global__ void k() { nope; }"), ("k.s", "s_endpgm")]);
    place.fails("bind none.cu --arch cpu", &["has no `__global__` function"]);
    place.fails("bind bad.cu --arch cpu", &["bad.cu:1:", "nope"]);
    place.fails("bind k.s", &["no file of HIP or CUDA source"]);
    place.fails("bind absent.cu", &["cannot read absent.cu"]);
    Ok(())
}
