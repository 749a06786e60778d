//! The disk cache. Every failure in here costs only speed.
//!
//! An entry is the file `v1/KEY.entry`, sealed by [`crate::wire::seal`] and written by rename.
//! `v1/KEY.lock` exists while a process makes it.
//!
//! A hit writes nothing, since a thousand processes may share the folder. An entry's last use is the later of its times of
//! access and of change. Not every file system keeps the first, so a process that writes anyway marks what it has read.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use super::claim::Claim;
use crate::files;
use crate::runtime::Part;
use crate::settings::Settings;
use crate::sync::lock;
use crate::wire::{Wire, seal, unseal};

const MAGIC: &[u8; 8] = b"hipkernC";
/// The format's version. It also names the folder, so that versions do not evict each other.
const VERSION: u64 = 1;

/// Bytes written since the folder was last measured.
struct Written(AtomicU64);

impl Default for Written {
    /// The first write always measures.
    fn default() -> Self {
        Self(AtomicU64::new(u64::MAX / 2))
    }
}

impl Part for Written {}

/// The entries that this process has read since it last wrote one, and when.
#[derive(Default)]
struct Unmarked(Mutex<HashMap<PathBuf, SystemTime>>);

impl Part for Unmarked {}

pub(crate) struct Cache {
    folder: PathBuf,
    limit: u64,
    patience: Duration,
}

impl Cache {
    /// The cache of `settings`, unless there is none or others can write to it.
    pub fn open(settings: &Settings) -> Option<Self> {
        let folder = settings.cache_dir.as_ref()?.join(format!("v{VERSION}"));
        if let Err(error) = private_folder(&folder) {
            log::warn!("not using the cache in {}: {error}", folder.display());
            return None;
        }
        Some(Self { folder, limit: settings.cache_size, patience: settings.compile_timeout })
    }

    /// The value of `key` if it is stored and `valid`, and whether it was. Otherwise it comes from
    /// `make`, and is stored if it is `valid`.
    ///
    /// One process runs `make` while the others wait. If that leaves no entry, they all run it at once.
    pub fn get_or_make<T: Wire, E>(
        &self,
        key: &str,
        valid: impl Fn(&T) -> bool,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<(T, bool), E> {
        let stored = || self.read(key).filter(&valid).map(|value| (value, true));
        if let Some(found) = stored() {
            return Ok(found);
        }
        let _claim = Claim::new(&self.path(key, "lock"), self.patience);
        // Opening the folder makes NFS forget that the entry was absent.
        _ = fs::read_dir(&self.folder);
        if let Some(found) = stored() {
            return Ok(found);
        }
        let value = make()?;
        if valid(&value)
            && let Err(error) = self.write(key, &value)
        {
            log::warn!("cannot write to the cache in {}: {error}", self.folder.display());
        }
        Ok((value, false))
    }

    /// Whether an entry of about this size can be written, and would stay.
    pub fn can_keep(&self, bytes: u64) -> bool {
        bytes <= self.limit / 2 && tempfile::tempfile_in(&self.folder).is_ok()
    }

    fn path(&self, key: &str, ending: &str) -> PathBuf {
        self.folder.join(format!("{key}.{ending}"))
    }

    /// Those of its entries that start with `prefix`, oldest first.
    pub fn keys(&self, prefix: &str) -> Vec<String> {
        let dated = |file: fs::DirEntry| {
            let key =
                file.file_name().to_str()?.strip_suffix(".entry").filter(|key| key.starts_with(prefix))?.to_owned();
            Some((file.metadata().ok()?.modified().ok()?, key))
        };
        let mut keys = Vec::from_iter(fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(dated));
        keys.sort();
        keys.into_iter().map(|(_, key)| key).collect()
    }

    pub fn read<T: Wire>(&self, key: &str) -> Option<T> {
        let path = self.path(key, "entry");
        let bytes = fs::read(&path).ok()?;
        let mut payload = unseal(MAGIC, VERSION, &bytes)?;
        // An entry that was copied to another's name is whole, but is not the one asked for.
        String::take(&mut payload).filter(|stored| stored == key)?;
        lock(&Unmarked::get().0).insert(path, SystemTime::now());
        T::from_bytes(payload)
    }

    pub fn write(&self, key: &str, value: &impl Wire) -> io::Result<()> {
        lock(&Unmarked::get().0).remove(&self.path(key, "entry"));
        let mut payload = key.to_owned().to_bytes();
        value.put(&mut payload);
        files::replace(&self.path(key, "entry"), 0o600, |file| {
            file.write_all(&seal(MAGIC, VERSION, &payload))?;
            file.set_modified(SystemTime::now())
        })?;
        let read = std::mem::take(&mut *lock(&Unmarked::get().0));
        for (path, time) in read {
            _ = File::options().write(true).open(path).and_then(|file| file.set_modified(time));
        }
        let size = payload.len() as u64;
        if Written::get().0.fetch_add(size, Ordering::Relaxed) + size > self.limit / 16 {
            Written::get().0.store(0, Ordering::Relaxed);
            self.evict();
        }
        Ok(())
    }

    /// Removes the least recently used entries over the limit, and what dead processes left.
    fn evict(&self) {
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let Ok((size, used)) = file.metadata().and_then(|data| Ok((data.len(), last_use(&data)?))) else {
                continue;
            };
            let abandoned = used.elapsed().is_ok_and(|age| age > Duration::from_secs(24 * 3600));
            match file.path().extension().and_then(|ending| ending.to_str()) {
                Some("entry") => entries.push((used, size, file.path())),
                Some("part" | "lock") if abandoned => drop(fs::remove_file(file.path())),
                _ => {}
            }
        }
        entries.sort();
        // Room is left for what may be written before the next look.
        let (mut room, mut full) = (self.limit - self.limit / 16, false);
        for (_, size, path) in entries.into_iter().rev() {
            full |= size > room && size <= self.limit / 2;
            if full || size > room {
                _ = fs::remove_file(path);
            } else {
                room -= size;
            }
        }
    }
}

fn last_use(file: &fs::Metadata) -> io::Result<SystemTime> {
    let changed = file.modified()?;
    Ok(file.accessed().map_or(changed, |read| read.max(changed)))
}

/// Makes `folder` if needed. Entries are code that will run, so nobody else may write there.
#[cfg(unix)]
fn private_folder(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    if !folder.is_dir() {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    let metadata = fs::metadata(folder)?;
    // SAFETY: `geteuid` has no preconditions.
    let trusted = [0, unsafe { libc::geteuid() }].contains(&metadata.uid());
    if trusted && metadata.mode() & 0o022 == 0 { Ok(()) } else { Err(io::Error::other("other users can write to it")) }
}

/// Who may write there is left to the folder's own permissions.
#[cfg(windows)]
fn private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}
