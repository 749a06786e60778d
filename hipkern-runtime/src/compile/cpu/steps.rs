//! Makes each thread of x86-64 code record its path, from which the executor sees which lanes would be in step.
//!
//! A path is a list of the loops and the calls that the thread is in, from the outside in. Each has its place in
//! its function's order, and a loop has its round. Lanes with equal paths are in step, and a lane with a lesser
//! one may yet catch up. Only the loops and the calls that can lead to a wait are recorded.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::loops::Flow;
use crate::target::cpu::{PATH_BYTES, STACK_REGION_BYTES, STEP};

/// How the symbols of `run_thread` start, in which a path does.
const ROOT: &str = "_ZN7hipkern3cpu10run_thread";

/// The functions outside the unit that wait, and those that never return.
const WAITING: [&str; 2] = ["hipkern_check_wait", "hipkern_check_poll"];
const ENDING: [&str; 3] = ["hipkern_check_index", "__stack_chk_fail", "abort"];

/// What follows the usual arguments. The compiler must neither copy a call into two branches nor merge two calls.
pub(super) fn flags<'a>(clang: bool) -> impl Iterator<Item = &'a str> {
    let common = "-fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-jump-tables";
    let own = match clang {
        true => {
            "-O1 -Xclang -fconvergent-functions -mllvm -disable-tail-duplicate -mllvm -disable-early-taildup \
             -mllvm -tail-dup-placement=0 -mllvm -disable-branch-fold -mllvm -trap-unreachable \
             -mllvm -simplifycfg-hoist-common=0 -mllvm -simplifycfg-sink-common=0 -mllvm -disable-block-placement"
        }
        false => {
            "-O1 -fno-thread-jumps -fno-tree-dominator-opts -fno-tree-ch -fno-shrink-wrap -fno-reorder-blocks \
             -fno-reorder-blocks-and-partition"
        }
    };
    common.split(' ').chain(own.split(' '))
}

#[derive(Default)]
struct Block<'a> {
    /// The line after its label.
    start: usize,
    /// The line of each call, and its function unless that comes from a pointer.
    calls: Vec<(usize, Option<&'a str>)>,
    jump: Option<&'a str>,
    /// Whether it never runs on into the next block.
    stops: bool,
}

#[derive(Default)]
struct Function<'a> {
    blocks: Vec<Block<'a>>,
    labels: HashMap<&'a str, usize>,
    returns: bool,
}

struct Unit<'a> {
    functions: Vec<Function<'a>>,
    by_name: HashMap<&'a str, usize>,
}

pub(super) fn rewrite(assembly: &str) -> String {
    let unit = Unit::new(assembly);
    let waiting = unit.waiting();
    let mut inserted: HashMap<usize, String> = HashMap::new();
    // Places count on through all functions, since one call may lead to several.
    let mut places = 0;
    for function in &unit.functions {
        let flow = Flow::new(&unit.successors(function));
        let mut waits = vec![Vec::new(); function.blocks.len()];
        let mut loops = HashSet::new();
        for (index, block) in function.blocks.iter().enumerate() {
            for &(line, callee) in &block.calls {
                if callee.is_some_and(|name| name.starts_with(ROOT)) {
                    inserted.insert(line, format!("call {STEP}_first\n"));
                } else if unit.waits(callee, &waiting) {
                    waits[index].push(line);
                    loops.extend(flow.loops_around(index));
                }
            }
        }
        let mut order = Vec::from_iter(0..function.blocks.len());
        order.sort_by_key(|index| flow.place[*index]);
        for index in order {
            let depth = flow.loops_around(index).count().min(254);
            let start = loops.contains(&index).then_some((function.blocks[index].start, depth));
            for (line, depth) in start.into_iter().chain(waits[index].iter().map(|line| (*line, depth + 1))) {
                places += 1;
                _ = writeln!(inserted.entry(line).or_default(), "pushq ${}\ncall {STEP}", places << 8 | depth);
            }
        }
    }
    let mut out = String::new();
    for (number, line) in assembly.lines().enumerate() {
        _ = writeln!(out, "{}{line}", inserted.get(&number).map_or("", String::as_str));
    }
    out + &recorder()
}

impl<'a> Unit<'a> {
    fn new(assembly: &'a str) -> Self {
        let mut unit = Self { functions: Vec::new(), by_name: HashMap::new() };
        let mut declared = HashSet::new();
        let mut aliases = Vec::new();
        let mut open: Option<(&str, Function)> = None;
        for (number, line) in assembly.lines().enumerate() {
            let code = line.split('#').next().unwrap_or_default();
            let mut words = code.split([' ', '\t', ',']).filter(|word| !matches!(*word, "" | "notrack" | "rep"));
            let [first, second, third] = [(); 3].map(|()| words.next().unwrap_or_default());
            match (first, first.strip_suffix(':'), &mut open) {
                (".type", ..) if third == "@function" => _ = declared.insert(second),
                (".set", ..) => aliases.push((second, third)),
                _ if second == "=" => aliases.push((first, third)),
                (".size", _, Some((name, _))) if second == *name => {
                    unit.by_name.insert(name, unit.functions.len());
                    unit.functions.extend(open.take().map(|(_, function)| function));
                }
                (_, Some(label), None) if declared.contains(label) => {
                    open.insert((label, Function::default())).1.start_block(number + 1);
                }
                (_, Some(label), Some((name, function))) => {
                    aliases.extend(label.ends_with("$local").then_some((label, *name)));
                    function.labels.insert(label, function.blocks.len());
                    function.start_block(number + 1);
                }
                (_, None, Some((_, function))) => function.add(number, first, second),
                _ => {}
            }
        }
        for (alias, name) in aliases {
            unit.by_name.extend(unit.by_name.get(name).copied().map(|index| (alias, index)));
        }
        unit
    }

