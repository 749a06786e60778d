//! What the cache stores of a compile.

use std::env;
use std::ffi::OsString;
use std::sync::Arc;

use super::toolchain::Toolchain;
use super::{compiler, generic};
use crate::object::{CodeObject, Dependency, Origin};
use crate::program::{Entry, LIBRARY_ID, Program};
use crate::target::{Target, Vendor};
use crate::wire::{Bytes, Wire, wire};

/// That of a [`Label`], which follows the other fields if there is one.
const LABEL_VERSION: u64 = 1;

/// Like its key, it has none of the places in the user's files.
pub(super) struct Compiled {
    pub code: Bytes,
    pub symbols: Vec<(String, String)>,
    pub log: String,
    /// The unit's text if there is a log, which then quotes it.
    pub text: String,
    pub dependencies: Vec<Dependency>,
    /// Whether those are all that it depends on. It is stored only then.
    pub is_complete: bool,
    /// Only code that has one can be exported.
    pub label: Option<Label>,
}

impl Compiled {
    pub fn is_current(&self) -> bool {
        self.is_complete && self.dependencies.iter().all(Dependency::is_unchanged)
    }
}

impl Wire for Compiled {
    fn put(&self, out: &mut Vec<u8>) {
        self.code.put(out);
        self.symbols.put(out);
        self.log.put(out);
        self.text.put(out);
        self.dependencies.put(out);
        if let Some(label) = &self.label {
            LABEL_VERSION.put(out);
            label.put(out);
        }
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some(Self {
            code: Wire::take(input)?,
            symbols: Wire::take(input)?,
            log: Wire::take(input)?,
            text: Wire::take(input)?,
            dependencies: Wire::take(input)?,
            is_complete: true,
            label: match u64::take(input) {
                None => None,
                Some(LABEL_VERSION) => Some(Wire::take(input)?),
                Some(_) => return None,
            },
        })
    }
}

/// What code is for, in terms that hold on a machine with no compiler.
pub(super) struct Label {
    /// The program's, for messages.
    pub name: String,
    /// The version of hipkern, for messages. The source id covers it.
    pub library: String,
    pub source_id: String,
    pub target: Target,
    /// See [`conditions`].
    pub conditions: Vec<String>,
    /// The user's headers on disk, and where others would take their place.
    pub headers: Vec<Dependency>,
}
wire!(struct Label { name, library, source_id, target, conditions, headers });

impl Label {
    /// `None` for code that only answers a question, and for a family's that would be wrong on a member.
    pub fn new(program: &Program, target: &Target, toolchain: &Toolchain, read: &[Dependency]) -> Option<Self> {
        let tells_members_apart = || {
            let mut code = CodeObject::new(&[], target.clone(), Origin::Compiled, Vec::new());
            code.program = Some(Arc::new(program.clone()));
            code.dependencies = read.to_vec();
            generic::processor_test(&code).is_some()
        };
        if !program.entries.iter().all(Entry::is_kernel) || (target.is_generic() && tells_members_apart()) {
            return None;
        }
        let as_found = |name: &str| toolchain.environment.iter().find(|(other, _)| *other == name)?.1.clone();
        Some(Self {
            name: program.name.clone(),
            library: LIBRARY_ID.to_owned(),
            source_id: program.source_id(),
            target: target.clone(),
            conditions: conditions(target.vendor(), as_found),
            headers: toolchain.users_headers(program, read),
        })
    }
}

/// What decides the meaning of code besides its program and its target: the variables that give the compiler more
/// options, and the CPU's instruction set. Variables that only say where things are do not count.
pub(super) fn conditions(vendor: Vendor, value_of: impl Fn(&str) -> Option<OsString>) -> Vec<String> {
    let is_option = |name: &&&str| name.ends_with("_OPTIONS_APPEND") || name.starts_with("GPU_ENABLE_");
    let show = |name: &&str| Some(format!("{name}={}", value_of(name).filter(|value| !value.is_empty())?.display()));
    let options = compiler::of(vendor).variables().iter().filter(is_option).filter_map(show);
    options.chain((vendor == Vendor::Cpu).then(|| format!("an {} processor", env::consts::ARCH))).collect()
}

#[test]
fn an_entry_with_no_label_opens() {
    let count = |count: usize| (count as u64).to_le_bytes().to_vec();
    let text = |text: &str| [count(text.len()), text.into()].concat();
    let fields = [text("code"), count(1), text("k()"), text("_Z1kv"), text("log"), text("unit"), count(0)];
    let compiled = Compiled::from_bytes(&fields.concat()).unwrap();
    assert_eq!((&compiled.code.0[..], &*compiled.symbols[0].1, &*compiled.text), (&b"code"[..], "_Z1kv", "unit"));
    assert!(compiled.label.is_none());
}
