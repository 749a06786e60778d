//! The generics that stand for a template's parameters, and arguments to try it with.

use hipkern_source::tokens;

use crate::abi::{Printer, Scalar, Ty};
use crate::compile::cut::outline::{Kernel, List, Outline, Parameter};

/// C++'s names for numbers, without `std::`, `const`, and an `int` that says nothing.
const NUMBERS: [(&[&str], Scalar); 14] = [
    (&["bool"], Scalar::Bool),
    (&["char", "signed char", "int8_t"], Scalar::I8),
    (&["unsigned char", "uint8_t", "uchar"], Scalar::U8),
    (&["short", "int16_t"], Scalar::I16),
    (&["unsigned short", "uint16_t", "ushort"], Scalar::U16),
    (&["int", "signed", "int32_t"], Scalar::I32),
    (&["unsigned", "uint32_t", "uint"], Scalar::U32),
    (&["long", "long long", "int64_t"], Scalar::I64),
    (&["unsigned long", "unsigned long long", "uint64_t"], Scalar::U64),
    (&["size_t"], Scalar::Usize),
    (&["half", "__half", "at :: Half", "c10 :: Half"], Scalar::F16),
    (&["nv_bfloat16", "__nv_bfloat16", "__hip_bfloat16", "at :: BFloat16", "c10 :: BFloat16"], Scalar::Bf16),
    (&["float"], Scalar::F32),
    (&["double"], Scalar::F64),
];

/// What is tried for the types and the numbers that the text does not give.
const GUESSES: [(Scalar, i64); 6] =
    [(Scalar::F32, 32), (Scalar::F32, 4), (Scalar::F16, 32), (Scalar::I32, 32), (Scalar::F32, 1), (Scalar::F16, 8)];

/// How many of the instances in the text are tried first.
const MOST_SEEN: usize = 2;

/// A kernel. One that is no template has no generics.
pub(super) struct Template<'a> {
    /// In C++, with its namespaces and without arguments.
    pub path: String,
    pub text: Option<&'a Kernel>,
    /// An error if Rust has nothing like them.
    pub generics: Result<Vec<Generic>, String>,
    seen: Vec<List>,
    /// Without a text of its own, it is one of these.
    of_macros: &'a [Kernel],
}

pub(super) struct Generic {
    /// In C++.
    pub name: String,
    /// The type of a constant.
    pub of: Option<Scalar>,
    /// What makes C++'s own type of such a constant, as for an enum.
    cast: String,
    default: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Argument {
    Type(Scalar),
    Number(i64),
    Truth(bool),
}

impl Argument {
    pub fn in_rust(&self) -> String {
        match self {
            Self::Type(scalar) => scalar.name().to_owned(),
            Self::Number(number) => number.to_string(),
            Self::Truth(truth) => truth.to_string(),
        }
    }

    pub fn in_cpp(&self, printer: &mut Printer) -> String {
        if let Self::Type(scalar) = self { printer.ty(&Ty::Scalar(*scalar)) } else { self.in_rust() }
    }
}

/// The kernels of the text, and then any others whose names are `compiled`.
pub(super) fn all<'a>(outline: &'a Outline, compiled: &[&str]) -> Vec<Template<'a>> {
    let Outline { kernels, of_macros, .. } = outline;
    let of_text = |kernel: &'a Kernel| Template {
        path: kernel.name.clone(),
        text: Some(kernel),
        generics: generics(kernel),
        seen: kernel.instances.clone(),
        of_macros,
    };
    let mut all = Vec::from_iter(kernels.iter().map(of_text));
    for name in compiled {
        let (path, arguments) =
            name.split_once('<').map_or((*name, None), |(path, rest)| (path, rest.strip_suffix('>')));
        // A macro may have opened its namespace.
        let is_it = |other: &Template| {
            other.path == path
                || (other.text.is_some()
                    && path.ends_with(&format!("::{}", other.path))
                    && !compiled.contains(&other.path.as_str()))
        };
        let index =
            all.iter().position(|other| other.path == path).or(all.iter().position(is_it)).unwrap_or_else(|| {
                let generics =
                    arguments.map_or(Ok(Vec::new()), |_| Err("a macro hides its template parameters".into()));
                all.push(Template { path: String::new(), text: None, generics, seen: Vec::new(), of_macros });
                all.len() - 1
            });
        all[index].path = path.to_owned();
        let words = |text: &str| tokens(text).map(|token| token.text.to_owned()).collect();
        all[index].seen.splice(..0, arguments.map(|list| list.split(',').map(words).collect()));
    }
    all
}

fn scalar(words: &[String]) -> Option<Scalar> {
    let name = words.join(" ").replace("const ", "").replace("std :: ", "");
    let name = name.strip_suffix(" int").unwrap_or(&name);
    NUMBERS.iter().find(|(names, _)| names.contains(&name)).map(|(_, scalar)| *scalar)
}

