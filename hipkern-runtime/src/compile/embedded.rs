//! Code that build.rs compiled into the executable.
//!
//! A crate's archive is a list of [`Record`]s, sealed by [`crate::wire::seal`]. Code is found by
//! the hash of its program, so it cannot be stale.

use std::collections::{BTreeSet, HashMap};

use crate::object::{CodeObject, Origin};
use crate::program::{Entry, Program};
use crate::runtime::Part;
use crate::target::Target;
use crate::wire::{Bytes, Wire, seal, unseal, wire};

pub(crate) const MAGIC: &[u8; 8] = b"hipkernE";
const VERSION: u64 = 1;

/// Each crate's archive. The name is global, so an incompatible release must change its number.
#[linkme::distributed_slice]
pub static HIPKERN_ARCHIVES_1: [&[u8]];

pub(crate) struct Record {
    name: String,
    source_id: String,
    target: String,
    symbols: Vec<(String, String)>,
    code: Bytes,
}
wire!(struct Record { name, source_id, target, symbols, code });

impl Record {
    /// `source_id` is that of the program as it will be asked for at run time.
    pub fn new(name: &str, source_id: String, code: &CodeObject) -> Self {
        let (target, symbols) = (code.target.to_string(), code.symbols.clone());
        Self { name: name.to_owned(), source_id, target, symbols, code: Bytes(code.bytes.to_vec()) }
    }
}

/// The archive of `records`, whose order does not matter.
pub(crate) fn archive(mut records: Vec<Record>) -> Vec<u8> {
    let key = |record: &Record| {
        (record.source_id.clone(), record.target.clone(), record.symbols.clone(), record.name.clone())
    };
    records.sort_by_cached_key(key);
    records.dedup_by(|a, b| a.source_id == b.source_id && a.target == b.target && a.symbols == b.symbols);
    seal(MAGIC, VERSION, &records.to_bytes())
}

/// The name, the source id and the code of each record of the archive that starts `bytes`, if one does.
pub(crate) fn read(bytes: &[u8]) -> impl Iterator<Item = (String, String, CodeObject)> + use<> {
    let records = unseal(MAGIC, VERSION, bytes).and_then(Vec::<Record>::from_bytes);
    records.into_iter().flatten().filter_map(|Record { name, source_id, target, symbols, code }| {
        Some((name, source_id, CodeObject::new(&code.0, target.parse().ok()?, Origin::Embedded, symbols)))
    })
}

/// All embedded code, by source id.
struct Index(HashMap<String, Vec<CodeObject>>);

impl Part for Index {}

impl Default for Index {
    fn default() -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for (_, source_id, code) in HIPKERN_ARCHIVES_1.iter().flat_map(|bytes| read(bytes)) {
            index.entry(source_id).or_default().push(code);
        }
        Self(index)
    }
}

/// The embedded code of `program` that has all of `entries` and runs on `device`.
pub(crate) fn find(program: &Program, entries: &[Entry], device: &Target) -> Option<CodeObject> {
    let has_entries = |code: &&CodeObject| entries.iter().all(|entry| code.symbol(&entry.id()).is_some());
    let found =
        Index::get().0.get(&program.source_id())?.iter().filter(|code| code.target.runs_on(device)).filter(has_entries);
    // Every kernel of a file must choose the same one, whatever the order of the archives.
    found.max_by_key(|code| (code.symbols.len(), &code.target, &code.symbols)).cloned()
}

/// The targets of all embedded code.
pub(crate) fn targets() -> BTreeSet<&'static Target> {
    Index::get().0.values().flatten().map(|code| &code.target).collect()
}
