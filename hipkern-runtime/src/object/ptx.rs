//! PTX, which NVIDIA's driver compiles when it is loaded: its target, its kernels' parameters and its variables.

use hipkern_source::without_comments;

use super::resources::Argument;
use super::{Signatures, Variable, damaged};
use crate::error::{Result, bail, error};
use crate::target::{Target, Vendor};

/// What a text declares.
pub(super) struct Ptx {
    pub target: Target,
    pub kernels: Signatures,
    pub variables: Vec<Variable>,
}

/// `bytes` without the NULs that may end them, if they are PTX. That starts with its version.
pub(super) fn text_of(bytes: &[u8]) -> Option<&[u8]> {
    let mut rest = bytes.trim_ascii_start();
    while let [b'/', opening @ (b'/' | b'*'), comment @ ..] = rest {
        let closing: &[u8] = if *opening == b'/' { b"\n" } else { b"*/" };
        let end = comment.windows(closing.len()).position(|part| part == closing)?;
        rest = comment[end + closing.len()..].trim_ascii_start();
    }
    let end = bytes.iter().rposition(|byte| *byte != 0)?;
    rest.starts_with(b".version").then_some(&bytes[..=end])
}

/// The words, strings and marks of `text`. A word ends where a directive starts, as in `.ptr.global`.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_inner = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '%');
    std::iter::from_fn(move || {
        text = text.trim_start();
        let first = text.chars().next()?;
        let after = &text[first.len_utf8()..];
        let more = match first {
            '"' => after.find(['"', '\n']).map_or(after.len(), |end| end + 1),
            _ if first == '.' || is_inner(first) => after.find(|c| !is_inner(c)).unwrap_or(after.len()),
            _ => 0,
        };
        let token;
        (token, text) = text.split_at(first.len_utf8() + more);
        Some(token)
    })
}

pub(super) fn parse(bytes: &[u8]) -> Result<Ptx> {
    if bytes.contains(&0) {
        return Err(damaged("the PTX has a NUL character, where the driver would stop reading"));
    }
    let text = without_comments(&String::from_utf8_lossy(bytes));
    let mut target = None;
    let mut kernels = Vec::new();
    let mut variables = Vec::new();
    // Outside all braces: the tokens since the last declaration ended.
    let mut pending = Vec::new();
    let mut depth = 0usize;
    let mut has_addresses = false;
    let mut tokens = tokens(&text);
    while let Some(token) = tokens.next() {
        let is_value = depth > 0 || pending.last() == Some(&"=");
        match token {
            "{" => depth += 1,
            "}" => depth = depth.checked_sub(1).ok_or_else(|| damaged("the PTX closes a brace that is not open"))?,
            ";" if depth == 0 => {
                variables.extend(variable(&pending, has_addresses));
                pending.clear();
            }
            _ if is_value => has_addresses |= token.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$'),
            // One may stand between a kernel's parameters and its body.
            ".pragma" => drop(tokens.find(|token| *token == ";")),
            ".target" => target = tokens.next().and_then(|name| name.parse::<Target>().ok()),
            ".address_size" if tokens.next() != Some("64") => {
                bail!(InvalidCodeObject, "the PTX does not have addresses of 64 bits; make it with `nvcc -m64`")
            }
            _ => {
                has_addresses = false;
                pending.push(token);
            }
        }
        if token == "}" && depth == 0 && pending.last() != Some(&"=") {
            kernels.extend(kernel(&pending));
            pending.clear();
        }
    }
    if depth > 0 || pending.iter().any(|token| [".entry", ".func", ".visible", ".global", ".const"].contains(token)) {
        return Err(damaged("the PTX ends within a declaration"));
    }
    let target = target.filter(|target| target.vendor() == Vendor::Nvidia);
    let target =
        target.ok_or_else(|| error!(InvalidCodeObject, "the PTX names no GPU; add a line such as `.target sm_80`"))?;
    Ok(Ptx { target, kernels, variables })
}

