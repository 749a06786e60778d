//! The text of the Rust module.

use std::fmt::Write;
use std::path::Path;

use hipkern_source::{is_identifier, relative};

use super::Binding;
use super::names::{Scope, camel_case, markdown, one_line, snake_case};
use super::types::{Struct, Type};
use crate::abi::Ty;
use crate::error::{Result, bail};
use crate::program::Program;
use crate::target::Target;

/// That of rustfmt.
const WIDTH: usize = 100;

/// The words that can end the type of a parameter that has no name.
const TYPE_WORDS: [&str; 13] = [
    "__restrict",
    "__restrict__",
    "bool",
    "char",
    "const",
    "double",
    "float",
    "int",
    "long",
    "short",
    "signed",
    "unsigned",
    "void",
];

#[derive(Default)]
struct Writer<'a> {
    text: String,
    /// Those that are declared, with their Rust names.
    structs: Vec<(&'a Struct, String)>,
    /// A kernel's name is that of a function and of a type.
    names: Scope,
}

pub(super) fn module(program: &Program, package: &Path, target: &Target, bindings: &[Binding]) -> Result<String> {
    let file = relative(package, Path::new(&program.name));
    let options = options(program, package)?;
    let mut writer = Writer::default();
    for binding in bindings {
        writer.text.push('\n');
        match &binding.verdict {
            Ok(_) => writer.kernel(binding, &file, &options),
            Err(why) => {
                _ = writeln!(
                    writer.text,
                    "// {}",
                    one_line(&format!("`{}` is not bound: {why}.", binding.template.path))
                )
            }
        }
    }
    let import =
        if bindings.iter().any(|binding| binding.verdict.is_ok()) { "\nuse hipkern::prelude::*;\n" } else { "" };
    Ok(format!(
        "//! The kernels of `{}`, as `hipkern bind` checked them for {target}.\n//!\n\
         //! A launch is unsafe: its size and the lengths of its buffers must suit the C++.\n\n\
         #![allow(dead_code, missing_docs)]\n\
         #![allow(clippy::doc_lazy_continuation, clippy::missing_safety_doc)]\n{import}{}",
        one_line(&file.replace('`', "")),
        writer.text,
    ))
}

/// Those of the attribute that all kernels have.
fn options(program: &Program, package: &Path) -> Result<Vec<String>> {
    let options = &program.options;
    let list = |key: &str, items: Vec<String>| (!items.is_empty()).then(|| format!("{key}({})", items.join(", ")));
    let mut folders = Vec::new();
    for folder in &options.include_dirs {
        if !folder.is_dir() {
            bail!(InvalidInput, "there is no folder {}; correct or remove that -I", folder.display());
        }
        let name = relative(package, folder);
        folders.push(format!("{:?}", if name.is_empty() { "." } else { &name }));
    }
    let mut defines = Vec::new();
    let mut flags = Vec::from_iter(options.flags.iter().map(|flag| format!("{flag:?}")));
    for (name, value) in options.defines.iter().map(|(name, value)| (name, value.to_string())) {
        match value.parse::<u16>() {
            _ if !is_identifier(name) => flags.push(format!("{:?}", format!("-D{name}={value}"))),
            Ok(number) if number.to_string() == value => defines.push(format!("{name} = {value}")),
            _ => defines.push(format!("{name} = {value:?}")),
        }
    }
    let all = [
        list("include_dirs", folders),
        list("defines", defines),
        list("flags", flags),
        (options.std != "c++17").then(|| format!("std = {:?}", options.std)),
        options.wave.map(|lanes| format!("wave = {lanes}")),
        options.fast_math.then(|| "fast_math".into()),
        options.fast_atomics.then(|| "fast_atomics".into()),
    ];
    Ok(all.into_iter().flatten().collect())
}

/// `items` between `start` and `end`, on one line if they fit.
fn enclosed(start: &str, items: &[String], end: &str) -> String {
    let line = format!("{start}{}{end}\n", items.join(", "));
    if line.len() <= WIDTH { line } else { format!("{start}\n    {},\n{end}\n", items.join(",\n    ")) }
}

fn in_angles(items: Vec<String>) -> String {
    if items.is_empty() { String::new() } else { format!("<{}>", items.join(", ")) }
}

fn docs(indent: &str, lines: &[String]) -> String {
    lines.iter().map(|line| format!("{indent}/// {}", markdown(line)).trim_end().to_owned() + "\n").collect()
}

/// The name that the tokens of a parameter declare.
fn declared(words: &[String]) -> Option<&str> {
    let end = words.iter().position(|word| word == "=" || word == "[").unwrap_or(words.len());
    let name = words[..end].iter().skip(1).rfind(|word| *word != ")")?;
    (is_identifier(name) && !TYPE_WORDS.contains(&name.as_str())).then_some(name)
}

