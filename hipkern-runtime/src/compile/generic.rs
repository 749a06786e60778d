//! Tells whether code for a family of processors means what code for each of them would.
//!
//! A generic target defines none of its members' macros, so `#ifdef __gfx1100__` is false in code that runs on a gfx1100.

use std::path::Path;

use hipkern_source::{decode, read, without_comments};

use crate::object::CodeObject;
use crate::target::Target;

/// The other names by which source can learn its processor. hipRTC's `__smid` tests it.
const QUESTIONS: [&str; 8] = [
    "__amdgcn_processor__",
    "__amdgcn_target_id__",
    "__builtin_amdgcn_is_invocable",
    "__builtin_amdgcn_processor_is",
    "__oclc_ISA_version",
    "__smid",
    "gfx_generation_minor",
    "gfx_generation_stepping",
];

/// A name in the source of the generic `code` by which it may tell the members of its family apart.
pub(crate) fn processor_test(code: &CodeObject) -> Option<String> {
    let program = code.program.as_ref().filter(|_| code.target.is_generic())?;
    let mut texts = vec![program.text.to_string(), program.define_lines(), program.options.own_arguments().join("\n")];
    texts.extend(program.headers.iter().map(|(_, text)| text.to_string()));
    let on_disk = code.dependencies.iter().filter_map(|file| read(Path::new(&file.path)).ok());
    texts.into_iter().chain(on_disk.map(|bytes| decode(&bytes).into())).find_map(|text| test_in(&text, &code.target))
}

fn test_in(text: &str, family: &Target) -> Option<String> {
    let text = without_comments(text);
    let words =
        Vec::from_iter(text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty()));
    let is_test = |word: &&&str| match word.strip_prefix("__gfx").map(|_| word.trim_matches('_')) {
        Some(name) if name.ends_with("_generic") => false,
        // What is no processor's whole name may be pasted into one.
        Some(name) => family.member_names().contains(&name) || !word.ends_with("__") || name.parse::<Target>().is_err(),
        None => QUESTIONS.contains(word),
    };
    // A family has only the instructions that all of its members have.
    let probe = || words.windows(2).find(|pair| pair[0] == "__has_builtin" && pair[1].starts_with("__builtin_amdgcn_"));
    words
        .iter()
        .find(is_test)
        .map(|word| (*word).to_owned())
        .or_else(|| Some(format!("__has_builtin({})", probe()?[1])))
}

#[test]
fn only_what_differs_within_the_family_counts() {
    for (text, test) in [
        ("#if defined(__gfx1151__)", Some("__gfx1151__")),
        ("#define IS(n) __gfx##n##__", Some("__gfx")),
        ("puts(__amdgcn_processor__);", Some("__amdgcn_processor__")),
        ("#if __has_builtin( __builtin_amdgcn_x)", Some("__has_builtin(__builtin_amdgcn_x)")),
        ("#if __gfx942__ || __GFX11__ || __gfx11_generic__ || __has_builtin(__builtin_expect)", None),
        ("// for __gfx1100__", None),
    ] {
        assert_eq!(test_in(text, &"gfx11-generic".parse().unwrap()).as_deref(), test, "{text}");
    }
}
