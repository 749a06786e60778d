//! One instruction of PTX, and the C++ that reads and writes its operands.
//!
//! `None` always means that something has no translation. No text of the user's passes into the C++ but numbers.

use std::collections::HashMap;

use super::{arithmetic, conversion, memory};

/// PTX's types, and those of C++.
const TYPES: [(&str, &str); 20] = [
    ("b8", "unsigned char"),
    ("b16", "unsigned short"),
    ("b32", "unsigned"),
    ("b64", "unsigned long long"),
    ("u8", "unsigned char"),
    ("u16", "unsigned short"),
    ("u32", "unsigned"),
    ("u64", "unsigned long long"),
    ("s8", "signed char"),
    ("s16", "short"),
    ("s32", "int"),
    ("s64", "long long"),
    ("f16", "__half"),
    ("f16x2", "__half2"),
    ("bf16", "__hip_bfloat16"),
    ("bf16x2", "__hip_bfloat162"),
    ("tf32", "unsigned"),
    ("f32", "float"),
    ("f64", "double"),
    ("pred", "bool"),
];

/// The special registers, without their `%`.
const SPECIAL: [(&str, &str); 8] = [
    ("laneid", "hipkern::ptx::lane_in_warp()"),
    ("lanemask_eq", "(1u << hipkern::ptx::lane_in_warp())"),
    ("lanemask_lt", "((1u << hipkern::ptx::lane_in_warp()) - 1)"),
    ("lanemask_le", "((2u << hipkern::ptx::lane_in_warp()) - 1)"),
    ("lanemask_gt", "(~1u << hipkern::ptx::lane_in_warp())"),
    ("lanemask_ge", "(~0u << hipkern::ptx::lane_in_warp())"),
    ("clock", "clock64()"),
    ("clock64", "clock64()"),
];

/// Those that have an `x`, a `y` and a `z`.
const POSITIONS: [(&str, &str); 4] =
    [("tid", "threadIdx"), ("ntid", "blockDim"), ("ctaid", "blockIdx"), ("nctaid", "gridDim")];

/// The most that a declaration such as `t<4>` makes.
const MOST_NUMBERED: usize = 64;

/// The operands of a statement, and what it has declared.
pub(super) struct Registers {
    operands: usize,
    /// The number of each, and whether it is a predicate.
    declared: HashMap<String, (usize, bool)>,
}

impl Registers {
    pub fn new(operands: usize) -> Self {
        Self { operands, declared: HashMap::new() }
    }

    pub fn name(number: usize) -> String {
        format!("hipkern_r{number}")
    }

    /// `declaration` follows a `.reg`.
    pub fn declare(&mut self, declaration: &str) -> Option<String> {
        let (ty, list) = declaration.trim_start().strip_prefix('.')?.split_once(char::is_whitespace)?;
        in_cpp(ty)?;
        let mut cpp = String::new();
        for item in list.split(',').map(str::trim) {
            let names = match item.strip_suffix('>').and_then(|item| item.split_once('<')) {
                Some((stem, count)) => {
                    let count = count.parse().ok().filter(|count| *count <= MOST_NUMBERED)?;
                    (0..count).map(|number| format!("{stem}{number}")).collect()
                }
                None => vec![item.to_owned()],
            };
            for name in names {
                let number = self.operands + self.declared.len();
                // A second one of a name is in another scope, which may lie within the first.
                if self.declared.insert(name, (number, ty == "pred")).is_some() {
                    return None;
                }
                cpp += &format!("hipkern::ptx::bits {0} = 0; (void){0}; ", Self::name(number));
            }
        }
        Some(cpp)
    }

    fn find(&self, operand: &str) -> Option<String> {
        let given =
            operand.strip_prefix('%').and_then(|number| number.parse().ok()).filter(|number| *number < self.operands);
        given.or(self.declared.get(operand).map(|(number, _)| *number)).map(Self::name)
    }
}

/// C++'s name for the type `ty` of PTX.
pub(super) fn in_cpp(ty: &str) -> Option<&'static str> {
    TYPES.iter().find(|(name, _)| *name == ty).map(|(_, cpp)| *cpp)
}

pub(super) struct Instruction<'a> {
    /// The predicate that it runs under, with any `!`.
    guard: Option<&'a str>,
    pub opcode: &'a str,
    pub modifiers: Vec<&'a str>,
    pub types: Vec<&'a str>,
    pub operands: Vec<&'a str>,
    registers: &'a Registers,
}

