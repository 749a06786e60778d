//! The instructions that compute a value from registers, or that only order other work.

use super::instruction::{Instruction, vector};

const BITS: &[&str] = &["b16", "b32", "b64"];
const INTEGERS: &[&str] = &["u16", "u32", "u64", "s16", "s32", "s64"];
const SIGNED: &[&str] = &["s16", "s32", "s64"];
const NARROW: &[&str] = &["u16", "u32", "s16", "s32"];
const WORDS: &[&str] = &["u32", "u64", "s32", "s64"];
const LOGICAL: &[&str] = &["b16", "b32", "b64", "pred"];
const SHIFTED: &[&str] = &["b16", "b32", "b64", "u16", "u32", "u64", "s16", "s32", "s64"];
const NUMBERS: &[&str] = &["b16", "b32", "b64", "u16", "u32", "u64", "s16", "s32", "s64", "f32", "f64"];
const REALS: &[&str] = &["f32", "f64"];
const HALVES: &[&str] = &["f16", "bf16"];
const PAIRS: &[&str] = &["f16x2", "bf16x2"];

/// Each instruction with its modifiers, its types, and its result.
///
/// `$a` to `$d` are the operands as values of the type, and `$A` to `$D` their 64 bits, of which the upper ones may be
/// anything. `$:` is the namespace of `parts/ptx.h`.
#[rustfmt::skip]
const VALUES: &[(&str, &[&str], &str)] = &[
    ("mov", NUMBERS, "$a"),
    ("mov", &["pred"], "$a"),
    ("selp", NUMBERS, "$C != 0 ? $a : $b"),
    ("add", INTEGERS, "$A + $B"),
    ("sub", INTEGERS, "$A - $B"),
    ("mul.lo", INTEGERS, "$A * $B"),
    ("mul.hi", INTEGERS, "$:high($a, $b)"),
    ("mul.wide", NARROW, "$:put($a) * $:put($b)"),
    ("mad.lo", INTEGERS, "$A * $B + $C"),
    ("mad.hi", INTEGERS, "$:high($a, $b) + $C"),
    ("mad.wide", NARROW, "$:put($a) * $:put($b) + $C"),
    ("min", INTEGERS, "$b < $a ? $b : $a"),
    ("max", INTEGERS, "$a < $b ? $b : $a"),
    ("neg", SIGNED, "0 - $A"),
    ("abs", SIGNED, "$a < 0 ? 0 - $A : $A"),
    ("and", LOGICAL, "$A & $B"),
    ("or", LOGICAL, "$A | $B"),
    ("xor", LOGICAL, "$A ^ $B"),
    ("not", BITS, "~$A"),
    ("not", &["pred"], "!$a"),
    ("lop3", &["b32"], "$:lop3($a, $b, $c, $d)"),
    ("prmt", &["b32"], "$:prmt($a, $b, $c)"),
    ("shl", BITS, "(unsigned)$B < 64 ? $A << (unsigned)$B : 0"),
    ("shr", SHIFTED, "$:shr($a, $B)"),
    ("shf.l.wrap", &["b32"], "__funnelshift_l($a, $b, $c)"),
    ("shf.r.wrap", &["b32"], "__funnelshift_r($a, $b, $c)"),
    ("shf.l.clamp", &["b32"], "$c < 32 ? __funnelshift_l($a, $b, $c) : $a"),
    ("shf.r.clamp", &["b32"], "$c < 32 ? __funnelshift_r($a, $b, $c) : $b"),
    ("bfe", WORDS, "$:bfe($a, $B, $C)"),
    ("bfi", &["b32", "b64"], "$:bfi($a, $b, $C, $D)"),
    ("bfind", &["u32", "u64"], "63 - __clzll($a)"),
    ("popc", &["b32", "b64"], "__popcll($a)"),
    ("clz", &["b32"], "__clz($a)"),
    ("clz", &["b64"], "__clzll($a)"),
    ("brev", &["b32"], "__brev($a)"),
    ("brev", &["b64"], "__brevll($a)"),
    ("setp.eq", NUMBERS, "$a == $b"),
    ("setp.ne", NUMBERS, "$a < $b || $a > $b"),
    ("setp.lt", NUMBERS, "$a < $b"),
    ("setp.le", NUMBERS, "$a <= $b"),
    ("setp.gt", NUMBERS, "$a > $b"),
    ("setp.ge", NUMBERS, "$a >= $b"),
    ("add", &["f32"], "__fadd_rn($a, $b)"),
    ("sub", &["f32"], "__fsub_rn($a, $b)"),
    ("mul", &["f32"], "__fmul_rn($a, $b)"),
    ("add", &["f64"], "__dadd_rn($a, $b)"),
    ("sub", &["f64"], "__dsub_rn($a, $b)"),
    ("mul", &["f64"], "__dmul_rn($a, $b)"),
    ("fma", REALS, "fma($a, $b, $c)"),
    ("mad", REALS, "fma($a, $b, $c)"),
    ("div", REALS, "$a / $b"),
    ("div.full", &["f32"], "$a / $b"),
    ("div.approx", &["f32"], "__fdividef($a, $b)"),
    ("rcp", REALS, "1 / $a"),
    ("rcp.approx", REALS, "1 / $a"),
    ("sqrt", &["f32"], "__fsqrt_rn($a)"),
    ("sqrt", &["f64"], "sqrt($a)"),
    ("sqrt.approx", &["f32"], "sqrtf($a)"),
    ("rsqrt.approx", &["f32"], "rsqrtf($a)"),
    ("rsqrt.approx", &["f64"], "rsqrt($a)"),
    ("ex2.approx", &["f32"], "exp2f($a)"),
    ("lg2.approx", &["f32"], "log2f($a)"),
    ("sin.approx", &["f32"], "__sinf($a)"),
    ("cos.approx", &["f32"], "__cosf($a)"),
    ("tanh.approx", &["f32"], "tanhf($a)"),
    ("min", REALS, "fmin($a, $b)"),
    ("max", REALS, "fmax($a, $b)"),
    ("neg", REALS, "-$a"),
    ("abs", REALS, "fabs($a)"),
    ("add", HALVES, "__hadd_rn($a, $b)"),
    ("sub", HALVES, "__hsub_rn($a, $b)"),
    ("mul", HALVES, "__hmul_rn($a, $b)"),
    ("fma", HALVES, "__hfma($a, $b, $c)"),
    ("min", HALVES, "__hmin($a, $b)"),
    ("max", HALVES, "__hmax($a, $b)"),
    ("ex2.approx", HALVES, "hexp2($a)"),
    ("tanh.approx", HALVES, "htanh($a)"),
    ("add", PAIRS, "__hadd2_rn($a, $b)"),
    ("sub", PAIRS, "__hsub2_rn($a, $b)"),
    ("mul", PAIRS, "__hmul2_rn($a, $b)"),
    ("fma", PAIRS, "__hfma2($a, $b, $c)"),
    ("min", PAIRS, "__hmin2($a, $b)"),
    ("max", PAIRS, "__hmax2($a, $b)"),
    ("ex2.approx", PAIRS, "h2exp2($a)"),
    ("tanh.approx", PAIRS, "h2tanh($a)"),
    ("activemask", &["b32"], "($:lane_in_warp(), __activemask())"),
    ("vote.sync.ballot", &["b32"], "($:lane_in_warp(), __ballot_sync($b, $A != 0))"),
    ("vote.sync.any", &["pred"], "($:lane_in_warp(), __any_sync((unsigned)$B, $a) != 0)"),
    ("vote.sync.all", &["pred"], "($:lane_in_warp(), __all_sync((unsigned)$B, $a) != 0)"),
];

