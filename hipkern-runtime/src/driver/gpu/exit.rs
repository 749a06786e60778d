//! Lets the work on AMD devices end before the process does.
//!
//! HIP tears its devices down at exit without waiting, and ROCm 7 then crashes in the threads that still serve them.
//! Windows ends those threads first.

use std::ffi::c_int;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use super::table::{Table, call};
use crate::runtime::Part;
use crate::sync::lock;

/// A kernel that never ends must not keep the process alive.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// The devices that this process has opened. A forked child starts with none.
#[derive(Default)]
struct Opened(Mutex<Vec<(&'static Table, c_int)>>);

impl Part for Opened {}

/// Has an `exit` wait for the device with this `index`. Handlers run in reverse order, so ours comes ahead of HIP's.
pub(super) fn wait_for(table: &'static Table, index: c_int) {
    lock(&Opened::get().0).push((table, index));
    // SAFETY: the handler stays loaded for as long as it is registered.
    unsafe { libc::atexit(wait) };
}

extern "C" fn wait() {
    let devices = std::mem::take(&mut *lock(&Opened::get().0));
    if devices.is_empty() {
        return;
    }
    let (sender, ended) = mpsc::channel::<()>();
    // HIP's thread-locals of this thread are gone by now.
    let waiter = std::thread::Builder::new().spawn(move || {
        for (table, index) in devices {
            // SAFETY: the index is that of a device.
            _ = unsafe { call!(table, hip_set_device(index)).and_then(|()| call!(table, hip_wait_device())) };
        }
        drop(sender);
    });
    if let Ok(waiter) = waiter
        && ended.recv_timeout(LONGEST_WAIT) == Err(mpsc::RecvTimeoutError::Disconnected)
    {
        _ = waiter.join();
    }
}
