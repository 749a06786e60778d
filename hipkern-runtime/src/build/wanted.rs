//! The kernels and programs to embed, and what each asks for on a target.

use crate::error::{Error, ErrorKind, Result, error};
use crate::kernel::{Kernel, kernels};
use crate::program::{Language, Program};
use crate::rust::tiles::Form;
use crate::target::{Target, Vendor};

pub(super) struct Wanted {
    /// Those that are linked and those that were named. Some may be both.
    pub kernels: Vec<Kernel>,
    named: Vec<Kernel>,
    /// With their texts, and their source ids.
    programs: Vec<(Program, String)>,
}

/// One code object that the running program may look for.
pub(super) struct Asked<'a> {
    pub source_id: String,
    pub program: &'a Program,
    /// The kernel whose usual form this is.
    pub kernel: Option<Kernel>,
}

impl Wanted {
    pub fn new(named: &[Kernel], programs: &[Program]) -> Result<Self> {
        let kernels = [&kernels(), named].concat();
        let with_id = |program: &Program| {
            let program = program.with_current_text()?.into_owned();
            let source_id = program.source_id();
            Ok((program, source_id))
        };
        Ok(Self { kernels, named: named.to_vec(), programs: programs.iter().map(with_id).collect::<Result<_>>()? })
    }

    pub fn is_empty(&self) -> bool {
        self.kernels.is_empty() && self.programs.is_empty()
    }

    /// What those that support `target` ask for there.
    pub fn on(&self, target: &Target) -> Result<Vec<Asked<'_>>> {
        let mut all = Vec::new();
        for kernel in self.kernels.iter().filter(|kernel| kernel.supports(target)) {
            for form in Form::usual(kernel.build(target)?.plan.sources().len()) {
                let plan = &kernel.build_as(target, form)?.plan;
                let kernel = (form == Form::default()).then_some(*kernel);
                all.push(Asked { source_id: plan.source_id.clone(), program: &plan.program, kernel });
            }
        }
        let programs = self.programs.iter().filter(|(program, _)| supports(program, target));
        all.extend(programs.map(|(program, id)| Asked { source_id: id.clone(), program, kernel: None }));
        Ok(all)
    }

    /// An error for each that build.rs named, and that supports none of `targets`.
    pub fn unsupported(&self, targets: &[Target]) -> Vec<Error> {
        let devices = Vec::from_iter(targets.iter().flat_map(Target::members).chain(targets.iter().cloned()));
        let kernels = self.named.iter().filter(|kernel| !devices.iter().any(|device| kernel.supports(device)));
        let programs = self.programs.iter().filter(|(one, _)| !devices.iter().any(|device| supports(one, device)));
        let names = kernels.map(Kernel::name).chain(programs.map(|(program, _)| program.name.clone()));
        names
            .map(|name| error!(Unsupported, "`{name}` supports none of the archs; add one that it is written for"))
            .collect()
    }
}

/// Assembly is for AMD alone, and for one processor if it names one. Not every target has the waves that a program asks for.
fn supports(program: &Program, target: &Target) -> bool {
    let lacks_waves =
        program.options.check(target, program.language).is_err_and(|why| why.kind() == ErrorKind::Unsupported);
    let assembles = || {
        let stated = program.text.lines().find_map(|line| line.trim_start().strip_prefix(".amdgcn_target"));
        let stated = stated.and_then(|rest| rest.split_once("--")?.1.split([':', '"']).next());
        target.vendor() == Vendor::Amd && stated.is_none_or(|processor| processor == target.processor())
    };
    !lacks_waves && (program.language != Language::Assembly || assembles())
}
