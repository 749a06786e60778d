//! hipkern beside raw driver calls, cudarc and CubeCL. docs/performance.md has the method.
//!
//! `cargo run --release` takes every measure. An argument picks a part: `gpu`, `builds`, `checks` or `chart`.
//! The figures gather in `results.tsv`, so the parts can run on different machines.

mod builds;
mod chart;
#[path = "../../benches/common/mod.rs"]
mod common;
mod embedded;
mod gpu;
mod results;

use results::Results;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let parts = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [gpu::first_result::CHILD, contender] => return gpu::first_result::child(contender),
        [] => vec!["gpu", "builds", "checks", "chart"],
        parts => parts.to_vec(),
    };
    let mut results = Results::open("results.tsv")?;
    for part in parts {
        match part {
            "gpu" => gpu::measure(&mut results)?,
            "builds" => builds::clean(&mut results)?,
            "checks" => builds::checks(&mut results)?,
            "chart" => std::fs::write("comparison.svg", chart::draw(&results))?,
            _ => return Err(format!("`{part}` is no part; write gpu, builds, checks or chart").into()),
        }
    }
    Ok(())
}
