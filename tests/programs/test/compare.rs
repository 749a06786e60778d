//! Runs a program in rustc's code and on a device, and compares the logs.

use std::cell::RefCell;
use std::panic;
use std::sync::Once;

use hipkern::{Buffer, ErrorKind, Kernel, Launch, Stream, Target};

use crate::library::{KEPT, Log};
use crate::support::{Outcome, POISON, remains, rng, scaled};

pub type Input = [u64; 3];

type Launcher = fn(Launch, &Buffer<Input>, &mut Buffer<Log>) -> hipkern::Result<()>;

/// Each input that panics needs a launch of its own, so only this many are tried.
const MOST_PANICS: usize = 24;

const POISONED: Log = [[POISON as u64 * 0x1_0000_0001; 2]; KEPT + 1];

pub struct Program {
    pub seed: u32,
    pub number: u32,
    pub text: &'static str,
    pub host: fn(Input, &mut Log),
    /// The feature `rustc-only` leaves it out.
    pub translated: Option<Translated>,
}

pub struct Translated {
    pub launch: Launcher,
    pub kernel: fn() -> Kernel,
}

/// What the host logged for one input, or a device for several.
pub struct Run<L> {
    logs: L,
    /// The message of the panic or of the fault.
    pub failure: Option<String>,
}

thread_local! {
    /// The message of a panic goes here, while a program runs on the host.
    static MESSAGE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// The message of the panic of `run`, which is not printed.
fn quietly(run: impl FnOnce()) -> Option<String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            MESSAGE.with_borrow_mut(|message| match message {
                Some(message) => *message = info.to_string().replace('\n', " "),
                None => usual(info),
            });
        }));
    });
    MESSAGE.set(Some(String::new()));
    let result = panic::catch_unwind(panic::AssertUnwindSafe(run));
    MESSAGE.take().filter(|_| result.is_err())
}

/// Where two logs part.
fn difference(expected: &Log, found: &Log) -> String {
    let describe = |log: &Log, at: usize| match log[at] {
        entry if entry == POISONED[at] => "nothing".to_owned(),
        [number, word] => format!("note {number} with {word:#x}"),
    };
    match (1..=KEPT).find(|at| expected[*at] != found[*at]) {
        Some(at) => {
            format!("entry {at} of the log is {}, and {} in rustc", describe(found, at), describe(expected, at))
        }
        None if expected == found => "the logs agree".to_owned(),
        None => format!("the count and the hash of the log are {:x?}, and {:x?} in rustc", found[0], expected[0]),
    }
}

impl Program {
    /// Random words, small numbers, and words near the ends of an integer type.
    pub fn inputs(&self) -> Vec<Input> {
        let mut rng = rng(self.number as usize);
        let mut word = || match rng.u32(..4) {
            0 => rng.i64(-4..12) as u64,
            1 => (1u64 << [7, 15, 31, 63][rng.usize(..4)]).wrapping_add(rng.i64(-2..2) as u64),
            _ => rng.u64(..),
        };
        (0..scaled(256).max(16)).map(|_| [word(), word(), word()]).collect()
    }

    pub fn on_host(&self, input: Input) -> Run<Log> {
        let mut logs = POISONED;
        let failure = quietly(|| (self.host)(input, &mut logs));
        Run { logs, failure }
    }

    fn translated(&self) -> &Translated {
        self.translated.as_ref().expect("the program has no kernel")
    }

    pub fn compile(&self, target: &Target) -> Outcome {
        Ok((self.translated().kernel)().compile(target).map(drop)?)
    }

    fn on_device(&self, stream: &Stream, inputs: &[Input]) -> hipkern::Result<Run<Vec<Log>>> {
        let mut logs = stream.upload(&vec![POISONED; inputs.len()])?;
        (self.translated().launch)(stream.over(inputs.len()), &stream.upload(inputs)?, &mut logs)?;
        let failure = match stream.synchronize() {
            Err(error) if error.kind() != ErrorKind::Fault => return Err(error),
            result => result.err().map(|fault| fault.to_string()),
        };
        Ok(Run { logs: remains(stream, &mut logs)?, failure })
    }

    /// Launches it once for all the inputs that do not panic, and once for each that does.
    pub fn compare(&self, stream: &Stream) -> Outcome {
        let (calm, panicking): (Vec<_>, Vec<_>) =
            self.inputs().into_iter().partition(|input| self.on_host(*input).failure.is_none());
        if !calm.is_empty() {
            self.compare_launch(stream, &calm)?;
        }
        panicking.into_iter().take(MOST_PANICS).try_for_each(|input| self.compare_launch(stream, &[input]))
    }

    fn compare_launch(&self, stream: &Stream, inputs: &[Input]) -> Outcome {
        let device = self.on_device(stream, inputs)?;
        if let (Some(fault), 2..) = (&device.failure, inputs.len()) {
            // A fault does not say which input it had.
            inputs.iter().try_for_each(|input| self.compare_launch(stream, &[*input]))?;
            return Err(format!("each input passes alone, but for all together {fault}").into());
        }
        for (input, found) in inputs.iter().zip(&device.logs) {
            let host = self.on_host(*input);
            let ending = match (&host.failure, &device.failure) {
                (None, None) if host.logs == *found => continue,
                // A check may come ahead of its loop, so the logs need not agree.
                (Some(_), Some(_)) => continue,
                (None, None) => String::new(),
                (None, Some(fault)) => format!("\nrustc's code does not panic, but {fault}"),
                (Some(message), None) => format!("\nthe device has no fault, but rustc's code {message}"),
            };
            return Err(format!("for the input {input:x?}, {}{ending}", difference(&host.logs, found)).into());
        }
        Ok(())
    }
}
