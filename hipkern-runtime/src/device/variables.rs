//! Keeps a variable one variable, though each module of its file or function has a copy.
//!
//! Each instance that was not listed, and each set of options, is a module of its own. Before one of
//! them runs, it is given the variables that another has written since, or that the host has.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use once_cell::sync::OnceCell;

use super::access::{Access, Mode};
use super::allocation::{Allocation, Kind, Share};
use super::module::Image;
use super::{Device, Stream};
use crate::abi::{Declared, Ty};
use crate::compile::describe;
use crate::error::{Result, bail};
use crate::object::{CodeObject, Variable};
use crate::sync::lock;

/// The variables of one file or function, on one device.
pub(super) struct Scope {
    /// It stands for them in ordering and in the flow of faults, with one byte for each name.
    allocation: Arc<Allocation>,
    _share: Share,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    names: HashMap<String, Name>,
    /// The id of an image whose copies are all current, and are the only ones where it can write them.
    current: Option<usize>,
}

#[derive(Default)]
struct Name {
    byte: u64,
    /// Copies can differ in size or in their first value, and are then different variables.
    values: Vec<Value>,
}

struct Value {
    bytes: usize,
    origin: Origin,
    /// The addresses of the copies that have it. With none, every copy has its first value.
    holders: Vec<u64>,
}

#[derive(PartialEq)]
enum Origin {
    /// The modules of this class share it.
    Class(String),
    /// The host has written it, as elements of this type. Every module must see that.
    Host(Ty),
}

impl Scope {
    pub fn new(device: Device) -> Self {
        let allocation = Allocation::new(device, Kind::Variables, 0, u32::MAX as usize, None);
        Self { _share: Share::new(&allocation), allocation, state: Mutex::default() }
    }
}

impl State {
    fn name(&mut self, name: &str) -> &mut Name {
        if !self.names.contains_key(name) {
            self.names.insert(name.to_owned(), Name { byte: self.names.len() as u64, values: Vec::new() });
        }
        self.names.get_mut(name).expect("it was just added")
    }
}

/// The variables of one module.
pub(super) struct Variables {
    scope: Arc<Scope>,
    /// Modules of one class were compiled from the same text and macros, so their variables have the
    /// same types and first values. Between classes, only what the host writes is shared.
    class: String,
    all: Vec<Variable>,
    /// What the compiler says of them. That takes a compile, so it is asked only when it matters.
    declared: OnceCell<Vec<Declared>>,
    /// The id of the first queue that launched a kernel of the module.
    first_queue: AtomicUsize,
    /// The addresses of the copies, by the image's id and the variable's index.
    addresses: Mutex<HashMap<(usize, usize), Option<u64>>>,
}

impl Variables {
    pub fn new(scope: Arc<Scope>, class: String, all: Vec<Variable>) -> Self {
        Self {
            scope,
            class,
            all,
            declared: OnceCell::new(),
            first_queue: AtomicUsize::new(0),
            addresses: Mutex::default(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().filter_map(|variable| variable.name.as_deref())
    }

    /// The index of the variable `name`, and its size.
    pub fn find(&self, name: &str) -> Option<(usize, usize)> {
        let index = self.all.iter().position(|variable| variable.name.as_deref() == Some(name))?;
        Some((index, self.all[index].bytes))
    }

    pub fn declared(&self, code: &CodeObject) -> &[Declared] {
        self.declared.get_or_init(|| describe::variables(code))
    }

    /// Whether no kernel can write `variable`, as far as is known without a compile.
    fn is_constant(&self, variable: &Variable) -> bool {
        let mut declared = self.declared.get().into_iter().flatten();
        variable.is_constant || declared.any(|one| Some(&one.name) == variable.name.as_ref() && one.is_constant)
    }

    /// Whether no kernel can write any of them.
    pub fn are_constant(&self, code: &CodeObject) -> bool {
        self.declared(code);
        self.all.iter().all(|variable| self.is_constant(variable))
    }

    /// What a launch does to the variables that have names.
    pub fn access(&self, code: &CodeObject, stream: &Stream, is_recorded: bool) -> Option<Access<'_>> {
        let mut named = self.all.iter().filter(|variable| variable.name.is_some()).peekable();
        named.peek()?;
        // On one stream, a write costs no more than a read.
        let first = self.first_queue.compare_exchange(0, stream.queue.id(), Ordering::Relaxed, Ordering::Relaxed);
        let is_writable = |variable: &Variable| !self.is_constant(variable);
        if (is_recorded || first.is_err_and(|first| first != stream.queue.id())) && named.clone().any(is_writable) {
            self.declared(code);
        }
        Some(self.scope.allocation.whole().access(if named.any(is_writable) { Mode::Update } else { Mode::Read }))
    }

    /// What the host does to the variable at `index`.
    pub fn host_access(&self, index: usize, mode: Mode) -> Access<'_> {
        let byte = lock(&self.scope.state).name(self.name(index)).byte;
        // A launch stands for a write to all variables, which this one cannot have had.
        if self.is_constant(&self.all[index]) {
            self.scope.allocation.provenance.clear(&(byte..byte + 1));
        }
        Access { allocation: &self.scope.allocation, start: byte, end: byte + 1, mode }
    }