fn generics(kernel: &Kernel) -> Result<Vec<Generic>, String> {
    let mut all = Vec::new();
    for words in &kernel.template {
        let mut sides = words.splitn(2, |word| word == "=");
        let declared = sides.next().unwrap_or_default();
        let default = sides.next().unwrap_or_default().to_vec();
        let unlike = || Err(format!("Rust has nothing like its template parameter `{}`", spelled(declared)));
        let (name, ty) = declared.split_last().map_or(("", &[][..]), |(name, ty)| (name, ty));
        let is_type = matches!(ty, [keyword] if keyword == "typename" || keyword == "class");
        let is_plain =
            !ty.is_empty() && !declared.iter().any(|word| ["<", ".", "*", "&", "("].contains(&word.as_str()));
        let of = scalar(ty).filter(|scalar| !scalar.is_float());
        // The template knows best what these and all that follow them should be.
        if !default.is_empty() && (is_type || !is_plain) {
            break;
        } else if !is_plain {
            return unlike();
        }
        let cast = if is_type || of.is_some() { String::new() } else { format!("({})", spelled(ty)) };
        all.push(Generic { name: name.to_owned(), of: (!is_type).then_some(of.unwrap_or(Scalar::I32)), cast, default });
    }
    let is_in_signature = |generic: &&Generic| kernel.params.iter().any(|(words, _)| words.contains(&generic.name));
    match all.iter().filter(|generic| generic.of.is_some()).find(is_in_signature) {
        Some(generic) => Err(format!("the types of its parameters depend on `{}`", generic.name)),
        None => Ok(all),
    }
}

/// `words` as C++.
fn spelled(words: &[String]) -> String {
    let mut text = String::new();
    for word in words {
        let is_apart = hipkern_source::is_word(word) && text.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        text.extend([if is_apart { " " } else { "" }, word]);
    }
    text
}

impl Generic {
    /// The argument that `words` plainly are.
    fn argument(&self, words: &[String]) -> Option<Argument> {
        let text = spelled(words);
        let number = text.trim_end_matches(['u', 'U', 'l', 'L']).parse::<i64>().ok();
        match self.of {
            None => scalar(words).filter(|scalar| *scalar != Scalar::Bool).map(Argument::Type),
            Some(Scalar::Bool) => text.parse().ok().or(number.map(|number| number != 0)).map(Argument::Truth),
            Some(of) => number.filter(|number| *number >= 0 || of.is_signed()).map(Argument::Number),
        }
    }

    fn guess(&self, (ty, number): (Scalar, i64)) -> Argument {
        match self.of {
            None => Argument::Type(ty),
            Some(Scalar::Bool) => Argument::Truth(false),
            Some(_) => Argument::Number(if self.cast.is_empty() { number } else { 0 }),
        }
    }
}

impl Template<'_> {
    pub fn generics(&self) -> &[Generic] {
        self.generics.as_deref().unwrap_or_default()
    }

    /// Its C++ name, with `argument(index)` for each generic.
    pub fn name(&self, mut argument: impl FnMut(usize) -> String) -> String {
        let all = self.generics().iter().enumerate().map(|(index, generic)| generic.cast.clone() + &argument(index));
        match self.text.is_some_and(|kernel| !kernel.template.is_empty()) {
            true => format!("{}<{}>", self.path, Vec::from_iter(all).join(", ")),
            false => self.path.clone(),
        }
    }

    /// Its name with a `hipkern_hole` of `hipkern/describe.h` for each type.
    pub fn probe(&self) -> Result<String, String> {
        self.generics.as_ref()?;
        let first = self.candidates().swap_remove(0);
        Ok(self.name(|index| match &first[index] {
            Argument::Type(_) => format!("hipkern::describe::hipkern_hole<{index}>"),
            constant => constant.in_rust(),
        }))
    }

    /// The arguments to try it with, the likeliest first. There is at least one list.
    pub fn candidates(&self) -> Vec<Vec<Argument>> {
        let filled = |seen: &[Vec<String>], guess: (Scalar, i64)| {
            let argument = |(index, generic): (usize, &Generic)| {
                generic.argument(seen.get(index).unwrap_or(&generic.default)).unwrap_or_else(|| generic.guess(guess))
            };
            Vec::from_iter(self.generics().iter().enumerate().map(argument))
        };
        let seen = self.seen.iter().take(MOST_SEEN).map(|seen| filled(seen, GUESSES[0]));
        let mut all = Vec::new();
        for next in seen.chain(GUESSES.map(|guess| filled(self.seen.first().map_or(&[], Vec::as_slice), guess))) {
            all.extend((!all.contains(&next)).then_some(next));
        }
        all
    }

    /// The arguments of the instances that the text or the code spells out in full.
    pub fn spelled_out(&self) -> impl Iterator<Item = Vec<Argument>> {
        self.seen.iter().filter_map(|seen| {
            let argument =
                |(index, generic): (usize, &Generic)| generic.argument(seen.get(index).unwrap_or(&generic.default));
            self.generics().iter().enumerate().map(argument).collect()
        })
    }

    /// The tokens and the comment of each of its `count` parameters, if the text shows them.
    pub fn params(&self, count: usize) -> &[Parameter] {
        let Some(kernel) = self.text else {
            let mut fitting = self.of_macros.iter().map(|kernel| &kernel.params).filter(|params| params.len() == count);
            let first = fitting.next().map_or(&[][..], Vec::as_slice);
            let names = |params: &[Parameter]| Vec::from_iter(params.iter().map(|(words, _)| words.last().cloned()));
            return if fitting.all(|other| names(other) == names(first)) { first } else { &[] };
        };
        if kernel.params.len() == count { &kernel.params } else { &[] }
    }

    /// The C++ names of the instances that the text or the code has, each once.
    pub fn instances(&self) -> impl Iterator<Item = String> {
        let name = |list: &List| {
            format!("{}<{}>", self.path, Vec::from_iter(list.iter().map(|words| spelled(words))).join(", "))
        };
        std::collections::BTreeSet::from_iter(self.seen.iter().map(name)).into_iter()
    }
}
