//! Which installation a library was taken from, and why.

use std::fmt;
use std::path::Path;

use hipkern::Vendor;
use hipkern::inspect::{self, FoundBy, Installation};
use serde_json::{Value, json};

pub(super) struct Choice {
    taken: Installation,
    others: Vec<Installation>,
}

impl Choice {
    pub fn of(vendor: Vendor, library: &Path) -> Option<Self> {
        let mut others = inspect::installations(vendor);
        let index = others.iter().position(|found| library.parent() == Some(&found.folder))?;
        Some(Self { taken: others.remove(index), others })
    }

    pub fn json(&self) -> Value {
        json!({ "taken": json(&self.taken), "others": Vec::from_iter(self.others.iter().map(json)) })
    }
}

fn json(installation: &Installation) -> Value {
    let (kind, variable) = match installation.found_by {
        FoundBy::Loaded => ("loaded", None),
        FoundBy::Variable(name) => ("variable", Some(name)),
        FoundBy::Wheel(name) => ("wheel", Some(name)),
        FoundBy::Executable => ("executable", None),
        FoundBy::Installer => ("installer", None),
        FoundBy::System => ("system", None),
        _ => ("other", None),
    };
    let reason = installation.found_by.to_string();
    json!({ "folder": installation.folder.to_string_lossy(), "found_by": kind, "variable": variable, "reason": reason })
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "taken from {}, because {}", self.taken.folder.display(), self.taken.found_by)?;
        self.others.iter().try_for_each(|other| write!(f, "\nnot from {} ({})", other.folder.display(), other.found_by))
    }
}
