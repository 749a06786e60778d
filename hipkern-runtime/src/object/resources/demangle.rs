//! The C++ name in a mangled symbol.

use cpp_demangle::{DemangleOptions, Symbol};

/// The name with its namespaces and template arguments, or `symbol` itself if that is not mangled.
pub(crate) fn demangle(symbol: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type().hide_expression_literal_types();
    // Any other name could pass for a mangled type.
    let parsed = symbol.starts_with("_Z").then(|| Symbol::with_tail(symbol.as_bytes()).ok()).flatten();
    let name = parsed.and_then(|(parsed, _)| parsed.demangle_with_options(&options).ok());
    name.map_or_else(|| symbol.to_owned(), |name| name.replace("(anonymous namespace)::", ""))
}

#[test]
fn names_are_read_and_the_rest_is_left_alone() {
    for (symbol, expected) in [
        ("_Z3addPfi", "add"),
        ("_ZN1n1tIfLi4EEEvPT_", "n::t<float, 4>"),
        ("_Z1kI6__halfPKjLb1ELin2EEvv", "k<__half, unsigned int const*, true, -2>"),
        ("_ZN12_GLOBAL__N_11kEv", "k"),
        ("_Z7convertI6__halfS0_EvPKT_PT0_", "convert<__half, __half>"),
        ("_ZN3ops3runINS_3AddEEEvPi", "ops::run<ops::Add>"),
        ("_Z6narrowIDF16_EvPT_", "narrow<_Float16>"),
        ("_ZL1kPi.intern.3fa9", "k"),
        ("_Z9é", "_Z9é"),
        ("f", "f"),
    ] {
        assert_eq!(demangle(symbol), expected);
    }
}
