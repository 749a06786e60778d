//! The C++ name in a mangled symbol, for the forms that kernels usually have.

/// The name with its namespaces and template arguments, or `symbol` itself if it is of another form.
pub(crate) fn demangle(symbol: &str) -> String {
    let name = symbol.strip_prefix("_Z").and_then(|rest| name(&mut rest.strip_prefix('L').unwrap_or(rest), 0));
    name.unwrap_or_else(|| symbol.to_owned())
}

fn eat(rest: &mut &str, letter: char) -> bool {
    rest.strip_prefix(letter).map(|after| *rest = after).is_some()
}

fn digits<'a>(rest: &mut &'a str) -> &'a str {
    let digits;
    (digits, *rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    digits
}

fn name(rest: &mut &str, depth: usize) -> Option<String> {
    let (nested, mut parts) = (eat(rest, 'N'), Vec::new());
    loop {
        let (length, identifier) = (digits(rest).parse().ok()?, *rest);
        *rest = identifier.get(length..)?;
        let (mut part, mut arguments) = (identifier[..length].to_owned(), Vec::new());
        if eat(rest, 'I') {
            while !eat(rest, 'E') {
                arguments.push(argument(rest, depth + 1)?);
            }
            part += &format!("<{}>", arguments.join(", "));
        }
        parts.extend(Some(part).filter(|part| !part.starts_with("_GLOBAL__N")));
        if !nested || eat(rest, 'E') {
            return Some(parts.join("::"));
        }
    }
}

fn argument(rest: &mut &str, depth: usize) -> Option<String> {
    const TYPES: &str = "bbool,cchar,asigned char,hunsigned char,sshort,tunsigned short,iint,junsigned,llong,\
                         munsigned long,xlong long,yunsigned long long,ffloat,ddouble,vvoid";
    if depth > 16 {
        None
    } else if eat(rest, 'L') {
        let (ty, sign, value) = (argument(rest, depth + 1)?, if eat(rest, 'n') { "-" } else { "" }, digits(rest));
        eat(rest, 'E').then(|| if ty == "bool" { (value != "0").to_string() } else { format!("{sign}{value}") })
    } else if eat(rest, 'P') {
        Some(argument(rest, depth + 1)? + "*")
    } else if eat(rest, 'K') {
        Some(argument(rest, depth + 1)? + " const")
    } else {
        let builtin = TYPES.split(',').find(|ty| eat(rest, char::from(ty.as_bytes()[0])));
        builtin.map(|ty| ty[1..].to_owned()).or_else(|| name(rest, depth))
    }
}

#[test]
fn names_are_read_and_the_rest_is_left_alone() {
    for (symbol, expected) in [
        ("_Z3addPfi", "add"),
        ("_ZN1n1tIfLi4EEEvPT_", "n::t<float, 4>"),
        ("_Z1kI6__halfPKjLb1ELin2EEvv", "k<__half, unsigned const*, true, -2>"),
        ("_ZN12_GLOBAL__N_11kEv", "k"),
        ("_Z1kIS_Evv", "_Z1kIS_Evv"),
        ("_Z9é", "_Z9é"),
        ("plain", "plain"),
    ] {
        assert_eq!(demangle(symbol), expected);
    }
}
