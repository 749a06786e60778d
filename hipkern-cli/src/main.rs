//! The `hipkern` tool: a front end on the library's public API.

mod bind;
mod cache;
mod compile;
mod doctor;
mod inspect;
mod output;
mod self_test;
mod source;
mod table;

use std::process::ExitCode;

use clap::Parser;

/// Whether the command succeeded, or the error that ended it.
type Outcome = Result<bool, Box<dyn std::error::Error>>;

/// Checks this machine, and compiles and inspects GPU kernels. Only `doctor` runs kernels.
#[derive(Parser)]
#[command(name = "hipkern", version)]
enum Command {
    /// Show the compilers, devices and cache, and run a test kernel on each device
    Doctor(doctor::Arguments),
    /// What `doctor --self-test` runs in each of its processes
    #[command(hide = true)]
    Check(self_test::Job),
    /// Compile a file for some archs. Without -o, only check it
    Compile(compile::Arguments),
    /// Print a Rust module that declares the kernels of a file
    Bind(bind::Arguments),
    /// Show the registers, spills and memory of kernels, or their source, IR or ISA
    Inspect(inspect::Arguments),
    /// Measure, empty or export the cache of compiled code
    #[command(subcommand)]
    Cache(cache::Command),
}

fn main() -> ExitCode {
    let command = Command::parse();
    output::show_warnings();
    let outcome = hipkern::Settings::current().map_err(Into::into).and_then(|mut settings| {
        // Compiling is what was asked for, whatever HIPKERN_JIT and HIPKERN_BUNDLE say to applications.
        settings.jit = true;
        settings.bundle = None;
        settings.apply();
        match command {
            Command::Doctor(arguments) => doctor::run(&arguments),
            Command::Check(job) => job.run(),
            Command::Compile(arguments) => compile::run(&arguments),
            Command::Bind(arguments) => bind::run(&arguments),
            Command::Inspect(arguments) => inspect::run(&arguments),
            Command::Cache(command) => cache::run(&command),
        }
    });
    match outcome {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => {}
        Err(error) => output::error(&error),
    }
    ExitCode::FAILURE
}
