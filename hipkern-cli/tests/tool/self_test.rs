//! `doctor --self-test`.

use crate::support::{Outcome, Trial, says, tests};
use crate::{Place, run};

pub fn tests() -> impl Iterator<Item = Trial> {
    tests![Cxx: the_self_test_finds_a_wrong_result_and_survives_a_crash]
}

/// A compiler that gets one kernel wrong, and makes another end the process.
const FAULTY: &str = r#"#!/bin/sh
[ -f unit.cpp ] && sed -i 's/\^ shape.mask/| shape.mask/; s/sum += __shfl_xor(sum, step)/__builtin__Exit(9)/' unit.cpp
exec c++ "$@"
"#;

fn the_self_test_finds_a_wrong_result_and_survives_a_crash() -> Outcome {
    let place = Place::with(&[("faulty", FAULTY)]);
    crate::machine::set_mode(&place.path("faulty"), 0o755)?;
    let mut command = place.command("doctor --self-test --seconds 0");
    let (status, out, _) = run(command.env("CXX", place.path("faulty")).env("HIPKERN_DEVICE", "cpu"));
    says(&out, &["FAILED  C++       ", "a transpose: element", "FAILED  waves     its process died (exit status: 9)"]);
    says(
        &out,
        &["ok      graphs    2 rounds were right", "µs each", "GB/s", "HIPKERN_DEVICE=cpu", "Problems found: 2."],
    );
    assert_eq!(status, 1);
    Ok(())
}
