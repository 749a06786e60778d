//! What each library costs at build time. It needs cargo and this checkout, and no GPU.

mod project;

use project::{Library, Project};

use crate::Outcome;
use crate::results::{Contender, Results, in_turn};

pub fn clean(results: &mut Results) -> Outcome {
    let mut projects = Vec::new();
    for (name, library) in [("CubeCL", Library::CubeCl), ("cudarc", Library::Cudarc), ("hipkern", Library::Hipkern)] {
        projects.push((name, Project::new(library, 1)?));
    }
    let crates = projects.iter().map(|(name, project)| Ok((*name, vec![project.crates()? as f64])));
    results.record("Crates to build", "crates", &crates.collect::<Outcome<Vec<_>>>()?)?;
    for (measure, profile, rounds) in [("A clean debug build", "dev", 3), ("A clean release build", "release", 1)] {
        let builds =
            projects.iter().map(|(name, project)| -> Contender { (name, Box::new(|| project.clean_build(profile))) });
        results.record(measure, "s of CPU", &in_turn(rounds, builds.collect())?)?;
    }
    Ok(())
}

pub fn checks(results: &mut Results) -> Outcome {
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
    results.record("cargo check after an edit", "s", &in_turn(5, checks)?)
}
