//! The bundle: code and winners that were exported from a cache, for machines with no compiler. It is only read.
//!
//! As with embedded code, the compiler is no part of the match. That is by the [`Label`].

mod export;
mod format;

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use export::Exported;
pub(crate) use export::export;
pub(crate) use format::MAGIC;
use format::{Index, Reader, Record};

use super::compiled::{Label, conditions};
use super::embedded::changed_header;
use crate::error::{Error, Result, error};
use crate::object::CodeObject;
use crate::program::{Entry, LIBRARY_ID};
use crate::runtime::Part;
use crate::settings::Settings;
use crate::sync::{Memo, lock};
use crate::target::Target;

pub(crate) struct Bundle {
    path: PathBuf,
    /// The file stays open, so a new export in its place does not disturb a running program.
    reader: Mutex<Reader<File>>,
    index: Index,
    /// The indices of the records, by their source ids.
    numbers: HashMap<String, Vec<usize>>,
    /// The code that has been read, by the indices of its records.
    read: Memo<usize, CodeObject>,
}

#[derive(Default)]
struct Bundles(Memo<PathBuf, Arc<Bundle>>);

impl Part for Bundles {}

impl Bundle {
    /// The one that `settings` name, if they name one.
    pub fn of(settings: &Settings) -> Result<Option<Arc<Self>>> {
        let Some(path) = &settings.bundle else { return Ok(None) };
        let open = || Self::open(path).map(Arc::new).map_err(|why| unusable(path, why));
        Bundles::get().0.get_or_make(path.clone(), open).map(Some)
    }

    fn open(path: &Path) -> io::Result<Self> {
        // Opening a pipe would wait for a writer.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is no plain file; name the one that `hipkern cache export FILE` wrote"));
        }
        let (reader, index) = Reader::open(File::open(path)?)?;
        let mut numbers = HashMap::<_, Vec<_>>::new();
        for (number, record) in index.records.iter().enumerate() {
            numbers.entry(record.label.source_id.clone()).or_default().push(number);
        }
        Ok(Self { path: path.to_owned(), reader: Mutex::new(reader), index, numbers, read: Memo::default() })
    }

    /// The winners of tuning, as `tuning::export` gave them.
    pub fn winners(&self) -> &str {
        &self.index.winners
    }

    /// The code of the program with `source_id` that has all of `entries`, and is right for `device`.
    pub fn find(&self, source_id: &str, entries: &[Entry], device: &Target) -> Result<Option<CodeObject>> {
        let here = conditions_here(device);
        let serves = |Label { target, conditions, headers, .. }: &Label| {
            target.runs_on(device) && *conditions == here && changed_header(headers).is_none()
        };
        let best = self.records_of(source_id, entries).filter(|(_, record)| serves(&record.label)).max_by_key(
            |(_, Record { label, symbols, .. })| (!label.target.is_generic(), symbols.len(), &label.target),
        );
        let Some((number, record)) = best else { return Ok(None) };
        let read = || lock(&self.reader).code(record).map_err(|why| unusable(&self.path, why));
        self.read.get_or_make(number, read).map(Some)
    }

    /// A sentence on why [`find`](Self::find) gave nothing, and what to do.
    pub fn lacks(&self, source_id: &str, entries: &[Entry], device: &Target) -> String {
        let labels = Vec::from_iter(self.records_of(source_id, entries).map(|(_, record)| &record.label));
        let fitting = Vec::from_iter(labels.iter().filter(|label| label.target.runs_on(device)));
        let here = conditions_here(device);
        let is_of_other_version = |record: &Record| record.label.library != LIBRARY_ID;
        let why = if let Some(header) = fitting.iter().find_map(|label| changed_header(&label.headers)) {
            format!("has code for it that is older than {header}")
        } else if let Some(label) = fitting.iter().find(|label| label.conditions != here) {
            let show = |all: &[String]| if all.is_empty() { "no added options".into() } else { all.join(" and ") };
            format!("has it compiled with {}, and this process has {}", show(&label.conditions), show(&here))
        } else if fitting.is_empty() && !labels.is_empty() {
            let targets = BTreeSet::from_iter(labels.iter().map(|label| label.target.to_string()));
            format!("has it only for {}", Vec::from_iter(targets).join(", "))
        } else if !self.index.records.iter().any(|record| record.label.target.runs_on(device)) {
            format!("has no code at all for {device}")
        } else if self.index.records.iter().all(is_of_other_version) {
            format!("is of hipkern {}, and this program of {LIBRARY_ID}", self.index.records[0].label.library)
        } else {
            "has no code for this source, with these options and arguments".to_owned()
        };
        let advice = format!("run this program for {device} where there is a compiler, and export that cache");
        format!("The bundle {} {why} ({advice})", self.path.display())
    }

    fn records_of(&self, source_id: &str, entries: &[Entry]) -> impl Iterator<Item = (usize, &Record)> {
        let ids = Vec::from_iter(entries.iter().map(Entry::id));
        let numbers = self.numbers.get(source_id).into_iter().flatten();
        let records = numbers.map(|number| (*number, &self.index.records[*number]));
        records.filter(move |(_, record)| ids.iter().all(|id| record.symbols.iter().any(|(other, _)| other == id)))
    }
}

fn conditions_here(device: &Target) -> Vec<String> {
    conditions(device.vendor(), |name| std::env::var_os(name))
}

fn unusable(path: &Path, why: io::Error) -> Error {
    let path = path.display();
    match why.raw_os_error() {
        Some(_) => {
            let advice = "set HIPKERN_BUNDLE to a file from `hipkern cache export` that this machine can read";
            error!(InvalidInput, "cannot read the bundle {path}: {}; {advice}", why.kind()).with_source(why)
        }
        None => error!(InvalidInput, "cannot use the bundle {path}, which HIPKERN_BUNDLE names: {why}"),
    }
}

/// The name and the code of each record of the bundle that is `bytes`.
pub(crate) fn all_in(bytes: &[u8]) -> Result<Vec<(String, CodeObject)>> {
    let read = || -> io::Result<_> {
        let (mut reader, index) = Reader::open(Cursor::new(bytes))?;
        index.records.iter().map(|record| Ok((record.label.name.clone(), reader.code(record)?))).collect()
    };
    read().map_err(|why| error!(InvalidCodeObject, "{why}"))
}
