//! Parentheses and indentation.

/// `text`, in parentheses unless it can stand beside any operator and ahead of a `.` or a `{`.
pub fn operand(text: &str) -> String {
    let mut depth = 0;
    let has_gap = text.chars().any(|letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        depth == 0 && letter == ' '
    });
    if has_gap || text.starts_with(['*', '&', '-', '!', '{']) { format!("({text})") } else { text.to_owned() }
}

pub fn tuple(parts: &[String]) -> String {
    format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
}

pub fn braces(lines: &[String]) -> String {
    match lines {
        [] => "{}".to_owned(),
        [only] if !only.contains('\n') => format!("{{ {only} }}"),
        _ => format!("{{\n{}\n}}", lines.join("\n")),
    }
}

pub fn indent(text: &str) -> String {
    let mut depth = 0;
    let mut indented = String::new();
    for line in text.lines() {
        depth -= usize::from(line.starts_with('}'));
        indented += &format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
    }
    indented
}
