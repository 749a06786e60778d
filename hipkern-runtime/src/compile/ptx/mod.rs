//! Turns inline PTX into C++, for the devices that are not NVIDIA's.
//!
//! Each register becomes 64 bits, which an instruction reads as its own type. A statement that has no plain meaning
//! becomes one that is an error only if a kernel reaches it: clang would reject its constraints even in a helper that
//! nothing calls.
//!
//! | Stage | Makes |
//! |---|---|
//! | [`statement`] | The text and the operands of each `asm` |
//! | [`instruction`] | The instructions in that text |
//! | [`arithmetic`], [`conversion`], [`memory`] | The C++ of each, over `hipkern/parts/ptx.h` |

mod arithmetic;
mod conversion;
mod instruction;
mod memory;
mod statement;
#[cfg(test)]
mod tests;

use hipkern_source::{Edits, without_comments};
use instruction::{Instruction, Registers};
use statement::Statement;

/// The macros that start a translated statement, and a refused one.
pub(super) const STATEMENT: &str = "HIPKERN_FROM_PTX";
pub(super) const REFUSAL: &str = "HIPKERN_ONLY_ON_NVIDIA";

/// The function that only code for warps of 32 lanes calls.
pub(super) const LANE: &str = "lane_in_warp";

/// Adds to `edits` what replaces each statement of PTX in `text`. Other assembly stays.
pub(super) fn translate(text: &str, edits: &mut Edits) {
    if !text.contains("asm") {
        return;
    }
    for statement in statement::all(text).iter().filter(|statement| is_ptx(statement)) {
        let cpp = in_cpp(statement).unwrap_or_else(|name| format!("{REFUSAL}(\"{name}\")"));
        edits.replace(statement.tokens[0].clone(), cpp);
        statement.tokens[1..].iter().for_each(|bytes| edits.replace(bytes.clone(), ""));
    }
}

/// The instructions and declarations of `template`, without the braces that give them a scope.
fn lines(template: &str) -> Vec<String> {
    let is_margin = |c: char| c.is_whitespace() || c == '{' || c == '}';
    let text = without_comments(template);
    text.split(';')
        .map(|line| line.trim_start_matches(is_margin).trim_end().to_owned())
        .filter(|line| !line.is_empty())
        .collect()
}

/// The first word of `line` that is no guard, as far as a message can quote it.
fn name(line: &str) -> &str {
    let word = line.split_whitespace().find(|word| !word.starts_with('@')).unwrap_or_default();
    word.split(|c: char| !c.is_ascii_alphanumeric() && !"_.:".contains(c)).next().unwrap_or_default()
}

/// The instructions of AMD and of the host have no dots in their names, and their registers have other letters.
fn is_ptx(statement: &Statement) -> bool {
    let is_instruction = |line: &String| match name(line) {
        ".reg" | "brkpt" | "exit" | "trap" => true,
        name => name.split_once('.').is_some_and(|(stem, _)| stem.len() > 1 && !stem.contains(['_', ':'])),
    };
    lines(&statement.template).iter().any(is_instruction)
        || statement.operands.iter().any(|operand| matches!(operand.letter, "f" | "h" | "l"))
}

/// The error is the name of the instruction that is in the way.
fn in_cpp(statement: &Statement) -> Result<String, String> {
    let lines = lines(&statement.template);
    if !statement.is_plain {
        let first = lines.iter().map(|line| name(line)).find(|name| !name.starts_with('.'));
        return Err(first.unwrap_or("asm").to_owned());
    }
    let mut registers = Registers::new(statement.operands.len());
    let mut body = String::new();
    for line in &lines {
        let cpp = match line.strip_prefix(".reg") {
            Some(declaration) => registers.declare(declaration),
            None => Instruction::new(line, &registers).and_then(|instruction| instruction.in_cpp()),
        };
        body += &cpp.ok_or_else(|| name(line).to_owned())?;
    }

    let mut start = String::new();
    let mut end = String::new();
    for (index, operand) in statement.operands.iter().enumerate() {
        let register = Registers::name(index);
        let expression = &operand.expression;
        let ty = operand.ty().ok_or("asm")?;
        let first = if operand.is_read { format!("hipkern::ptx::in<{ty}>(({expression}))") } else { "0".into() };
        start += &format!("hipkern::ptx::bits {register} = {first}; (void){register}; ");
        if operand.is_written {
            end += &format!("({expression}) = (hipkern::ptx::out<{ty}, decltype(({expression}))>({register})); ");
        }
    }
    Ok(format!("{STATEMENT} {{ {start}{body}{end}}} while (0)"))
}
