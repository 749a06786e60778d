//! Finds the files that a kernel needs, so that they are embedded and rustc watches them.

use std::path::Path;

use hipkern_source::{Gathered, Gatherer, join};
use syn::LitStr;

use super::options::Settings;

/// The files that `settings` and `texts` lead to, named from the package's root.
pub fn find(settings: &Settings, texts: &[&LitStr]) -> syn::Result<Gathered> {
    let root = crate::root::package_folder();
    let at = |literal: &LitStr| {
        let span = literal.span();
        move |message: String| syn::Error::new(span, message)
    };
    let mut folders = Vec::new();
    for folder in settings.include_dirs.iter().filter(|folder| !Path::new(&folder.value()).has_root()) {
        if !root.join(folder.value()).is_dir() {
            return Err(at(folder)(format!("there is no such folder; paths start at {}", root.display())));
        }
        folders.push(join("", &folder.value()));
    }
    // The text that hipkern writes stands in the root, so the root is searched as well.
    folders.push(String::new());

    let mut gatherer = Gatherer::new(&root, &folders);
    for literal in settings.file.iter().chain(&settings.includes) {
        let name = literal.value();
        if name.is_empty() || name.contains(|c: char| c.is_control() || c == '"') || Path::new(&name).has_root() {
            return Err(at(literal)("write a path from the package's root, such as \"kernels/add.hip\"".into()));
        }
        let is_file = settings.file.as_ref().is_some_and(|file| std::ptr::eq(file, literal));
        let elsewhere = name.starts_with('<') || folders.len() < settings.include_dirs.len() + 1;
        let found =
            match !is_file && (elsewhere || folders.iter().any(|folder| root.join(folder).join(&name).is_file())) {
                true => gatherer
                    .add_includes_of(&format!("#include \"{}\"", name.trim_matches(['<', '>'])))
                    .map_err(|why| why.to_string()),
                false => gatherer.add_file(&name).map_err(|why| format!("{why}; paths start at the package's root")),
            };
        found.map_err(at(literal))?;
    }
    for text in texts {
        gatherer.add_includes_of(&text.value()).map_err(|why| at(text)(why.to_string()))?;
    }
    Ok(gatherer.finish())
}

/// The path of `file` from the root of the package that it is in, which may be another one.
pub fn home(file: &str) -> String {
    let path = std::fs::canonicalize(crate::root::package_folder().join(file)).unwrap_or_default();
    let package = path.ancestors().find(|folder| folder.join("Cargo.toml").is_file());
    match package.and_then(|package| path.strip_prefix(package).ok()) {
        Some(inside) => inside.display().to_string(),
        None => join("", file),
    }
}
