//! A kernel's resources and text, and its budget.

use super::Kernel;
use super::definition::location;
use crate::emit::Emit;
use crate::error::{Diagnostic, Location, Result, error};
use crate::object::CodeObject;
use crate::object::resources::Resources;
use crate::object::resources::budget::Budget;
use crate::program::Entry;
use crate::target::{Target, Vendor};

impl Kernel {
    /// Its registers, spills, memory and waves per SIMD on `target`. It needs no GPU.
    ///
    /// For a Rust body, they are those of the form that has all its checks.
    ///
    /// # Errors
    ///
    /// As [`compile`](Self::compile), or if the target is the CPU.
    pub fn resources(&self, target: &Target) -> Result<Resources> {
        let code = self.compile(target)?;
        Ok(self.pick(&code, code.resources()?)?.swap_remove(0))
    }

    /// Its source, IR, ISA or resources on `target`, as [`CodeObject::emit`] gives them. For a
    /// `file` kernel, the first three are those of the whole file.
    ///
    /// # Errors
    ///
    /// As [`compile`](Self::compile) and [`CodeObject::emit`].
    pub fn emit(&self, target: &Target, kind: Emit) -> Result<String> {
        match kind {
            Emit::Resources => Ok(format!("{}\n", self.resources(target)?)),
            _ => self.compile(target)?.emit(kind),
        }
    }

    /// The assignments of a Rust body, such as `total[0] += x`, that are atomic because threads may share their place.
    ///
    /// It needs no compiler.
    ///
    /// # Errors
    ///
    /// If the kernel has no variant for `target`, or its body cannot run on a device.
    pub fn atomic_assignments(&self, target: &Target) -> Result<Vec<Location>> {
        Ok(self.build(target)?.plan.findings.atomics.clone())
    }

    /// How its tiles are loaded and multiplied on `target`, and why not faster: a line for each pipeline and each product.
    ///
    /// That is for tensors that lie by rows. The first launch with other strides logs its own lines. It needs no compiler.
    ///
    /// # Errors
    ///
    /// As [`atomic_assignments`](Self::atomic_assignments).
    pub fn tile_paths(&self, target: &Target) -> Result<Vec<String>> {
        Ok(self.build(target)?.plan.findings.tiling.iter().flat_map(|tiling| tiling.report.clone()).collect())
    }

    /// Compares its code for `target` with its `budget(..)`, as build.rs does for each arch.
    ///
    /// A launch does not: with another compiler, slow code serves users better than none.
    ///
    /// # Errors
    ///
    /// As [`compile`](Self::compile), or [`Compile`](crate::ErrorKind::Compile) if it is over budget.
    pub fn check_budget(&self, target: &Target) -> Result<()> {
        self.within_budget(target, &self.compile(target)?)
    }

    fn has_budget(&self, target: &Target) -> bool {
        let stated = self.definition().recipe(target).is_ok_and(|recipe| recipe.budget != Budget::default());
        stated && target.vendor() != Vendor::Cpu
    }

    pub(crate) fn within_budget(&self, target: &Target, code: &CodeObject) -> Result<()> {
        if !self.has_budget(target) {
            return Ok(());
        }
        let (definition, name) = (self.definition(), self.name());
        let budget = &definition.recipe(target)?.budget;
        let forms = self.pick(code, code.recorded_resources()?)?;
        let Some(excesses) = forms.iter().map(|form| budget.excesses(form)).find(|excesses| !excesses.is_empty())
        else {
            return Ok(());
        };
        let message = format!("`{name}` is over its budget: {}", excesses.join("; "));
        let mut diagnostic = Diagnostic::error(message, Some(location(definition.site)));
        diagnostic.notes.push("make the kernel smaller, or change its `budget(..)`".into());
        Err(error!(Compile, "").of_compile(&name, target).with_diagnostics(vec![diagnostic]))
    }

    /// Its own among the resources of `code`, and then those of its proved form if it has one.
    pub(super) fn pick(&self, code: &CodeObject, all: Vec<Resources>) -> Result<Vec<Resources>> {
        let name = self.name();
        let plan = &self.build(code.target())?.plan;
        let own =
            |entry: &Entry| match all.iter().find(|kernel| Some(kernel.symbol.as_str()) == code.symbol(&entry.id())) {
                Some(found) => {
                    let own = Resources { name: name.clone(), ..found.clone() };
                    Ok(own.with_more_shared(plan.findings.placed_bytes, code.target()))
                }
                None => Err(error!(InvalidCodeObject, "the code lacks `{name}`")),
            };
        plan.program.entries.iter().map(own).collect()
    }
}
