//! What an error says about a kernel. Streams and records hold only its number.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::error::Location;
use crate::program::SourceMap;
use crate::sync::lock;

#[derive(Clone)]
pub(crate) struct Label {
    pub name: String,
    /// The places of the kernel's checks, by the numbers that its code has for them.
    pub sites: Vec<Location>,
}

/// A kernel that reports through its module, which cannot say which of its kernels failed.
#[derive(Clone, Copy)]
pub(in crate::device) struct Suspect<'a> {
    pub label: u32,
    /// Where the module's `assert`s are.
    pub map: &'a Arc<SourceMap>,
}

/// The labels of one device.
#[derive(Default)]
pub(in crate::device) struct Labels(Mutex<Numbered>);

#[derive(Default)]
struct Numbered {
    all: Vec<Label>,
    by_name: HashMap<String, Vec<u32>>,
}

impl Labels {
    /// The number of this label. Equal labels share one, so loading a module again costs nothing.
    pub fn intern(&self, new: Label) -> u32 {
        let Numbered { all, by_name } = &mut *lock(&self.0);
        let numbers = by_name.entry(new.name.clone()).or_default();
        numbers.iter().copied().find(|number| all[*number as usize].sites == new.sites).unwrap_or_else(|| {
            numbers.push(all.len() as u32);
            all.push(new);
            all.len() as u32 - 1
        })
    }

    pub fn name(&self, number: u32) -> String {
        lock(&self.0).all.get(number as usize).map_or("?".into(), |label| label.name.clone())
    }

    pub fn site(&self, number: u32, site: u32) -> Option<Location> {
        lock(&self.0).all.get(number as usize)?.sites.get(site as usize).cloned()
    }
}