impl<'a> Instruction<'a> {
    pub fn new(mut line: &'a str, registers: &'a Registers) -> Option<Self> {
        let mut guard = None;
        if let Some(guarded) = line.strip_prefix('@') {
            let (predicate, rest) = guarded.split_once(char::is_whitespace)?;
            guard = Some(predicate);
            line = rest.trim_start();
        }
        let name = super::name(line);
        let mut words = name.split('.');
        let opcode = words.next()?;
        let (types, modifiers) = words.partition(|word| in_cpp(word).is_some());
        let mut is_in_braces = false;
        let operands = line.get(name.len()..)?.split(|c| {
            is_in_braces = c == '{' || (is_in_braces && c != '}');
            c == ',' && !is_in_braces
        });
        let operands = operands.map(str::trim).filter(|operand| !operand.is_empty()).collect();
        Some(Self { guard, opcode, modifiers, types, operands, registers })
    }

    pub fn in_cpp(mut self) -> Option<String> {
        let cpp = match self.opcode {
            "cvt" => conversion::translate(&mut self),
            "atom" | "cp" | "cvta" | "ld" | "prefetch" | "red" | "st" => memory::translate(&mut self),
            _ => arithmetic::translate(&mut self),
        }?;
        let guard =
            self.guard.map_or(Some(String::new()), |guard| Some(format!("if ({} != 0) ", self.bits(guard)?)))?;
        // Each translation takes the modifiers that it knows.
        self.modifiers.is_empty().then(|| format!("{guard}{{ {cpp} }} "))
    }

    /// Takes out the modifiers that pass `test`, and gives the last.
    pub fn take_if(&mut self, test: impl Fn(&str) -> bool) -> Option<&'a str> {
        self.modifiers.extract_if(.., |modifier| test(modifier)).last()
    }

    pub fn take(&mut self, any: &[&str]) -> Option<&'a str> {
        self.take_if(|modifier| any.contains(&modifier))
    }

    pub fn is_predicate(&self, operand: &str) -> bool {
        self.registers.declared.get(operand).is_some_and(|(_, is_predicate)| *is_predicate)
    }

    /// The 64 bits of a register or a constant.
    pub fn bits(&self, operand: &str) -> Option<String> {
        if let Some(register) = self.registers.find(operand) {
            return Some(register);
        } else if let Some(predicate) = operand.strip_prefix('!') {
            return Some(format!("!{}", self.registers.find(predicate)?));
        } else if !operand.starts_with('%') {
            return Some(format!("{:#x}ull", constant(operand)?));
        }
        let find = |table: &[(&str, &'static str)], name: &str| table.iter().find(|row| row.0 == name).map(|row| row.1);
        let value = match operand.trim_start_matches('%').split_once('.') {
            Some((name, axis @ ("x" | "y" | "z"))) => format!("{}.{axis}", find(&POSITIONS, name)?),
            _ => find(&SPECIAL, operand.trim_start_matches('%'))?.to_owned(),
        };
        Some(format!("(hipkern::ptx::bits){value}"))
    }

    /// The value of `operand`, which has PTX's type `ty`.
    pub fn get(&self, operand: &str, ty: &str) -> Option<String> {
        let cpp = in_cpp(ty)?;
        match operand.parse::<f64>().ok().filter(|real| real.is_finite() && matches!(ty, "f32" | "f64")) {
            Some(real) => Some(format!("({cpp}){real:e}")),
            None => Some(format!("hipkern::ptx::get<{cpp}>({})", self.bits(operand)?)),
        }
    }

    /// The statement that gives the register `operand` the bits of `value`.
    pub fn set(&self, operand: &str, value: &str) -> Option<String> {
        match operand {
            "_" => Some(String::new()),
            _ => Some(format!("{} = hipkern::ptx::put({value}); ", self.registers.find(operand)?)),
        }
    }
}

/// The parts of `{a, b}`, or else `operand` alone.
pub(super) fn vector(operand: &str) -> Vec<&str> {
    let inside = operand.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    inside.unwrap_or(operand).split(',').map(str::trim).collect()
}

/// The bits of an integer, or of a float such as `0f3F800000`.
fn constant(text: &str) -> Option<u64> {
    if let Some(size) = text.strip_prefix('-').filter(|size| !size.starts_with('-')) {
        return constant(size.trim_start())
            .filter(|_| !size.starts_with("0f") && !size.starts_with("0d"))
            .map(u64::wrapping_neg);
    }
    let text = text.trim_end_matches('U').to_ascii_lowercase();
    match text.split_at_checked(2) {
        Some(("0x" | "0f" | "0d", digits)) => u64::from_str_radix(digits, 16).ok(),
        Some(("0b", digits)) => u64::from_str_radix(digits, 2).ok(),
        _ => u64::from_str_radix(&text, if text.starts_with('0') { 8 } else { 10 }).ok(),
    }
}