    fn ends_thread(&self, callee: Option<&str>) -> bool {
        callee.is_some_and(|name| {
            self.by_name.get(name).map_or(ENDING.contains(&name), |at| !self.functions[*at].returns)
        })
    }

    /// Whether a call can wait and then return. The executor's own `wait` is called through a pointer.
    fn waits(&self, callee: Option<&str>, waiting: &[bool]) -> bool {
        let waits = |name| self.by_name.get(name).map_or(WAITING.contains(&name), |index| waiting[*index]);
        !self.ends_thread(callee) && callee.is_none_or(|name| waits(name) && !name.starts_with(ROOT))
    }

    /// That, for each function.
    fn waiting(&self) -> Vec<bool> {
        let mut waiting = vec![false; self.functions.len()];
        loop {
            let waits = |function: &Function| {
                function.blocks.iter().flat_map(|block| &block.calls).any(|(_, callee)| self.waits(*callee, &waiting))
            };
            let next = Vec::from_iter(self.functions.iter().map(waits));
            if next == waiting {
                return waiting;
            }
            waiting = next;
        }
    }

    fn successors(&self, function: &Function) -> Vec<Vec<usize>> {
        let of = |(index, block): (usize, &Block)| {
            if block.calls.iter().any(|(_, callee)| self.ends_thread(*callee)) {
                return Vec::new();
            }
            let next = (!block.stops && index + 1 < function.blocks.len()).then_some(index + 1);
            block.jump.and_then(|label| function.labels.get(label).copied()).into_iter().chain(next).collect()
        };
        function.blocks.iter().enumerate().map(of).collect()
    }
}

impl<'a> Function<'a> {
    fn start_block(&mut self, start: usize) {
        self.blocks.push(Block { start, ..Block::default() });
    }

    fn add(&mut self, line: usize, instruction: &str, operand: &'a str) {
        let block = self.blocks.last_mut().expect("a function starts with a block");
        match instruction {
            "call" | "callq" => {
                // Through the loader's tables, a function is `name@PLT` or `*name@GOTPCREL(%rip)`.
                let named = operand.split_once('@').map(|(name, _)| name.trim_start_matches('*'));
                return block.calls.push((line, named.or((!operand.starts_with('*')).then_some(operand))));
            }
            "ret" | "retq" => {
                self.returns = true;
                block.stops = true;
            }
            "ud2" => block.stops = true,
            _ if instruction.starts_with('j') => {
                block.jump = Some(operand);
                block.stops = instruction.starts_with("jmp");
            }
            _ => return,
        }
        self.start_block(line + 1);
    }
}

/// The two functions that write a path. They keep every register and the flags, so a call may stand anywhere.
///
/// A step is a level, a place and a round, as `Step` of `driver/cpu/wave.rs` has them. The level grows with the
/// depth of the frame, and then with that of the loop. The steps follow a head, whose round is their size.
fn recorder() -> String {
    let region = STACK_REGION_BYTES - 1;
    let find_path = format!("movq %rsp, %rax\norq ${region}, %rax\nsubq ${}, %rax", PATH_BYTES - 1);
    let last_step = PATH_BYTES - 16;
    format!(
        "
.text
{STEP}_first:
    pushq %rax
    {find_path}
    movq $0, 8(%rax)
    popq %rax
    ret

.type {STEP}, @function
{STEP}:
    pushfq
    pushq %rax
    pushq %rcx
    pushq %rdx
    pushq %rsi
    {find_path}
    movq 8(%rax), %rdx
    movl 48(%rsp), %esi
    movl %ebp, %ecx
    notl %ecx
    andl ${region}, %ecx
    shll $8, %ecx
    movb %sil, %cl
    # Drops the steps that the thread has left.
1:  cmpl %ecx, (%rax,%rdx)
    jbe 2f
    subq $16, %rdx
    jmp 1b
2:  jb 3f
    # The same place on the same level is the next round.
    cmpl %esi, 4(%rax,%rdx)
    jne 4f
    incq 8(%rax,%rdx)
    jmp 5f
3:  cmpq ${last_step}, %rdx
    je 4f
    addq $16, %rdx
4:  movl %ecx, (%rax,%rdx)
    movl %esi, 4(%rax,%rdx)
    movq $0, 8(%rax,%rdx)
5:  movq %rdx, 8(%rax)
    popq %rsi
    popq %rdx
    popq %rcx
    popq %rax
    popfq
    ret $8
"
    )
}
