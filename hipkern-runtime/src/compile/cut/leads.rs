//! Says what becomes of each `#include` once the host code is cut.

use hipkern_source::{Include, Mention};

use super::file::File;
use super::host;
use crate::compile::sources::{Owner, Place, Source, Sources};

/// How the headers start that a device can use, of those among the system's.
const FOR_DEVICES: [&str; 5] = ["Eigen/", "cub/", "glm/", "hip", "roc"];

/// Where an `#include` leads.
pub(super) enum Lead {
    /// To the user's file at this place among those that are cut.
    Own(usize),
    Library,
    Sdk,
    /// To a header of PyTorch, whether it is installed or not.
    Torch,
    /// To one that only a host can use, likewise.
    Host,
    Missing(String),
}

/// The indices of the sources that are cut. The main text and the defines come first.
pub(super) fn own(sources: &Sources) -> Vec<usize> {
    sources.reached(|_, include, to| to.place.is_users() && !is_torchs(include, Some(to)))
}

fn is_torchs(include: &Include, to: Option<&Source>) -> bool {
    host::is_torch_header(&include.name) && !to.is_some_and(|to| matches!(to.place, Place::Program(_)))
}

/// The leads of each of the sources `own`, which are `files`, by the indices of their directives.
pub(super) fn of_all(sources: &Sources, own: &[usize], files: &[File]) -> Vec<Vec<(usize, Lead)>> {
    let mut places = vec![0; sources.all().len()];
    own.iter().enumerate().for_each(|(place, number)| places[*number] = place);
    let lead = |include: &Include, to: Option<usize>| {
        let name = &include.name;
        let source = to.map(|to| &sources.all()[to]);
        let suits = FOR_DEVICES.iter().any(|start| name.starts_with(start));
        match source.map(|source| &source.place) {
            _ if is_torchs(include, source) => Lead::Torch,
            Some(place) if place.is_users() => Lead::Own(places[to.unwrap_or_default()]),
            Some(Place::Library(_)) => Lead::Library,
            _ if host::is_header(name) => Lead::Host,
            Some(Place::Disk(Owner::System, _)) if !suits => Lead::Host,
            Some(_) => Lead::Sdk,
            None => Lead::Missing(name.clone()),
        }
    };
    let of_one = |(number, file): (&usize, &File)| {
        let includes = sources.all()[*number].leads().filter(|(include, _)| include.mention == Mention::Include);
        let index = |include: &Include| file.directives.partition_point(|line| line.tokens[0].at < include.bytes.start);
        includes.map(|(include, to)| (index(include), lead(include, to.map(|lead| lead.to)))).collect()
    };
    own.iter().zip(files).map(of_one).collect()
}