/// Those that have no result, with their operands.
#[rustfmt::skip]
const EFFECTS: [(&str, &[&str], &str); 14] = [
    ("bar.sync", &["0"], "__syncthreads();"),
    ("barrier.sync", &["0"], "__syncthreads();"),
    ("membar.cta", &[], "__threadfence_block();"),
    ("membar.gl", &[], "__threadfence();"),
    ("membar.sys", &[], "__threadfence_system();"),
    ("fence.acq_rel.cta", &[], "__threadfence_block();"),
    ("fence.acq_rel.gpu", &[], "__threadfence();"),
    ("fence.acq_rel.sys", &[], "__threadfence_system();"),
    ("fence.sc.cta", &[], "__threadfence_block();"),
    ("fence.sc.gpu", &[], "__threadfence();"),
    ("fence.sc.sys", &[], "__threadfence_system();"),
    ("griddepcontrol.wait", &[], ""),
    ("griddepcontrol.launch_dependents", &[], ""),
    ("trap", &[], "__trap();"),
];

pub(super) fn translate(it: &mut Instruction) -> Option<String> {
    let types = it.types.clone();
    match (it.opcode, &types[..], &it.operands.clone()[..]) {
        ("mov", [ty @ ("b32" | "b64")], [to, from]) if to.starts_with('{') || from.starts_with('{') => {
            repack(it, if *ty == "b32" { 32 } else { 64 }, &vector(to), &vector(from))
        }
        ("shfl", ["b32"], [to, value, lane, limits, mask]) => shuffle(it, to, [value, lane, limits, mask]),
        ("dp4a", [left, right], [to, a, b, sum]) => {
            let [a, b] = [(a, left), (b, right)].map(|(operand, ty)| it.get(operand, ty));
            it.set(to, &format!("hipkern::ptx::dp4a({}, {}) + {}", a?, b?, it.bits(sum)?))
        }
        ("nanosleep", ["u32"], [time]) => Some(format!("__nanosleep({});", it.get(time, "u32")?)),
        (_, [ty], [to, sources @ ..]) => value(it, ty, to, sources),
        (_, [], operands) => {
            let name = take_name(it);
            EFFECTS.iter().find(|row| row.0 == name && row.1 == operands).map(|row| row.2.to_owned())
        }
        _ => None,
    }
}

