//! The worker's side: takes over the process before `main`, and serves jobs.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{env, fs, thread};

use super::system;
use crate::compile::job::Job;
use crate::compile::worker::{STACK_SIZE, run_here};
use crate::sync::lock;
use crate::wire::Wire;

/// Set to [`TOKEN`] for a worker.
pub(super) const VARIABLE: &str = "HIPKERN_IS_WORKER";
/// An executable can hold two versions of this crate, each with a hook.
pub(super) const TOKEN: &str = env!("CARGO_PKG_VERSION");

/// For the hook. In a worker it does not return.
pub(super) fn serve_if_asked() {
    if env::var_os(VARIABLE).is_some_and(|token| token == TOKEN) && system::is_meant() {
        let folder = env::current_dir().unwrap_or_default();
        _ = serve(&folder);
        end(&folder);
    }
}

fn serve(folder: &Path) -> io::Result<()> {
    let (mut input, mut replies) = system::connect()?;
    let (sender, jobs) = mpsc::channel::<Job>();
    let folder = folder.to_owned();
    thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let run = |job: Job| run_here(&job, Some(folder.join(OUTPUT)), |outcome| send(&mut replies, &outcome));
        let serve = || jobs.iter().try_for_each(run);
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(serve));
        end(&folder)
    })?;
    // This thread only reads, so it sees the parent go even while the compiler hangs.
    loop {
        sender.send(receive(&mut input)?).map_err(io::Error::other)?;
    }
}

/// Both threads come here when the parent goes. The second waits, or it would exit with the folder half removed.
fn end(folder: &Path) -> ! {
    static ENDING: Mutex<()> = Mutex::new(());
    let _alone = lock(&ENDING);
    system::end(folder)
}

/// The job's thread may be writing there still, so it looks again.
pub(super) fn remove(folder: &Path) {
    for _ in 0..50 {
        _ = fs::remove_dir_all(folder);
        thread::sleep(Duration::from_millis(10));
        if !folder.exists() {
            break;
        }
    }
}

/// The file in a worker's folder that takes its standard output and error.
pub(super) const OUTPUT: &str = "hipkern-worker-output";

pub(super) fn send(stream: &mut impl Write, message: &impl Wire) -> io::Result<()> {
    let bytes = message.to_bytes();
    stream.write_all(&(bytes.len() as u64).to_le_bytes())?;
    stream.write_all(&bytes)
}

pub(super) fn receive<T: Wire>(stream: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut bytes = Vec::with_capacity(length.min(64 << 20) as usize);
    stream.take(length).read_to_end(&mut bytes)?;
    T::from_bytes(&bytes).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}