/// The name and the parameters of the function whose body follows `head`, if it is a kernel.
fn kernel(head: &[&str]) -> Option<(String, Result<Vec<Argument>>)> {
    let [_, name, rest @ ..] = &head[head.iter().position(|token| *token == ".entry")?..] else { return None };
    let list = rest.strip_prefix(&["("]).and_then(|rest| rest.split(|token| *token == ")").next()).unwrap_or_default();
    let mut end = 0u32;
    let place = |tokens: &[&str]| {
        let declared = Declaration::new(tokens)?;
        let size = u32::try_from(declared.bytes).ok()?;
        let offset = end.checked_next_multiple_of(u32::try_from(declared.alignment).ok()?)?;
        end = offset.checked_add(size)?;
        Some(Argument { offset, size, pointer: None })
    };
    let parameters = list.split(|token| *token == ",").filter(|tokens| !tokens.is_empty());
    let arguments = parameters.map(place).collect::<Option<_>>().ok_or_else(|| {
        error!(
            InvalidCodeObject,
            "the PTX declares a parameter of `{name}` in a way that hipkern does not know; use a cubin"
        )
    });
    Some(((*name).to_owned(), arguments))
}

fn variable(tokens: &[&str], has_addresses: bool) -> Option<Variable> {
    let space = tokens.iter().position(|token| [".global", ".const"].contains(token))?;
    let is_defined = !tokens.iter().any(|token| [".extern", ".func", ".entry"].contains(token));
    let declared = Declaration::new(&tokens[space..]).filter(|_| is_defined)?;
    Some(Variable::new(declared.name, declared.bytes, tokens[space] == ".const", has_addresses))
}

/// A parameter or a variable, such as `.align 8 .b8 name[24]`.
struct Declaration<'a> {
    name: &'a str,
    bytes: usize,
    alignment: usize,
}

impl<'a> Declaration<'a> {
    fn new(tokens: &[&'a str]) -> Option<Self> {
        let number = |text: &str| match text.strip_prefix("0x") {
            Some(digits) => usize::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        };
        let (at, element) = tokens.iter().enumerate().find_map(|(at, token)| Some((at, size_of_type(token)?)))?;
        let lanes = tokens[..at].iter().find_map(|token| number(token.strip_prefix(".v")?)).unwrap_or(1);
        let element = element.checked_mul(lanes)?;
        // After the type, an alignment is that of what a pointer points to.
        let stated = tokens[..at].windows(2).find(|pair| pair[0] == ".align").map(|pair| number(pair[1]));
        let mut rest =
            tokens[at..].iter().skip_while(|token| token.starts_with(|c: char| c == '.' || c.is_ascii_digit()));
        let name = rest.next()?;
        let mut bytes = element;
        while rest.next() == Some(&"[") {
            bytes = bytes.checked_mul(number(rest.next()?)?)?;
            rest.next();
        }
        Some(Self { name, bytes, alignment: stated.unwrap_or(Some(element))? })
    }
}

fn size_of_type(token: &str) -> Option<usize> {
    let bits = match token {
        ".bf16" => 16,
        ".f16x2" | ".bf16x2" => 32,
        _ => token.strip_prefix('.')?.strip_prefix(['b', 'f', 's', 'u'])?.parse().ok()?,
    };
    matches!(bits, 8 | 16 | 32 | 64 | 128).then_some(bits / 8)
}

#[test]
fn declarations_are_read_whatever_their_layout() {
    let text = r#"/* { */ .version 8.0 .target sm_90a, debug .address_size 64
        .file 1 "a{.entry b.cu"
        .extern .func (.param .b32 result) vprintf(.param .b64 a, .param .b64 b);
        .extern .global .u32 elsewhere;
        .global .align 8 .u64 where = generic(gain);
        .visible .const .align 4 .v2 .f32 table[2][0x3] = {{0f3F800000, 2}, {3}};
        .global .attribute(.managed) .align 8 .u64 list[2] = {0, gain};
        .visible .entry first(.param .u8 a, .param .align 16 .b8 b[24], .param .u64 .ptr.global.align 1 c) .maxntid 64
        { .global .u32 inner; { ret; } }
        .func helper() { ret; }
        .entry second .pragma "nounroll"; { ret; }
        .section .debug_str { .b8 0 }"#;
    let ptx = parse(text_of(text.as_bytes()).unwrap()).unwrap();
    assert_eq!(ptx.target.to_string(), "sm_90a");
    let places = |all: Vec<Argument>| Vec::from_iter(all.iter().map(|one| (one.offset, one.size)));
    let kernels = Vec::from_iter(ptx.kernels.into_iter().map(|(name, all)| (name, places(all.unwrap()))));
    assert_eq!(kernels, [("first".into(), vec![(0, 1), (16, 24), (40, 8)]), ("second".into(), vec![])]);
    let variables = ptx.variables.iter().map(|one| (&*one.symbol, one.bytes, one.is_constant, one.has_addresses));
    assert_eq!(
        Vec::from_iter(variables),
        [("where", 8, false, true), ("table", 48, true, false), ("list", 16, false, true)]
    );
}
