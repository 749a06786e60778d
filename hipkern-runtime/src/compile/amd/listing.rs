//! Reads the disassembler's listings.

/// Whether the function `symbol` has a loop that computes a float and tries to swap it in.
pub(crate) fn has_float_cas_loop(listing: &str, symbol: &str) -> bool {
    let Some((_, rest)) = listing.split_once(&format!("\n{symbol}:\n")) else { return false };
    let lines: Vec<_> = rest.lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
    let is_swap = |line: &str| line.contains("cmpswap") || line.contains("cmpst");
    let is_float = |line: &&str| {
        let operation = ["add_", "sub_", "subrev_", "min_", "max_"].iter().any(|name| line.contains(name));
        line.starts_with("v_") && operation && ["_f16", "_f32", "_f64"].iter().any(|ty| line.contains(ty))
    };
    let in_float_loop = |swap: usize| {
        // The first branch back over the swap closes its innermost loop.
        let start = |line: &&str| {
            let label = line.rsplit_once(' ').filter(|(name, _)| name.contains("branch"))?.1;
            lines[..swap].iter().rposition(|line| line.strip_suffix(':') == Some(label))
        };
        let body = (swap..lines.len()).find_map(|end| Some(&lines[start(&lines[end])?..end]));
        // A loop with several swaps is an outer one, around a first try that the compiler peeled off.
        body.is_some_and(|body| body.iter().any(is_float) && body.iter().filter(|line| is_swap(line)).count() == 1)
    };
    (0..lines.len()).filter(|&at| is_swap(lines[at])).any(in_float_loop)
}
