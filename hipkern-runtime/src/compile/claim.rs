//! The right to make one entry of the cache, which one process has at a time. The system frees a dead process's.
//!
//! Those who waited for a holder that finished get no claim. Either the entry is there now, or it cannot be made or kept,
//! and taking turns would only add up their times.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

/// Sleeps for longer as the wait goes on, since on a shared folder each try is a call to its server.
fn pause(start: Instant) {
    std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_millis(4), Duration::from_secs(1)));
}

/// A lock on a file, which is removed on drop.
#[cfg(unix)]
pub(super) struct Claim {
    path: std::path::PathBuf,
    file: crate::runtime::Uninherited<File>,
}

#[cfg(unix)]
impl Claim {
    /// Waits until no other process has `path`, for as long as `patience` lasts.
    pub fn new(path: &Path, patience: Duration) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let is_unfinished = |file: &File| file.metadata().is_ok_and(|data| data.nlink() > 0 && data.len() == 0);
        let start = Instant::now();
        let file = crate::runtime::Uninherited::new(File::options().create(true).append(true).open(path).ok()?);
        loop {
            match file.try_lock() {
                Ok(()) => break,
                // Waiters that are leaving hold the lock in turn, and need not be waited for.
                Err(_) if !is_unfinished(&file) => return None,
                Err(std::fs::TryLockError::WouldBlock) if start.elapsed() < patience => pause(start),
                Err(_) => return None,
            }
        }
        // A holder that died has left the file as it was, and this process takes its place.
        if is_unfinished(&file) {
            return Some(Self { path: path.to_owned(), file });
        }
        _ = file.unlock();
        None
    }
}

#[cfg(unix)]
impl Drop for Claim {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
        // NFS only renames a file that is open, so its length tells the waiters too. That takes no room on the disk.
        _ = self.file.set_len(1);
        // Closing is not enough while a child that is being forked or started has a copy.
        _ = self.file.unlock();
    }
}

/// A file that nobody else can open, and that Windows removes when it is closed.
#[cfg(windows)]
pub(super) struct Claim {
    _file: File,
}

#[cfg(windows)]
impl Claim {
    /// Waits until no other process has `path`, for as long as `patience` lasts.
    pub fn new(path: &Path, patience: Duration) -> Option<Self> {
        use std::os::windows::fs::OpenOptionsExt;

        use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};
        use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_DELETE_ON_CLOSE;

        let mut options = File::options();
        options.create(true).write(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
        let start = Instant::now();
        let mut denials = 0;
        let mut has_waited = false;
        while start.elapsed() <= patience {
            match options.open(path).map_err(|error| error.raw_os_error().map(|code| code as u32)) {
                // A holder that died cannot be told from one that finished.
                Ok(file) => return (!has_waited).then_some(Self { _file: file }),
                Err(Some(ERROR_SHARING_VIOLATION)) => {
                    has_waited = true;
                    denials = 0;
                }
                // That is the answer for a file that is being removed, and also in a read-only folder.
                Err(Some(ERROR_ACCESS_DENIED)) if denials < 10 => denials += 1,
                Err(_) => break,
            }
            pause(start);
        }
        None
    }
}
