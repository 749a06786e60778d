//! Tests that the structs which Rust and C++ both declare have one layout.

use crate::program::Program;

/// Makes a test that each Rust struct agrees with its namesake in `header`, and each constant too.
/// It lists every field, with the name in C++ after `=` where that differs.
macro_rules! mirrors {
    (
        $header:literal in $namespace:literal
        $(struct $rust:ident = $cpp:literal { $($field:ident $(= $name:literal)?),* })*
        $(const $value:expr => $constant:literal;)*
    ) => {
        #[test]
        #[ignore = "needs a C++ compiler"]
        fn the_layouts_are_those_of_cpp() {
            let mut facts = vec![$(format!("{} == {}", $constant, $value as u64)),*];
            $(
                _ = |$rust { $($field: _),* }: $rust| ();
                facts.push(format!("sizeof({}) == {}", $cpp, size_of::<$rust>()));
                facts.push(format!("alignof({}) == {}", $cpp, align_of::<$rust>()));
                $(
                    let name = [$($name,)? stringify!($field)][0];
                    let offset = std::mem::offset_of!($rust, $field);
                    facts.push(format!("__builtin_offsetof({}, {name}) == {offset}", $cpp));
                )*
            )*
            $crate::abi::mirror::assert_in_cpp($header, $namespace, &facts);
        }
    };
}
pub(crate) use mirrors;

pub(crate) fn assert_in_cpp(header: &str, namespace: &str, facts: &[String]) {
    let asserts: Vec<String> = facts.iter().map(|fact| format!("static_assert({fact});")).collect();
    let source = format!("#include <{header}>\nnamespace {namespace} {{\n{}\n}}\n", asserts.join("\n"));
    if let Err(error) = Program::new("layouts.hip", source).compile(&"cpu".parse().unwrap()) {
        panic!("{error}");
    }
}
