//! `HIPKERN_PROFILE`: a profile of all streams, which is written when the process exits.

use std::ffi::c_int;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use super::Recorder;
use crate::device::Device;
use crate::locate::env_path;
use crate::runtime::Part;
use crate::sync::lock;

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// A kernel that never ends must not keep the process alive.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Default)]
struct WholeRun(Mutex<Option<(Arc<Recorder>, PathBuf)>>);

impl Part for WholeRun {}

/// Called for each device that is opened. Handlers run in reverse order, so ours comes ahead of its driver's.
pub(in crate::device) fn start_if_asked(device: Device) {
    let Some(path) = env_path("HIPKERN_PROFILE") else { return };
    let path = path.to_str().map_or(path.clone(), |text| text.replace("%p", &std::process::id().to_string()).into());
    lock(&WholeRun::get().0).get_or_insert_with(|| (Recorder::start(device, None), path));

    atexit(write);
}

extern "C" fn write() {
    let Some((recorder, path)) = lock(&WholeRun::get().0).take() else { return };
    recorder.stop();
    let (sender, finished) = mpsc::channel();
    // A driver's thread-locals of this thread are gone by now.
    let reader = std::thread::Builder::new().spawn(move || sender.send(recorder.finish()));
    let (Ok(reader), Ok(profile)) = (reader, finished.recv_timeout(LONGEST_WAIT)) else {
        return drop(writeln!(
            std::io::stderr(),
            "hipkern: no profile was written, since the device's work did not end"
        ));
    };
    _ = reader.join();
    let end = profile
        .write_trace(&path)
        .map_or_else(|why| why.to_string(), |()| format!("the trace is in {}", path.display()));
    _ = writeln!(std::io::stderr(), "{profile}\nhipkern: {end}");
}