/// The opcode with all the modifiers that are left.
fn take_name(it: &mut Instruction) -> String {
    Vec::from_iter([it.opcode].into_iter().chain(it.modifiers.drain(..))).join(".")
}

fn value(it: &mut Instruction, ty: &str, to: &str, sources: &[&str]) -> Option<String> {
    it.take(&["rn"]);
    // Where the flag is a must, subnormals do not matter.
    let is_forced = it.modifiers.contains(&"approx") && ty != "f32";
    let says_ftz = (ty == "f32" || is_forced) && it.take(&["ftz"]).is_some();
    let flushes = says_ftz && !is_forced;
    let flushed = |value: String| if flushes { format!("hipkern::ptx::flush({value})") } else { value };
    let name = take_name(it);
    let (.., form) = VALUES.iter().find(|row| row.0 == name && row.1.contains(&ty))?;

    let mut pieces = form.split('$');
    let mut cpp = pieces.next()?.to_owned();
    let mut used = 0;
    for (hole, rest) in pieces.map(|piece| (piece.as_bytes()[0], &piece[1..])) {
        let index = usize::from(hole.to_ascii_lowercase().saturating_sub(b'a'));
        cpp += &match hole {
            b':' => "hipkern::ptx::".to_owned(),
            b'a'..=b'd' => flushed(it.get(sources.get(index)?, ty)?),
            _ => it.bits(sources.get(index)?)?,
        };
        cpp += rest;
        used = if hole == b':' { used } else { used.max(index + 1) };
    }
    it.set(to, &if it.opcode == "setp" { cpp } else { flushed(cpp) }).filter(|_| used == sources.len())
}

/// Joins registers to one of so many `bits`, or splits one.
fn repack(it: &Instruction, bits: usize, to: &[&str], from: &[&str]) -> Option<String> {
    if ![to.len(), from.len()].iter().all(|count| matches!(count, 1 | 2 | 4)) {
        return None;
    }
    let mut cpp = "hipkern::ptx::bits hipkern_all = 0; ".to_owned();
    let width = bits / from.len();
    for (index, part) in from.iter().enumerate() {
        cpp +=
            &format!("hipkern_all |= ({} & {:#x}ull) << {}; ", it.bits(part)?, u64::MAX >> (64 - width), index * width);
    }
    for (index, part) in to.iter().enumerate() {
        cpp += &it.set(part, &format!("hipkern_all >> {}", index * bits / to.len()))?;
    }
    Some(cpp)
}

fn shuffle(it: &mut Instruction, to: &str, sources: [&str; 4]) -> Option<String> {
    it.take(&["sync"])?;
    let kind = ["idx", "up", "down", "bfly"].iter().position(|kind| it.take(&[kind]).is_some())?;
    let [value, lane, limits, mask] = sources.map(|operand| it.get(operand, "b32"));
    let (to, predicate) = to.split_once('|').unwrap_or((to, "_"));
    let own = "hipkern::ptx::lane_in_warp()";
    Some(format!(
        "const int hipkern_source = hipkern::ptx::source({kind}, {own}, {}, {}); {}{}",
        lane?,
        limits?,
        it.set(
            to.trim(),
            &format!("__shfl_sync({}, {}, hipkern_source < 0 ? (int){own} : hipkern_source)", mask?, value?)
        )?,
        it.set(predicate.trim(), "hipkern_source >= 0")?,
    ))
}
