//! Loads, stores and copies. A hint for a cache is dropped, and a copy that may run ahead is done at once.

use super::instruction::{Instruction, in_cpp, vector};

pub(super) fn translate(it: &mut Instruction) -> Option<String> {
    if it.modifiers.contains(&"L2::cache_hint") {
        it.operands.pop();
    }
    it.take_if(|modifier| modifier.starts_with("L1") || modifier.starts_with("L2"));
    let is_shared = it.take(&["shared", "shared::cta"]).is_some();
    let is_global = it.take(&["global"]).is_some();
    let space = if is_shared {
        "shared"
    } else if is_global {
        "global"
    } else {
        "anywhere"
    };
    match (it.opcode, &it.operands.clone()[..]) {
        ("ld", [to, from]) => {
            let (ty, order) = access(it, to)?;
            let mut cpp = format!(
                "const auto hipkern_all = (hipkern::ptx::load<{ty}, {order}>({})); ",
                address(it, from, space)?
            );
            for (index, part) in vector(to).iter().enumerate() {
                cpp += &it.set(part, &format!("hipkern_all.items[{index}]"))?;
            }
            Some(cpp)
        }
        ("st", [to, from]) => {
            let (ty, order) = access(it, from)?;
            let parts: Vec<String> =
                vector(from).iter().map(|part| it.get(part, it.types[0])).collect::<Option<_>>()?;
            Some(format!(
                "(hipkern::ptx::store<{ty}, {order}>({}, {{{{{}}}}}));",
                address(it, to, space)?,
                parts.join(", ")
            ))
        }
        ("atom", [old, at, value]) => add(it, at, space, value).and_then(|sum| it.set(old, &sum)),
        ("red", [at, value]) => add(it, at, space, value).map(|sum| sum + ";"),
        ("cvta", [to, from]) => {
            let value = match (it.take(&["to"]), is_shared) {
                (Some(_), true) => format!("__cvta_generic_to_shared((void*){})", it.bits(from)?),
                (None, true) => format!("hipkern::ptx::shared({})", it.bits(from)?),
                (_, false) => it.bits(from)?,
            };
            it.set(to, &value)
        }
        ("prefetch", _) => Some(String::new()),
        ("cp", operands) => it.take(&["async"]).and_then(|_| copy(it, operands)),
        _ => None,
    }
}

/// The pointer that `[base + offset]` stands for. `space` is the function that makes it.
fn address(it: &Instruction, operand: &str, space: &str) -> Option<String> {
    let inside = operand.strip_prefix('[')?.strip_suffix(']')?;
    let terms: Vec<String> = inside.split('+').map(|term| it.bits(term.trim())).collect::<Option<_>>()?;
    Some(format!("hipkern::ptx::{space}({})", terms.join(" + ")))
}

/// The C++ type that is moved to or from `registers`, and the ordering.
fn access(it: &mut Instruction, registers: &str) -> Option<(String, &'static str)> {
    it.take(&["weak", "nc", "ca", "cs", "lu", "wb", "cta", "gpu", "sys"]);
    // Code uses `cg` to talk to other blocks, as it does `__ldcg`.
    let is_shared = it.take(&["volatile", "relaxed", "cg", "cv", "wt"]).is_some();
    let order = match it.take(&["acquire", "release"]) {
        Some(_) => "hipkern::ptx::ordered",
        None if is_shared => "hipkern::ptx::relaxed",
        None => "hipkern::ptx::plain",
    };
    let count = it.take(&["v2", "v4", "v8"]).map_or(Some(1), |name| name[1..].parse().ok())?;
    let [ty] = it.types[..] else { return None };
    (vector(registers).len() == count).then_some((format!("hipkern::ptx::vector<{}, {count}>", in_cpp(ty)?), order))
}

fn add(it: &mut Instruction, at: &str, space: &str, value: &str) -> Option<String> {
    it.take(&["add"])?;
    it.take(&["relaxed", "cta", "gpu"]);
    let [ty @ ("u32" | "s32" | "u64" | "f32" | "f64")] = it.types[..] else { return None };
    Some(format!("atomicAdd(({}*){}, {})", in_cpp(ty)?, address(it, at, space)?, it.get(value, ty)?))
}

fn copy(it: &mut Instruction, operands: &[&str]) -> Option<String> {
    if it.take(&["commit_group", "wait_group", "wait_all"]).is_some() {
        return Some(String::new());
    }
    it.take(&["ca", "cg"])?;
    let (to, from, size, read) = match operands {
        [to, from, size] => (to, from, size, it.bits(size)?),
        [to, from, size, skips] if it.is_predicate(skips) => {
            (to, from, size, format!("{} ? 0 : {}", it.bits(skips)?, it.bits(size)?))
        }
        [to, from, size, read] => (to, from, size, it.bits(read)?),
        _ => return None,
    };
    let [to, from] = [address(it, to, "shared")?, address(it, from, "global")?];
    Some(format!("hipkern::ptx::copy({to}, {from}, {}, {read});", it.bits(size)?))
}