    fn name(&self, index: usize) -> &str {
        self.all[index].name.as_deref().unwrap_or_default()
    }

    /// Where `image` has its copy of the variable at `index`, unless the driver does not say.
    pub fn address(&self, image: &Image, index: usize) -> Result<Option<u64>> {
        let mut addresses = lock(&self.addresses);
        if let Some(known) = addresses.get(&(image.id(), index)) {
            return Ok(*known);
        }
        let found = image.variable(&self.all[index].symbol)?.filter(|(_, bytes)| *bytes == self.all[index].bytes);
        Ok(*addresses.entry((image.id(), index)).or_insert(found.map(|(address, _)| address)))
    }

    /// Says that the host has written elements of `ty` to the copy at `address`. The caller holds the gate.
    pub fn note_write(&self, index: usize, address: u64, ty: Ty) {
        let bytes = self.all[index].bytes;
        let mut state = lock(&self.scope.state);
        state.current = None;
        let values = &mut state.name(self.name(index)).values;
        values.retain(|value| value.bytes != bytes);
        values.push(Value { bytes, origin: Origin::Host(ty), holders: vec![address] });
    }

    /// Readies `image` for a launch on `stream`. The caller holds the gate.
    pub fn bring_all(&self, code: &CodeObject, image: &Image, stream: &Stream) -> Result<()> {
        if lock(&self.scope.state).current == Some(image.id()) {
            return Ok(());
        }
        for index in (0..self.all.len()).filter(|index| self.all[*index].name.is_some()) {
            self.bring(code, image, index, stream)?;
        }
        lock(&self.scope.state).current = Some(image.id());
        Ok(())
    }

    /// Gives `image` the current value of the variable at `index`. The caller holds the gate.
    pub fn bring(&self, code: &CodeObject, image: &Image, index: usize, stream: &Stream) -> Result<()> {
        let variable = &self.all[index];
        let name = self.name(index);
        let Some(address) = self.address(image, index)? else { return Ok(()) };
        let mut state = lock(&self.scope.state);
        state.current = None;
        let Some(value) = self.value_of(variable, state.name(name))? else { return Ok(()) };

        if let Some(&from) = value.holders.first().filter(|_| !value.holders.contains(&address)) {
            let declared = self.declared(code);
            if let Origin::Host(ty) = &value.origin {
                describe::check_variable(code, declared, name, ty).map_err(|error| {
                    error
                        .reword(|why| format!("the host wrote `{name}` through another kernel, and for this one {why}"))
                })?;
            }
            // A table that is `const` has one value, and the CPU could not write it.
            if matches!(value.origin, Origin::Host(_)) || !self.is_constant(variable) {
                let all = std::iter::once(self.scope.allocation.whole().access(Mode::Write));
                let _ordered = stream.queue.order(stream.handle, all)?;
                // SAFETY: both are copies of one size, in images that are kept until the work on the variables has ended.
                unsafe { stream.device().driver().copy(address, from, variable.bytes, stream.handle)? };
            }
            value.holders.push(address);
        }
        if !self.is_constant(variable) {
            value.holders.clear();
            value.holders.push(address);
        }
        Ok(())
    }

    /// The value that this module's `variable` has a part in, if it is shared at all.
    fn value_of<'a>(&self, variable: &Variable, name: &'a mut Name) -> Result<Option<&'a mut Value>> {
        let values = &mut name.values;
        let is_written = |value: &Value| matches!(value.origin, Origin::Host(_));
        if let Some(index) = values.iter().position(|value| is_written(value) && value.bytes == variable.bytes) {
            return Ok(Some(&mut values[index]));
        }
        if let Some(other) = values.iter().find(|value| is_written(value)) {
            bail!(
                InvalidLaunch,
                "the host wrote {} bytes to `{}` through another kernel, and this one has {}; write it through this kernel's `global` too",
                other.bytes,
                variable.name.as_deref().unwrap_or_default(),
                variable.bytes
            );
        }
        // Its first value is an address in its own module.
        if variable.has_addresses {
            return Ok(None);
        }
        let is_own = |value: &Value| {
            value.bytes == variable.bytes && matches!(&value.origin, Origin::Class(class) if *class == self.class)
        };
        let index = values.iter().position(is_own).unwrap_or_else(|| {
            values.push(Value {
                bytes: variable.bytes,
                origin: Origin::Class(self.class.clone()),
                holders: Vec::new(),
            });
            values.len() - 1
        });
        Ok(Some(&mut values[index]))
    }
}
