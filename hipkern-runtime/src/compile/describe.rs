//! Asks the compiler for the types of a program's variables and of its kernels' parameters, by compiling `hipkern/describe.h` with it.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use hipkern_source::{cpp_identifier, decode, is_identifier, lines, read};

use super::cache::Cache;
use super::compile_batch;
use super::sources::Sources;
use super::toolchain::Toolchain;
use crate::abi::{CppType, Declared, Printer, Setting, Ty, Vocabulary};
use crate::error::{Result, bail, error};
use crate::object::{CodeObject, Dependency, elf};
use crate::program::headers::OWN;
use crate::program::{Entry, Language, Program};
use crate::settings::Settings;
use crate::target::Target;
use crate::types::leaves;
use crate::wire::{Digest, Wire};

/// The fields of vectors.
const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// What is known of the variables of `code`. One that is missing here may be of any type, and be written by kernels.
pub(crate) fn variables(code: &CodeObject) -> Vec<Declared> {
    if let Some(embedded) = &code.declared {
        return embedded.clone();
    }
    let settings = Settings::shared().ok().filter(|settings| settings.jit);
    let Some(settings) = settings else { return Vec::new() };
    let declared = all_with(code, &settings);
    if let Some(program) = source(code).filter(|_| !declared.is_empty())
        && let Some(cache) = Cache::open(&settings)
    {
        let key = note_key(&program.source_id(), &code.bytes, &code.dependencies);
        // Without the note, a bundle's user is told that the types cannot be checked.
        if cache.read::<Vec<Declared>>(&key).is_none() {
            _ = cache.write(&key, &declared);
        }
    }
    declared
}

/// The key under which the cache has what [`variables`] found, for an export to take along.
pub(super) fn note_key(source_id: &str, code: &[u8], read: &[Dependency]) -> String {
    Digest::default().add("variables").add(source_id).add(code).add(read.to_vec().to_bytes()).finish()
}

/// As [`variables`], always from the compiler.
pub(crate) fn all_with(code: &CodeObject, settings: &Settings) -> Vec<Declared> {
    let names: Vec<_> = code.variables().into_iter().filter_map(|variable| variable.name).collect();
    let Some(program) = source(code).filter(|_| !names.is_empty()) else { return Vec::new() };
    describe(code, program, &names, field_names(code, program), settings).unwrap_or_else(|error| {
        log::info!("the variables of `{}` could not be described: {error}", program.name);
        Vec::new()
    })
}

/// Checks that the variable `name` consists of `ty`s, if the code has a source in C++.
pub(crate) fn check_variable(code: &CodeObject, declared: &[Declared], name: &str, ty: &Ty) -> Result<()> {
    let Some(program) = source(code) else { return Ok(()) };
    let mut found = declared.iter().find(|variable| variable.name == name).cloned();
    let fits = |found: &Option<Declared>| found.as_ref().is_some_and(|variable| variable.ty.is_made_of(ty));
    // A macro can make up a field's name, which is then nowhere in the source.
    let mut fields = BTreeSet::new();
    add_field_names(ty, &mut fields);
    if !fits(&found) && (found.is_none() || !fields.is_empty()) {
        let settings = Settings::shared()?;
        let again = match settings.jit {
            true => describe(code, program, &[name.to_owned()], fields, &settings),
            false => Err(error!(NoCompiler, "HIPKERN_JIT=0 forbids compiling")),
        };
        match again.map(|mut all| all.pop()) {
            Ok(again) if found.is_none() || fits(&again) => found = again,
            Err(why) if found.is_none() => {
                return Err(why.reword(|why| format!("cannot check the type of `{name}`: {why}")));
            }
            _ => {}
        }
    }
    match &found {
        _ if fits(&found) => Ok(()),
        Some(variable) => {
            bail!(SignatureMismatch, "the variable `{name}` is `{}`, which is not made of `{ty}`", variable.ty)
        }
        None => bail!(InvalidInput, "`{name}` does not name one variable at the end of `{}`", program.name),
    }
}

fn source(code: &CodeObject) -> Option<&Program> {
    code.program.as_deref().filter(|program| program.language != Language::Assembly)
}

fn describe(
    code: &CodeObject,
    program: &Program,
    names: &[String],
    fields: BTreeSet<String>,
    settings: &Settings,
) -> Result<Vec<Declared>> {
    let describer = Describer::new(fields, false);
    let entries: Vec<_> = names.iter().map(|name| Entry::variable(name)).collect();
    let batch =
        compile_batch(&Program { entries: entries.clone(), ..describer.probe(program) }, code.target(), settings)?;
    let Some(probe) = batch.code else { return batch.errors.into_values().next().map_or(Ok(Vec::new()), Err) };
    let read = |entry: &Entry| Declared::read(&entry.name, &mut words(&probe, entry)?, &describer.0);
    Ok(entries.iter().filter_map(read).collect())
}

/// The description of `entry` in `code`.
fn words(code: &CodeObject, entry: &Entry) -> Option<impl Iterator<Item = u64>> {
    let (words, _) = elf::data_of(code.bytes(), code.symbol(&entry.id())?)?.as_chunks();
    Some(words.iter().map(|word| u64::from_le_bytes(*word)))
}

pub(crate) struct Describer(Vocabulary);

impl Describer {
    fn new(fields: BTreeSet<String>, is_detailed: bool) -> Self {
        Self(Vocabulary { leaves: leaves(), fields: fields.into_iter().collect(), is_detailed })
    }

