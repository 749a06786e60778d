//! Rust names as C++ names.

/// C++ keywords, and names that the device headers give another meaning.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char \
    char8_t char16_t char32_t class co_await co_return co_yield compl concept const const_cast \
    consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum \
    explicit export extern false float for friend goto if inline int long mutable namespace new \
    noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct \
    switch template this thread_local throw true try typedef typeid typename typeof union unsigned \
    using virtual void volatile wchar_t while xor xor_eq \
    threadIdx blockIdx blockDim gridDim warpSize hipkern NULL NAN INFINITY";

/// The C++ spelling of a Rust name: `r#type` is `type`, `class` is `class_`, field `0` is `_0`,
/// and a character outside ASCII is its code point, as in `_u3b1`.
pub fn cpp_identifier(rust: &str) -> String {
    let rust = rust.strip_prefix("r#").unwrap_or(rust);
    let mut name = String::new();
    if rust.starts_with(|c: char| c.is_ascii_digit()) {
        name.push('_');
    }
    for c in rust.chars() {
        if c.is_ascii_alphanumeric() || c == '_' {
            name.push(c);
        } else {
            name.push_str(&format!("_u{:x}", u32::from(c)));
        }
    }
    if RESERVED.split(' ').any(|word| word == name) {
        name.push('_');
    }
    name
}

/// Whether `text` is one ASCII identifier.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

#[test]
fn names_are_changed_only_where_cpp_needs_it() {
    let names = ["x", "r#type", "class", "r#for", "0", "α"].map(cpp_identifier);
    assert_eq!(names, ["x", "type", "class_", "for_", "_0", "_u3b1"]);
}
