//! Keeps winners. Each is a line of text: its key, its values, and words for people.
//!
//! In the cache, that text has an entry of its own, whose name also follows the compiler. What is exported does
//! not, since production may have none.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::Tuner;
use super::report::Report;
use crate::compile::cache::Cache;
use crate::compile::exported::Bundle;
use crate::compile::toolchain::Toolchain;
use crate::device::Device;
use crate::error::{Result, bail};
use crate::runtime::Part;
use crate::settings::{self, Settings};
use crate::sync::lock;
use crate::wire::Digest;

/// The first line, with the format's version.
const HEAD: &str = "hipkern-tuning 1";
/// How the names of the cache's entries start, so that they can be listed.
const PREFIX: &str = "77696e6e";
const KEY_LENGTH: usize = 32;

/// The rest of each line, by its key.
type Lines = BTreeMap<String, String>;

/// Those that this process has found, read or imported.
#[derive(Default)]
struct Winners(Mutex<Lines>);

impl Part for Winners {}

/// What a winner holds for: a kind of device, a source with its other generics, and a bucket of sizes.
pub(super) struct Key {
    key: String,
    device: Device,
    /// Its line in the bundle.
    bundled: Option<String>,
}

impl Key {
    pub fn new(tuner: &Tuner, device: Device, bucket: u64, settings: &Settings) -> Result<Self> {
        let target = device.target();
        let mut digest = Digest::default();
        // Features such as `xnack` differ between nodes of one kind, and any winner is right on all of them.
        digest.add(device.name()).add(target.processor()).add(target.wave_size().to_le_bytes());
        digest.add(bucket.to_le_bytes());
        for kernel in &tuner.candidates {
            digest.add(kernel.name());
        }
        // Translating them all would slow each start. They differ only in their constants.
        if let Some(build) = tuner.candidates.iter().find_map(|kernel| kernel.build(target).ok()) {
            digest.add(&build.plan.source_id);
        }
        let key = digest.finish();
        let bundled = match Bundle::of(settings)? {
            Some(bundle) => parse(bundle.winners())?.remove(&key),
            None => None,
        };
        Ok(Self { key, device, bundled })
    }

    fn entry(&self) -> String {
        let compiler = Toolchain::find(self.device.vendor()).map_or("", |toolchain| &toolchain.identity);
        PREFIX.to_owned() + &Digest::default().add(&self.key).add(compiler).finish()[PREFIX.len()..]
    }

    /// The values of its winner, if that is known.
    pub fn winner(&self, settings: &Settings) -> Option<String> {
        let known = lock(&Winners::get().0).get(&self.key).or(self.bundled.as_ref()).cloned();
        let line = known.or_else(|| {
            let line = parse(&Cache::open(settings)?.read::<String>(&self.entry())?).ok()?.remove(&self.key)?;
            lock(&Winners::get().0).insert(self.key.clone(), line.clone());
            Some(line)
        })?;
        line.split_whitespace().next().map(String::from)
    }

    pub fn keep(&self, values: &str, report: &Report, settings: &Settings) {
        let line = format!("{values} {} on {}, for {}", report.kernel, report.device, report.sizes);
        let text = print(&Lines::from([(self.key.clone(), line.clone())]));
        lock(&Winners::get().0).insert(self.key.clone(), line);
        if let Some(Err(why)) = Cache::open(settings).map(|cache| cache.write(&self.entry(), &text)) {
            log::warn!("cannot keep the winner of `{}` in the cache: {why}", report.kernel);
        }
    }
}

fn print(lines: &Lines) -> String {
    lines.iter().fold(format!("{HEAD}\n"), |text, (key, rest)| format!("{text}{key} {rest}\n"))
}

fn parse(text: &str) -> Result<Lines> {
    let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let mut lines = numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let head = lines.next().map_or("", |(_, line)| line);
    if !head.split_whitespace().eq(HEAD.split(' ')) {
        bail!(InvalidInput, "a text of winners starts with `{HEAD}`, and this one with `{head}`; export it again");
    }
    let mut all = Lines::new();
    // Several exports may follow each other.
    for (number, line) in lines.filter(|(_, line)| *line != head) {
        let (key, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let has_values = rest.split_whitespace().next().is_some_and(|values| values.contains('='));
        if key.len() != KEY_LENGTH || !key.bytes().all(|byte| byte.is_ascii_hexdigit()) || !has_values {
            bail!(
                InvalidInput,
                "line {number} of the winners is no key with values: `{line}`; remove it, or export them again"
            );
        }
        all.insert(key.to_owned(), rest.trim().to_owned());
    }
    Ok(all)
}

/// The winners of this process and those in the cache, as text for [`import`].
///
/// # Errors
///
/// If an environment variable has a value that makes no sense.
pub fn export() -> Result<String> {
    let mut all = Lines::new();
    if let Some(cache) = Cache::open(&*Settings::shared()?) {
        all.extend(cache.keys(PREFIX).into_iter().filter_map(|key| parse(&cache.read::<String>(&key)?).ok()).flatten());
    }
    all.extend(lock(&Winners::get().0).clone());
    Ok(print(&all))
}

/// Takes the winners in `text`, ahead of those in the bundle and the cache: `import(include_str!("winners.txt"))` embeds them.
///
/// A winner serves the kind of device, the source and the version of hipkern that it was found with.
///
/// # Errors
///
/// If the text is damaged or of another version. Then none is taken.
pub fn import(text: &str) -> Result<()> {
    let all = parse(text)?;
    lock(&Winners::get().0).extend(all);
    settings::start_epoch();
    Ok(())
}