    /// One for the kernels of `program`, which may take the prelude's structs too.
    pub fn of_signatures(program: &Program, target: &Target) -> Result<Self> {
        let sources = Sources::of(program, &Toolchain::find(target.vendor())?.install)?;
        let own = sources.all().iter().filter(|source| source.place.is_users()).map(|source| &*source.text);
        let library =
            OWN.iter().filter(|(name, _)| ["/random/", "torch.h", "/utility.h"].iter().any(|part| name.contains(part)));
        let mut fields = BTreeSet::from(COMPONENTS.map(String::from));
        own.chain(library.map(|(_, text)| *text)).for_each(|text| add_names_in_structs(text, &mut fields));
        Ok(Self::new(fields, true))
    }

    /// `program`, ready for the entries that ask for descriptions.
    pub fn probe(&self, program: &Program) -> Program {
        Program { appendix: appendix(&self.0), ..program.clone() }
    }

    /// The types of the parameters of `entry`, which `code` describes.
    pub fn signature(&self, code: &CodeObject, entry: &Entry) -> Option<Vec<CppType>> {
        let mut words = words(code, entry)?;
        (0..words.next()?).map(|_| CppType::read(&mut words, &self.0)).collect()
    }
}

/// The text that declares `hipkern_vocabulary`.
fn appendix(vocabulary: &Vocabulary) -> String {
    // The patterns name these, which a program that has no use for them lacks.
    let mut text = String::from(
        "#ifndef HIPKERN_PARTS_F16_H\nstruct __half;\nstruct __half2;\n#endif\n\
         #ifndef HIPKERN_PARTS_BF16_H\nstruct __hip_bfloat162;\n#endif\n",
    );
    let mut printer = Printer::new(Setting::File);
    let patterns: Vec<_> = vocabulary.leaves.iter().map(|leaf| printer.pattern(leaf)).collect();
    let mut names = Vec::new();
    for (index, name) in vocabulary.fields.iter().enumerate() {
        _ = writeln!(text, "#pragma push_macro(\"{name}\")\n#undef {name}\nHIPKERN_FIELD_NAME({index}, {name})");
        _ = writeln!(text, "#pragma pop_macro(\"{name}\")");
        names.push(format!("hipkern_field_{index}"));
    }
    let leaves = format!("hipkern::like::list<{}>", patterns.join(", "));
    let names = format!("hipkern::describe::names<{}>", names.join(", "));
    text + &format!(
        "typedef hipkern::describe::vocabulary<{leaves}, {names}, {}> hipkern_vocabulary;\n",
        vocabulary.is_detailed
    )
}

fn add_field_names(ty: &Ty, names: &mut BTreeSet<String>) {
    match ty {
        Ty::Address(inside) | Ty::Array(inside, _) => add_field_names(inside, names),
        Ty::Struct(of) => {
            for field in &of.fields {
                names.extend(Some(cpp_identifier(field.hip_name)).filter(|name| can_be_field(name)));
                add_field_names(&field.ty, names);
            }
        }
        _ => {}
    }
}

fn can_be_field(name: &str) -> bool {
    let is_reserved = name.starts_with("__") || name.to_ascii_lowercase().starts_with("hipkern");
    is_identifier(name) && cpp_identifier(name) == name && !is_reserved && !["defined", "_Pragma"].contains(&name)
}

/// Every name in the user's files that may be that of a field, and those of vectors.
fn field_names(code: &CodeObject, program: &Program) -> BTreeSet<String> {
    let mut names = BTreeSet::from(COMPONENTS.map(String::from));
    for text in program.headers.iter().map(|(_, text)| text).chain([&program.text]) {
        add_names_in_structs(text, &mut names);
    }
    let toolchain = Toolchain::find(code.target().vendor());
    for path in code.dependencies.iter().map(|file| Path::new(&file.path)) {
        if let (Ok(false), Ok(bytes)) = (toolchain.as_ref().map(|toolchain| toolchain.owns(path)), read(path)) {
            add_names_in_structs(&decode(&bytes), &mut names);
        }
    }
    names
}

/// Adds the names that a declaration can end with, directly between a struct's braces or in a macro.
fn add_names_in_structs(text: &str, names: &mut BTreeSet<String>) {
    // Whether each open brace is a struct's, and whether the next one will be.
    let mut braces = Vec::new();
    let mut opens_struct = false;
    for line in lines(text) {
        let is_macro = line[0].is_directive();
        let has_end = line.iter().any(|token| token.text == ";");
        for (at, token) in line.iter().map(|token| token.text).enumerate() {
            match token {
                "struct" | "class" | "union" => opens_struct |= !is_macro,
                "{" if !is_macro => braces.push(std::mem::take(&mut opens_struct)),
                "}" if !is_macro => drop(braces.pop()),
                ";" => opens_struct = false,
                _ if (is_macro && has_end) || braces.last() == Some(&true) => {
                    let goes_on = |next: &hipkern_source::Token| {
                        next.is_name() || next.text.starts_with(['(', '*', '&', '<', ':'])
                    };
                    let can_end = !line.get(at + 1).is_some_and(goes_on);
                    names.extend((can_end && can_be_field(token)).then(|| token.to_owned()));
                }
                _ => {}
            }
        }
    }
}

#[test]
fn the_names_of_fields_are_found_and_few_others() {
    let text = "#define COMMON int id;\nint outside;\nstruct A : B { float a, b[N]; C* c = 0; // no;\n\
                union { int d; }; int method(int) { int local; } };";
    let mut names = BTreeSet::new();
    add_names_in_structs(text, &mut names);
    assert_eq!(Vec::from_iter(names), ["N", "a", "b", "c", "d", "id"]);
}
