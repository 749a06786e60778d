//! What the macros refuse, word for word. `TRYBUILD=overwrite` rewrites the expected messages.

#[test]
fn messages() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/*.rs");
    cases.compile_fail("tests/rust_ui/*.rs");
}
