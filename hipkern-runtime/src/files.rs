//! Writing a file that other processes may be reading.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Makes `path` appear whole or not at all. Until then it is a `.part` beside it, which `fill` gets to write.
/// `mode` is its permissions on Unix.
pub(crate) fn replace(path: &Path, mode: u32, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let _ = mode;
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().suffix(".part").make_in(folder, |part| options.open(part))?;
    fill(file.as_file_mut())?;
    // On Windows, `persist` takes no long path, and cannot replace a file that is open.
    let part = file.into_temp_path();
    match fs::rename(&part, path) {
        // Nor can `rename` on some of its file systems, but an open file can be moved aside there.
        Err(error) if cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied && path.is_file() => {
            let old = tempfile::TempPath::try_from_path(part.with_extension("old.part"))?;
            fs::rename(path, &old)?;
            fs::rename(&part, path)
        }
        done => done,
    }
}
