//! The programs that build.rs wrote, against rustc on every device.

mod compare;
mod library;
#[path = "../../support/mod.rs"]
mod support;

use std::process::Output;
use std::time::Duration;
use std::{env, process, thread};

use compare::Program;
use hipkern::Device;
use support::{Child, Need, Outcome, Scenario, Trial, devices, knows, target, trial, trial_if};

/// These tell a child its program, and its device or target.
const NUMBER: &str = "HIPKERN_TEST_PROGRAM_NUMBER";
const ID: &str = "HIPKERN_TEST_PROGRAM_ID";

const SCENARIOS: &[Scenario] = &[
    ("runs", || as_child(|program, id| program.compare(&Device::open(id)?.stream()?))),
    ("compiles", || as_child(|program, id| program.compile(&target(id)))),
];

/// A program that takes longer to compile and run has lost its way in a loop.
const PATIENCE: Duration = Duration::from_secs(300);

macro_rules! program {
    ($seed:literal, $number:literal) => {{
        #[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all, reason = "odd code is under test")]
        mod generated {
            include!(concat!(env!("OUT_DIR"), "/program_", $number, ".rs"));
        }

        #[cfg_attr(not(feature = "rustc-only"), hipkern::hip_device)]
        fn run(input: [u64; 3], log: &mut library::Log) {
            library::start(input, log);
            library::note(0, generated::entry(input[0], input[1], input[2], log), log);
        }

        #[cfg(not(feature = "rustc-only"))]
        #[hipkern::hip_kernel(block = 64)]
        fn apply(inputs: &[compare::Input], logs: &mut [library::Log]) {
            let i = hipkern::gpu::index();
            if let Some(&input) = inputs.get(i) {
                run(input, &mut logs[i]);
            }
        }

        Program {
            seed: $seed,
            number: $number,
            text: include_str!(concat!(env!("OUT_DIR"), "/program_", $number, ".rs")),
            host: run,
            #[cfg(feature = "rustc-only")]
            translated: None,
            #[cfg(not(feature = "rustc-only"))]
            translated: Some(compare::Translated {
                launch: |launch, inputs, logs| apply(launch, inputs, logs),
                kernel: apply::kernel,
            }),
        }
    }};
}

static PROGRAMS: &[Program] = &include!(concat!(env!("OUT_DIR"), "/list.rs"));

fn main() {
    support::main(SCENARIOS, || {
        let own = trial(Need::Nothing, "most_inputs_do_not_panic", most_inputs_do_not_panic);
        PROGRAMS.iter().flat_map(trials).chain([own]).collect()
    });
}

/// The program on each device, and through each GPU compiler. No program uses waves, so one CPU will do.
fn trials(program: &'static Program) -> Vec<Trial> {
    if program.translated.is_none() {
        return Vec::new();
    }
    let one = |scenario: &'static str, (id, present): (String, bool)| {
        let name = format!("seed_{}::program_{} {scenario} [{id}]", program.seed, program.number);
        trial_if(present, name, move || in_child(scenario, program, &id))
    };
    let devices = devices().into_iter().filter(|(id, _)| id != "cpu:wave64");
    // ROCm 5.2, which ends before gfx1100, cannot compile all uses of 128-bit integers.
    let compilers = [("gfx90a".to_owned(), knows("gfx1100")), ("sm_90".to_owned(), Need::Nvrtc.is_met())];
    devices.map(|device| one("runs", device)).chain(compilers.map(|compiler| one("compiles", compiler))).collect()
}

/// A wrong translation can crash or hang a process, and the failure must still say all that it takes to repeat it.
fn in_child(scenario: &str, program: &Program, id: &str) -> Outcome {
    let child = Child::new(scenario).env(NUMBER, program.number.to_string()).env(ID, id);
    let Output { status, stderr, .. } = child.spawn().wait_with_output()?;
    if status.success() {
        return Ok(());
    }
    let ending = if status.code().is_none() { format!("the process ended with {status}\n") } else { String::new() };
    let said = String::from_utf8_lossy(&stderr);
    let text: String = program.text.lines().zip(1..).map(|(line, number)| format!("{number:4} {line}\n")).collect();
    Err(format!("program {} of HIPKERN_TEST_SEED={}: {ending}{said}\n{text}", program.number, program.seed).into())
}

/// Does the child's side of [`in_child`].
fn as_child(test: fn(&Program, &str) -> Outcome) -> Outcome {
    fn fail(message: &str) -> ! {
        eprintln!("{message}");
        process::exit(1)
    }
    thread::spawn(|| {
        thread::sleep(PATIENCE);
        fail("it does not end")
    });
    let number: u32 = env::var(NUMBER)?.parse()?;
    let program = PROGRAMS.iter().find(|program| program.number == number).ok_or("no such program")?;
    test(program, &env::var(ID)?).or_else(|error| fail(&error.to_string()))
}

/// An input that panics shows only that the device has some fault.
fn most_inputs_do_not_panic() -> Outcome {
    let runs = PROGRAMS
        .iter()
        .flat_map(|program| program.inputs().into_iter().map(|input| program.on_host(input).failure.is_none()));
    let runs: Vec<_> = runs.collect();
    let panics = runs.iter().filter(|is_calm| !**is_calm).count();
    println!("{panics} of {} inputs panic", runs.len());
    // One program may well panic on all its inputs.
    assert!(PROGRAMS.len() < 10 || 2 * panics < runs.len());
    Ok(())
}
