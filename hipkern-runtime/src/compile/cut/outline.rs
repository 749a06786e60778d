//! What a program's text says of its kernels and structs, and that no compiler tells: names, comments and templates.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::file::File;
use super::macros::{Macros, Role};
use super::split::{Declaration, Kind, Split};
use super::{comments, leads};
use crate::compile::sources::Sources;

/// The most tokens of a template's arguments that are read.
const LONGEST_ARGUMENTS: usize = 200;

/// A list with commas. Each item is its tokens.
pub(crate) type List = Vec<Vec<String>>;

/// Its tokens, and its comment.
pub(crate) type Parameter = (Vec<String>, Vec<String>);

#[derive(Default)]
pub(crate) struct Outline {
    /// In the order of the text, each name once.
    pub kernels: Vec<Kernel>,
    /// Those in the definitions of macros. Only their parameters mean anything.
    pub of_macros: Vec<Kernel>,
    /// By their names, without namespaces.
    pub structs: HashMap<String, Struct>,
}

#[derive(Default)]
pub(crate) struct Kernel {
    /// With its namespaces.
    pub name: String,
    pub comment: Vec<String>,
    /// Its template parameters.
    pub template: List,
    pub params: Vec<Parameter>,
    /// The template arguments that the text gives it, wherever that is.
    pub instances: Vec<List>,
}

#[derive(Default)]
pub(crate) struct Struct {
    pub comment: Vec<String>,
    /// The comment of each field.
    pub fields: HashMap<String, Vec<String>>,
    pub has_bit_fields: bool,
}

pub(in crate::compile) fn of(sources: &Sources) -> Outline {
    let own = leads::own(sources);
    let files = Vec::from_iter(own.iter().map(|number| File::new(&sources.all()[*number].text)));
    let macros = Macros::new(&files);
    let mut split = Split::default();
    files.iter().enumerate().for_each(|(number, file)| split.add(file, number, &macros));

    let mut outline = Outline::default();
    for own in &split.declarations {
        let file = &files[own.file];
        let head = &file.code[own.tokens.start..own.head_end.max(own.tokens.start)];
        let owner = own.owner.map(|owner| &split.declarations[owner]);
        match (own.kind, owner) {
            (Kind::Function, None) if !own.is_instance && !own.is_unnamed && macros.any_has(head, Role::Kernel) => {
                kernel(own, file).into_iter().for_each(|found| outline.add(found));
            }
            (Kind::Type, _) if !own.members.is_empty() => {
                for name in &own.names {
                    outline.structs.entry((*name).to_owned()).or_default().comment =
                        comments::ahead(file, own.tokens.start);
                }
            }
            (Kind::Variable, Some(owner)) => {
                let comment = comments::around(file, &own.tokens);
                for name in &owner.names {
                    let of = outline.structs.entry((*name).to_owned()).or_default();
                    of.has_bit_fields |=
                        head.iter().take_while(|token| token.text != "=").any(|token| token.text == ":");
                    of.fields.extend(own.names.iter().map(|field| ((*field).to_owned(), comment.clone())));
                }
            }
            _ => {}
        }
    }
    files.iter().for_each(|file| outline.add_instances(file));
    for directive in files.iter().flat_map(|file| &file.directives).filter(|directive| directive.word(1) == "define") {
        let text = Vec::from_iter(directive.tokens[1..].iter().map(|token| token.text)).join(" ");
        outline.of_macros.extend(in_macro(&File::new(&text)));
    }
    outline
}

/// The kernels in a macro's definition. The parameters of each are the last brackets ahead of its body.
fn in_macro(file: &File) -> Vec<Kernel> {
    let kernel = |start: usize| {
        let mut outer = std::iter::successors(Some(start), |at| Some(file.partners.get(*at)? + 1));
        let open = outer.find(|at| file.word(*at) == "(" && file.word(file.partners[*at] + 1) == "{")?;
        let (params, _) = items(file, open + 1..file.partners[open] + 1, ")")?;
        Some(Kernel {
            params: params.iter().map(|item| (words(file, item), Vec::new())).collect(),
            ..Kernel::default()
        })
    };
    (0..file.code.len()).filter(|at| file.word(*at) == "__global__").filter_map(kernel).collect()
}

impl Outline {
    fn add(&mut self, mut found: Kernel) {
        match self.kernels.iter_mut().find(|other| other.name == found.name) {
            // A definition comes last, and names its parameters.
            Some(other) => {
                if found.comment.is_empty() {
                    found.comment = std::mem::take(&mut other.comment);
                }
                *other = found;
            }
            None => self.kernels.push(found),
        }
    }

    fn add_instances(&mut self, file: &File) {
        let own_name = |kernel: &Kernel| kernel.name.rsplit("::").next().unwrap_or_default().to_owned();
        let names = HashSet::<String>::from_iter(self.kernels.iter().map(own_name));
        for at in (0..file.code.len()).filter(|at| file.word(at + 1) == "<" && names.contains(file.word(*at))) {
            let Some((arguments, _)) = items(file, at + 2..file.code.len().min(at + LONGEST_ARGUMENTS), ">") else {
                continue;
            };
            let arguments = List::from_iter(arguments.iter().map(|item| words(file, item)));
            for kernel in self.kernels.iter_mut().filter(|kernel| own_name(kernel) == file.word(at)) {
                kernel.instances.extend((!kernel.instances.contains(&arguments)).then(|| arguments.clone()));
            }
        }
    }
}

fn kernel(own: &Declaration, file: &File) -> Option<Kernel> {
    let name = own.names.last()?;
    let mut start = own.tokens.start;
    let mut template = Vec::new();
    if let Some(at) = (start..own.head_end).find(|at| file.word(*at) == "template") {
        (template, start) = items(file, at + 2..own.head_end, ">")?;
    }
    let open = (start..own.head_end).find(|at| file.word(*at) == *name && file.word(at + 1) == "(")? + 1;
    let (params, _) = items(file, open + 1..file.partners[open] + 1, ")")?;
    // The comma belongs to the line that a comment may end.
    let param = |item: &Range<usize>| {
        (words(file, item), comments::around(file, &(item.start..item.end + usize::from(file.word(item.end) == ","))))
    };
    Some(Kernel {
        name: Vec::from_iter(own.namespaces.iter().copied().chain(own.qualifier).chain([*name])).join("::"),
        comment: comments::ahead(file, own.tokens.start),
        template: template.iter().map(|item| words(file, item)).collect(),
        params: params.iter().map(param).collect(),
        instances: Vec::new(),
    })
}

fn words(file: &File, range: &Range<usize>) -> Vec<String> {
    range.clone().map(|at| file.word(at).to_owned()).collect()
}

/// The items of the list that starts `range` and ends with `closer`, and the index of that.
fn items(file: &File, range: Range<usize>, closer: &str) -> Option<(Vec<Range<usize>>, usize)> {
    let mut all = Vec::new();
    let mut start = range.start;
    let mut at = start;
    let mut angles = 0usize;
    while at < range.end {
        match file.word(at) {
            word if word == closer && (angles == 0 || closer == ")") => {
                all.extend((start < at).then_some(start..at));
                return Some((all, at));
            }
            "," if angles == 0 => all.push(std::mem::replace(&mut start, at + 1)..at),
            "<" => angles += 1,
            ">" => angles = angles.saturating_sub(1),
            ";" => return None,
            _ => {}
        }
        at = file.partners[at] + 1;
    }
    None
}
