//! The right to make one entry of the cache, which one process has at a time. The system frees a dead process's.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

const PAUSE: Duration = Duration::from_millis(4);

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
        let start = Instant::now();
        loop {
            let file = crate::runtime::Uninherited::new(File::options().create(true).append(true).open(path).ok()?);
            loop {
                match file.try_lock() {
                    Ok(()) => break,
                    Err(std::fs::TryLockError::WouldBlock) if start.elapsed() < patience => std::thread::sleep(PAUSE),
                    Err(_) => return None,
                }
            }
            // The last holder removes the file, and a lock on a removed file excludes nobody.
            if !file.metadata().is_ok_and(|metadata| metadata.nlink() == 0) {
                return Some(Self { path: path.to_owned(), file });
            }
        }
    }
}

#[cfg(unix)]
impl Drop for Claim {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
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
        while start.elapsed() <= patience {
            match options.open(path).map_err(|error| error.raw_os_error().map(|code| code as u32)) {
                Ok(file) => return Some(Self { _file: file }),
                Err(Some(ERROR_SHARING_VIOLATION)) => denials = 0,
                // That is the answer for a file that is being removed, and also in a read-only folder.
                Err(Some(ERROR_ACCESS_DENIED)) if denials < 10 => denials += 1,
                Err(_) => break,
            }
            std::thread::sleep(PAUSE);
        }
        None
    }
}