impl<'a> Writer<'a> {
    fn kernel(&mut self, binding: &'a Binding, file: &str, options: &[String]) {
        let template = binding.template;
        binding.params.iter().for_each(|param| param.ty.visit(&mut |ty| self.declare(ty)));
        let mut scope = Scope::default();
        self.structs.iter().for_each(|(_, name)| drop(scope.take(name)));
        let own = if binding.instance.is_some() { &[] } else { template.generics() };
        let generics = Vec::from_iter(own.iter().map(|generic| {
            scope.take(&if generic.of.is_some() {
                snake_case(&generic.name).to_uppercase()
            } else {
                camel_case(&generic.name)
            })
        }));

        let texts = template.params(binding.params.len());
        let mut comment = template.text.map(|kernel| kernel.comment.clone()).unwrap_or_default();
        let mut params = Vec::new();
        for (index, param) in binding.params.iter().enumerate() {
            let name = texts.get(index).and_then(|(words, _)| declared(words)).map(snake_case);
            let name = scope.take(&name.unwrap_or_else(|| format!("arg{index}")));
            let ty = self.ty(&param.ty, &generics);
            params.push(match param.is_mutable {
                Some(is_mutable) => format!("{name}: &{}[{ty}]", if is_mutable { "mut " } else { "" }),
                None => format!("{name}: {ty}"),
            });
            if let Some((_, lines)) = texts.get(index).filter(|(_, lines)| !lines.is_empty()) {
                comment.extend(comment.last().is_some_and(|last| !last.starts_with("- ")).then(String::new));
                comment.push(format!("- {name}: {}", lines.join(" ")));
            }
        }

        let cpp = binding.instance.clone().unwrap_or_else(|| template.name(|index| format!("{{{}}}", generics[index])));
        let short = template.path.rsplit("::").next().unwrap_or_default();
        let arguments =
            binding.instance.as_deref().and_then(|name| name.strip_prefix(&template.path)).unwrap_or_default();
        let name = self.names.take(&snake_case(&format!("{short}{arguments}")));
        let checked = binding.verdict.iter().chain(&binding.others);
        let checked =
            Vec::from_iter(checked.map(|all| in_angles(all.iter().map(|argument| argument.in_rust()).collect())));
        let mut all = vec![format!("file = {file:?}")];
        all.extend((cpp != name).then(|| format!("name = {cpp:?}")));
        all.extend((!generics.is_empty()).then(|| format!("instances({})", checked.join(", "))));
        all.extend_from_slice(options);

        let bounds = own.iter().zip(&generics).map(|(generic, name)| match generic.of {
            Some(scalar) => format!("const {name}: {}", scalar.name()),
            None => format!("{name}: Plain"),
        });
        self.text += &docs("", &comment);
        self.text += &enclosed("#[hip_kernel(", &all, ")]");
        self.text += &enclosed(&format!("pub unsafe fn {name}{}(", in_angles(bounds.collect())), &params, ");");
    }

    /// Writes `ty` if it is a struct that is new.
    fn declare(&mut self, ty: &'a Type) {
        let Type::Struct(of) = ty else { return };
        if self.structs.iter().any(|(other, _)| *other == &**of) {
            return;
        }
        let name = self.names.take(&camel_case(&of.name));
        let indices = ty.generics();
        let letter = |index: usize| if indices.len() == 1 { "T".to_owned() } else { format!("T{index}") };
        let generics = Vec::from_iter((0..=indices.last().copied().unwrap_or(0)).map(letter));
        let bounds = in_angles(indices.iter().map(|index| format!("{}: Plain", generics[*index])).collect());
        let align = of.align.map_or(String::new(), |align| format!(", align({align})"));
        self.text += &docs("", &of.comment);
        _ = writeln!(self.text, "#[derive(Clone, Copy, DeviceType)]\n#[repr(C{align})]\npub struct {name}{bounds} {{");
        let mut scope = Scope::default();
        for (cpp, ty, comment) in &of.fields {
            let field = scope.take(&snake_case(cpp));
            self.text += &docs("    ", comment);
            if field != *cpp {
                _ = writeln!(self.text, "    #[device_type(name = {cpp:?})]");
            }
            let ty = self.ty(ty, &generics);
            _ = writeln!(self.text, "    pub {field}: {ty},");
        }
        self.text += "}\n\n";
        self.structs.push((of, name));
    }

    fn ty(&self, ty: &Type, generics: &[String]) -> String {
        match ty {
            Type::Leaf(Ty::Struct(vector)) => format!("hipkern::vector::{vector}"),
            Type::Leaf(number) => number.to_string(),
            Type::Generic(index) => generics[*index].clone(),
            Type::Address(element) => format!("DevicePtr<{}>", self.ty(element, generics)),
            Type::Array(element, count) => format!("[{}; {count}]", self.ty(element, generics)),
            Type::Struct(of) => {
                let name = self.structs.iter().find(|(other, _)| *other == &**of).map_or("", |(_, name)| name);
                name.to_owned() + &in_angles(ty.generics().iter().map(|index| generics[*index].clone()).collect())
            }
        }
    }
}
