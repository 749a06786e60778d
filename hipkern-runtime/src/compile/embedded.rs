//! Code that build.rs compiled into the executable.
//!
//! A crate's archive is a list of [`Record`]s, sealed by [`crate::wire::seal`]. Code is found by the
//! hash of its program. The headers that it read from outside the crate are checked beside that.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::abi::Declared;
use crate::object::{CodeObject, Dependency, Origin};
use crate::program::Entry;
use crate::runtime::Part;
use crate::target::Target;
use crate::wire::{Bytes, Wire, seal, unseal, wire};

pub(crate) const MAGIC: &[u8; 8] = b"hipkernE";
const VERSION: u64 = 2;

/// A crate's archive.
pub struct ArchiveEntry(pub &'static &'static [u8]);

inventory::collect!(ArchiveEntry);

pub(crate) struct Record {
    code: Code,
    /// Its variables, so that their types can be checked with no compiler.
    declared: Vec<Declared>,
    /// The user's headers on disk that it was compiled from, and where others would take their place.
    dependencies: Vec<Dependency>,
}
wire!(struct Record { code, declared, dependencies });

/// All that a record had in version 1.
struct Code {
    name: String,
    source_id: String,
    target: String,
    symbols: Vec<(String, String)>,
    bytes: Bytes,
}
wire!(struct Code { name, source_id, target, symbols, bytes });

impl Record {
    /// `source_id` is that of the program as it will be asked for at run time.
    pub fn new(
        name: &str,
        source_id: String,
        code: &CodeObject,
        declared: Vec<Declared>,
        dependencies: Vec<Dependency>,
    ) -> Self {
        let bytes = Bytes(code.bytes.to_vec());
        let code = Code {
            name: name.to_owned(),
            source_id,
            target: code.target.to_string(),
            symbols: code.symbols.clone(),
            bytes,
        };
        Self { code, declared, dependencies }
    }
}

/// The archive of `records`, whose order does not matter.
pub(crate) fn archive(mut records: Vec<Record>) -> Vec<u8> {
    let identity = |Record { code, .. }: &Record| (code.source_id.clone(), code.target.clone(), code.symbols.clone());
    records.sort_by_cached_key(|record| (identity(record), record.code.name.clone()));
    records.dedup_by_key(|record| identity(record));
    seal(MAGIC, VERSION, &records.to_bytes())
}

fn records(bytes: &[u8]) -> Option<Vec<Record>> {
    let bare = |code: Code| Record { code, declared: Vec::new(), dependencies: Vec::new() };
    let first_version = || Some(Vec::<Code>::from_bytes(unseal(MAGIC, 1, bytes)?)?.into_iter().map(bare).collect());
    unseal(MAGIC, VERSION, bytes).and_then(Wire::from_bytes).or_else(first_version)
}

/// The name, the source id and the code of each record of the archive that starts `bytes`, if one does.
pub(crate) fn read(bytes: &[u8]) -> Option<Vec<(String, String, CodeObject)>> {
    let open = |Record { code, declared, dependencies }: Record| {
        let object = CodeObject::new(&code.bytes.0, code.target.parse().ok()?, Origin::Embedded, code.symbols);
        Some((code.name, code.source_id, CodeObject { declared: Some(declared), dependencies, ..object }))
    };
    Some(records(bytes)?.into_iter().filter_map(open).collect())
}

/// All embedded code.
struct Index {
    by_source_id: HashMap<String, Vec<CodeObject>>,
    /// The name and the target of each.
    names: BTreeSet<(String, Target)>,
}

impl Part for Index {}

impl Default for Index {
    fn default() -> Self {
        let mut index = Self { by_source_id: HashMap::new(), names: BTreeSet::new() };
        for ArchiveEntry(archive) in inventory::iter::<ArchiveEntry> {
            let Some(records) = read(archive) else {
                log::warn!(
                    "an embedded archive is damaged, or is of a later hipkern; its kernels will be compiled again"
                );
                continue;
            };
            for (name, source_id, code) in records {
                index.names.insert((name, code.target.clone()));
                index.by_source_id.entry(source_id).or_default().push(code);
            }
        }
        index
    }
}

/// All embedded code of the program with `source_id`.
pub(crate) fn all<'a>(source_id: &str) -> &'a [CodeObject] {
    Index::get().by_source_id.get(source_id).map_or(&[], Vec::as_slice)
}

/// The embedded code of the program with `source_id` that has `entries` and runs on `device`.
pub(crate) fn find(source_id: &str, entries: &[Entry], device: &Target) -> Option<&'static CodeObject> {
    best(all(source_id), entries, device)
}

/// The one of `all` that has `entries` and runs on `device`. Code for the processor itself goes before code for its family.
pub(crate) fn best<'a>(
    all: impl IntoIterator<Item = &'a CodeObject>,
    entries: &[Entry],
    device: &Target,
) -> Option<&'a CodeObject> {
    let has_entries = |code: &CodeObject| entries.iter().all(|entry| code.symbol(&entry.id()).is_some());
    let found = all.into_iter().filter(|code| code.target.runs_on(device) && has_entries(code));
    // Every kernel of a file must choose the same one, whatever the order of the archives.
    found.max_by_key(|code| (!code.target.is_generic(), code.symbols.len(), &code.target, &code.symbols))
}

/// One of `headers` that differs now from what code was compiled from. One that this machine lacks does not.
pub(crate) fn changed_header(headers: &[Dependency]) -> Option<&str> {
    let has_changed = |file: &&Dependency| Path::new(&file.path).is_file() && !file.is_unchanged();
    headers.iter().find(has_changed).map(|file| file.path.as_str())
}

/// Whether code for `device` was embedded from some program called `name`.
pub(crate) fn has_name(name: &str, device: &Target) -> bool {
    Index::get().names.iter().any(|(other, target)| other == name && target.runs_on(device))
}

/// The targets of all embedded code.
pub(crate) fn targets() -> BTreeSet<&'static Target> {
    Index::get().names.iter().map(|(_, target)| target).collect()
}

#[test]
fn an_archive_of_the_first_version_opens() {
    let count = |count: usize| (count as u64).to_le_bytes().to_vec();
    let text = |text: &str| [count(text.len()), text.into()].concat();
    let fields = [count(1), text("k"), text("id"), text("gfx90a"), count(1), text("k()"), text("_Z1kv"), text("code")];
    let [(name, source_id, code)] = &read(&seal(MAGIC, 1, &fields.concat())).unwrap()[..] else { panic!() };
    assert_eq!([name, source_id, &code.target.to_string()], ["k", "id", "gfx90a"]);
    assert_eq!((code.symbol("k()"), code.bytes()), (Some("_Z1kv"), &b"code"[..]));
}
