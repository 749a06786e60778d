//! Makes a bundle of what the cache holds.

use std::collections::BTreeMap;
use std::path::Path;

use super::format::{Record, Writer};
use crate::compile::cache::Cache;
use crate::compile::compiled::Compiled;
use crate::compile::describe;
use crate::compile::embedded::changed_header;
use crate::error::{Result, bail, error};
use crate::files;
use crate::settings::Settings;

/// What [`export_cache`](crate::inspect::export_cache) wrote.
///
/// ```
/// use hipkern::inspect::{cache_usage, export_cache};
/// use hipkern::prelude::*;
///
/// let folder = tempfile::tempdir().unwrap();
/// let mut settings = hipkern::Settings::current()?;
/// settings.cache_dir = Some(folder.path().join("cache")); // a new one, so that the bundle has nothing else
/// settings.apply();
/// assert_eq!(cache_usage()?.entries, 0);
///
/// Program::new("idle.hip", "__global__ void idle() {}").compile(&"cpu".parse()?)?;
/// assert!(cache_usage()?.bytes > 0);
/// let exported = export_cache(folder.path().join("kernels.bundle"))?;
/// assert_eq!((exported.targets["cpu"], exported.winners), (1, 0));
/// # Ok::<(), hipkern::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// How many code objects each target has, by its name.
    pub targets: BTreeMap<String, usize>,
    /// How many winners of tuning there are.
    pub winners: usize,
    /// The size of the file.
    pub bytes: u64,
}

/// `winners` is a line that names their format, and then a line for each.
pub(crate) fn export(path: &Path, winners: String, settings: &Settings) -> Result<Exported> {
    let shown = path.display();
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        bail!(InvalidInput, "{shown} is there and is no plain file; give the name of the file to write");
    }
    let (Some(folder), Some(cache)) = (&settings.cache_dir, Cache::open(settings)) else {
        bail!(
            InvalidInput,
            "there is no cache to export; set HIPKERN_CACHE_DIR to a folder that only you can write to"
        );
    };
    let mut writer = Writer::default();
    let records = records(&cache, &mut writer);
    let mut exported = Exported { targets: BTreeMap::new(), winners: winners.lines().skip(1).count(), bytes: 0 };
    if records.is_empty() && exported.winners == 0 {
        bail!(
            InvalidInput,
            "the cache in {} has nothing to export; first run the program with that cache, where there is a compiler",
            folder.display()
        );
    }
    for record in &records {
        *exported.targets.entry(record.label.target.to_string()).or_default() += 1;
    }
    let written = files::replace(path, 0o444, |file| {
        exported.bytes = writer.finish(records, winners, file)?;
        file.sync_all()
    });
    written.map_err(|why| {
        error!(InvalidInput, "cannot write {shown}: {}; choose a folder of yours that has room", why.kind())
            .with_source(why)
    })?;
    Ok(exported)
}

/// Those of the code that is current, in an order that depends only on what it is for.
fn records(cache: &Cache, writer: &mut Writer) -> Vec<Record> {
    let mut latest = BTreeMap::new();
    // Where two compilers have made the same, the later entry stands.
    for key in cache.keys("") {
        let Some(Compiled { code, symbols, dependencies, label: Some(label), .. }) = cache.read(&key) else { continue };
        // A node may lack the header, and so could not tell.
        if let Some(header) = changed_header(&label.headers) {
            log::warn!("leaving out code of `{}` for {} that is older than {header}", label.name, label.target);
            continue;
        }
        let declared = cache.read(&describe::note_key(&label.source_id, &code.0, &dependencies));
        let purpose = (label.source_id.clone(), label.target.clone(), label.conditions.clone(), symbols.clone());
        latest.insert(purpose, (label, symbols, declared, code));
    }
    let records = latest.into_values();
    records
        .map(|(label, symbols, declared, code)| Record { label, symbols, declared, place: writer.add(&code.0) })
        .collect()
}
