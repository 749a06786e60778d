//! The folder in which a job runs, and the compiler's own list of the files that it read.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::job::{Header, Unit};

pub(crate) struct Scratch {
    folder: TempDir,
    /// The file that takes the standard output and error of this process, if it is a worker.
    pub output: Option<PathBuf>,
}

/// Makes a private folder in `parent`.
pub(super) fn private_folder(parent: &Path) -> Result<TempDir, String> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("hipkern-").tempdir_in(parent).map_err(|error| unusable(parent, &error))
}

/// The variable that names the temporary folder.
const TEMPORARY: &str = if cfg!(windows) { "TMP" } else { "TMPDIR" };

pub(super) fn unusable(folder: &Path, error: &std::io::Error) -> String {
    let why = if folder.is_dir() { error.kind().to_string() } else { "there is no such folder".into() };
    format!("cannot write in {}: {why}; set {TEMPORARY} to a folder with free space", folder.display())
}

/// The text of `file`, which is emptied.
pub(super) fn take_text(file: &Path) -> String {
    String::from_utf8_lossy(&take(file)).into_owned()
}

/// The bytes of `file`, which is emptied.
pub(super) fn take(file: &Path) -> Vec<u8> {
    let bytes = fs::read(file).unwrap_or_default();
    if !bytes.is_empty() {
        _ = fs::File::create(file);
    }
    bytes
}

/// Where `-MF` has the list written.
const RULE: &str = "unit.d";

impl Scratch {
    pub fn new(output: Option<PathBuf>) -> Result<Self, String> {
        let parent = output.as_deref().and_then(Path::parent).map_or_else(std::env::temp_dir, PathBuf::from);
        Ok(Self { folder: private_folder(&parent)?, output })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf, String> {
        let path = self.path().join(name);
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder).and_then(|()| fs::write(&path, bytes)).map_err(|error| unusable(folder, &error))?;
        Ok(path)
    }

    /// Where `header` is. A worker's parent has put it in the worker's folder.
    pub fn header(&self, header: &Header) -> Result<PathBuf, String> {
        match &self.output {
            Some(output) => Ok(output.with_file_name(&header.name)),
            None => self.write(&header.name, &header.bytes),
        }
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, String> {
        fs::read(self.path().join(name)).map_err(|error| format!("the compiler wrote no {name}: {error}"))
    }

    /// Writes the files of `unit`, and gives the arguments that name its include folders.
    pub fn lay_out(&self, unit: &Unit) -> Result<Vec<String>, String> {
        for (name, text) in &unit.files {
            self.write(name, text.as_bytes())?;
        }
        // Where names are the same in any case, one file would silently take the place of another.
        if cfg!(not(target_os = "linux"))
            && let Some((name, _)) =
                unit.files.iter().find(|(name, text)| self.read(name).is_ok_and(|read| read != text.as_bytes()))
        {
            return Err(format!("on this system, {name} names the same file as another header does; rename one"));
        }
        // An include such as `../x.h` can pass through a folder that has no file of its own.
        for folder in unit.include_dirs.iter().filter(|folder| Path::new(folder).is_relative()) {
            fs::create_dir_all(self.path().join(folder)).map_err(|error| unusable(self.path(), &error))?;
        }
        Ok(unit.include_dirs.iter().map(|folder| format!("-I{}", self.path().join(folder).display())).collect())
    }

    /// The arguments that make clang or GCC list what it reads, for [`listed`](Self::listed).
    pub fn listing_arguments(&self) -> [String; 3] {
        ["-MD".into(), "-MF".into(), self.path().join(RULE).display().to_string()]
    }

    /// The same for clang's front end itself. The driver of ROCm 7 does not pass those on for a device.
    pub fn front_end_listing_arguments(&self) -> [String; 5] {
        let rule = self.path().join(RULE).display().to_string();
        ["-dependency-file", &rule, "-MT", "unit", "-sys-header-deps"].map(String::from)
    }

    /// The files outside this folder that clang or GCC read, if it has said.
    pub fn listed(&self) -> Option<Vec<String>> {
        self.outside(prerequisites(&fs::read_to_string(self.path().join(RULE)).ok()?)?)
    }

    /// Those of `paths` that are not the job's own files or the compiler's temporary ones. `None` if
    /// what one of them names depends on the working folder.
    pub fn outside(&self, paths: impl IntoIterator<Item = String>) -> Option<Vec<String>> {
        let own = hipkern_source::canonicalize(self.path()).ok()?;
        let mut files = Vec::new();
        for path in paths {
            let in_own = self.path().join(&path);
            match hipkern_source::canonicalize(&in_own) {
                Ok(real) if real.starts_with(&own) => {}
                Ok(real) if in_own.starts_with(self.path()) => files.push(real.to_str()?.to_owned()),
                Ok(_) => files.push(path),
                Err(_) if Path::new(&path).exists() => return None,
                Err(_) => {}
            }
        }
        Some(files)
    }
}

/// The files that a rule of a makefile depends on.
fn prerequisites(rule: &str) -> Option<Vec<String>> {
    let list = rule.replace("\\\r\n", " ").replace("\\\n", " ").replace("$$", "$").replace("\\#", "#");
    let list = list.split_once(": ")?.1.lines().next()?.replace("\\ ", "\0");
    Some(list.split(' ').filter(|name| !name.is_empty()).map(|name| name.replace('\0', " ")).collect())
}

#[test]
fn a_rule_gives_its_files_whatever_their_names() {
    let rule = "/t/unit.o: /t/unit \\\n  /a\\ b\\#$$/h.h C:\\x\\y.h\n/t/unit:\n";
    assert_eq!(prerequisites(rule).unwrap(), ["/t/unit", "/a b#$/h.h", "C:\\x\\y.h"]);
}
