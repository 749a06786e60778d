//! What each library costs at build time. It needs cargo and this checkout, and no GPU.

mod project;

use project::{Library, Project};

use crate::Outcome;
use crate::results::{Contender, Results, in_turn};

pub fn measure(results: &mut Results) -> Outcome {
    let libraries = [("CubeCL", Library::CubeCl), ("cudarc", Library::Cudarc), ("hipkern", Library::Hipkern)];
    let (mut crates, mut contenders) = (Vec::new(), Vec::<Contender>::new());
    for (name, library) in libraries {
        let project = Project::new(library, 1)?;
        crates.push((name, vec![project.crates()? as f64]));
        contenders.push((name, Box::new(move || project.clean_build())));
    }
    results.record("Crates to build", "crates", &crates)?;

    let sizes = [
        ("CubeCL, 200 kernels", Library::CubeCl, 200),
        ("hipkern, 200 kernels", Library::Hipkern, 200),
        ("hipkern, 2,000 kernels", Library::Hipkern, 2000),
    ];
    let mut checks = Vec::<Contender>::new();
    for (name, library, kernels) in sizes {
        let mut project = Project::new(library, kernels)?;
        project.edit_and_check()?;
        checks.push((name, Box::new(move || project.edit_and_check())));
    }
    results.record("cargo check after an edit", "s", &in_turn(5, checks)?)?;
    results.record("A clean debug build", "s of CPU", &in_turn(3, contenders)?)
}
