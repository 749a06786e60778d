//! Votes without a mask, in random programs, against an interpreter that runs all lanes in step.
//!
//! Each program is on one line, and repeats its conditions, so that neither lines nor an optimiser can tell which
//! lanes belong together.

use hipkern::{Module, Program, Stream};

use crate::support::{Outcome, Trial, device_tests, scaled};

pub fn tests() -> impl Iterator<Item = Trial> {
    device_tests![|id| id.starts_with("cpu") => random_programs]
}

#[derive(Clone, Copy)]
enum Condition {
    /// A bit of the lane's number, which never changes.
    Lane(u32),
    /// A bit of its changing state.
    State(u32),
    /// Whether any lane that comes here has that bit of its number.
    Any(u32),
}

#[derive(Clone, Copy)]
enum Loop {
    For,
    While,
    Do,
    /// With a `break` at the end of its body.
    Endless,
}

enum Statement {
    Work,
    Vote(Condition),
    /// Votes only if the condition holds, and then again, in one expression.
    TwoVotes(Condition),
    If(Condition, Vec<Statement>, Vec<Statement>),
    /// It goes on while the lane has fuel, and the condition holds.
    Loop(Loop, Condition, Vec<Statement>),
    /// Does the statements, and then `break`, `continue` or `return`.
    Leave(Condition, Vec<Statement>, &'static str),
    Call(usize),
}

struct Generator {
    rng: fastrand::Rng,
    /// How many functions there are to call.
    functions: usize,
}

impl Generator {
    fn condition(&mut self) -> Condition {
        match self.rng.u32(..8) {
            0..4 => Condition::Lane(self.rng.u32(..3) * 2),
            4..7 => Condition::State(self.rng.u32(16..20)),
            _ => Condition::Any(self.rng.u32(..5)),
        }
    }

    /// `exits` are the ways out that may stand here.
    fn block(&mut self, depth: u32, exits: &[&'static str]) -> Vec<Statement> {
        (0..self.rng.u32(1..4)).map(|_| self.statement(depth, exits)).collect()
    }

    fn statement(&mut self, depth: u32, exits: &[&'static str]) -> Statement {
        let condition = self.condition();
        match self.rng.u32(..if depth == 0 { 5 } else { 12 }) {
            0 => Statement::Work,
            1 => Statement::TwoVotes(condition),
            2 if self.functions > 0 => Statement::Call(self.rng.usize(..self.functions)),
            2..5 => Statement::Vote(condition),
            5 => Statement::If(condition, self.block(depth - 1, exits), Vec::new()),
            6 => Statement::If(condition, self.block(depth - 1, exits), self.block(depth - 1, exits)),
            7..9 => Statement::Leave(condition, self.block(0, exits), exits[self.rng.usize(..exits.len())]),
            _ => {
                let kind = [Loop::For, Loop::While, Loop::Do, Loop::Endless][self.rng.usize(..4)];
                let exits = ["break", "return", "continue"];
                // A `continue` would skip the only test of an endless loop.
                let exits = &exits[..if matches!(kind, Loop::Endless) { 2 } else { 3 }];
                Statement::Loop(kind, condition, self.block(depth - 1, exits))
            }
        }
    }
}

fn cpp_of(condition: Condition) -> String {
    match condition {
        Condition::Lane(bit) => format!("(threadIdx.x >> {bit} & 1)"),
        Condition::State(bit) => format!("(s.x >> {bit} & 1)"),
        Condition::Any(bit) => format!("__any(threadIdx.x >> {bit} & 1)"),
    }
}

fn cpp(block: &[Statement]) -> String {
    let one = |statement: &Statement| match statement {
        Statement::Work => "work(s);".to_owned(),
        Statement::Vote(on) => format!("note(s, __ballot({}));", cpp_of(*on)),
        Statement::TwoVotes(on) => format!("note(s, __ballot({} && (note(s, __activemask()), true)));", cpp_of(*on)),
        Statement::If(on, yes, no) => format!("if ({}) {{ {} }} else {{ {} }}", cpp_of(*on), cpp(yes), cpp(no)),
        Statement::Leave(on, first, exit) => format!("if ({}) {{ {} {exit}; }}", cpp_of(*on), cpp(first)),
        Statement::Call(index) => format!("f{index}(s);"),
        Statement::Loop(kind, on, body) => {
            let test = format!("burn(s) && {}", cpp_of(*on));
            let body = cpp(body);
            match kind {
                Loop::For => format!("for (int round = 0; round < 2 || ({test}); round++) {{ {body} }}"),
                Loop::While => format!("while ({test}) {{ {body} }}"),
                Loop::Do => format!("do {{ {body} }} while ({test});"),
                Loop::Endless => format!("while (true) {{ {body} if (!({test})) break; }}"),
            }
        }
    };
    block.iter().map(one).collect()
}

const SUPPORT: &str = "
    struct state { unsigned x; int fuel; unsigned long long seen; };
    __device__ void work(state& s) { s.x = s.x * 1664525 + 1013904223; }
    __device__ bool burn(state& s) { work(s); return s.fuel-- > 0; }
    __device__ void note(state& s, unsigned long long lanes) { s.seen = (s.seen << 7 | s.seen >> 57) * 31 + lanes + 1; }
";
const FUEL: i32 = 12;

#[derive(Clone, Copy)]
struct Lane {
    x: u32,
    fuel: i32,
    seen: u64,
}

/// The lanes that have left the current loop, round and function.
#[derive(Default)]
struct Left {
    by_break: u64,
    by_continue: u64,
    by_return: u64,
}

struct Wave<'a> {
    functions: &'a [Vec<Statement>],
    lanes: Vec<Lane>,
}

impl Wave<'_> {
    /// Runs `change` on each of the `active` lanes, and gives those for which it is true.
    fn each(&mut self, active: u64, mut change: impl FnMut(u32, &mut Lane) -> bool) -> u64 {
        let lanes = (0..).zip(&mut self.lanes).filter(|(number, _)| active >> number & 1 == 1);
        lanes.map(|(number, lane)| u64::from(change(number, lane)) << number).sum()
    }

    fn holds(&mut self, active: u64, condition: Condition) -> u64 {
        match condition {
            Condition::Lane(bit) => self.each(active, |number, _| number >> bit & 1 == 1),
            Condition::State(bit) => self.each(active, |_, lane| lane.x >> bit & 1 == 1),
            Condition::Any(bit) => active * u64::from(self.holds(active, Condition::Lane(bit)) != 0),
        }
    }

    fn work(&mut self, active: u64) {
        self.each(active, |_, lane| {
            lane.x = lane.x.wrapping_mul(1664525).wrapping_add(1013904223);
            true
        });
    }

    fn note(&mut self, active: u64, value: u64) {
        self.each(active, |_, lane| {
            lane.seen = lane.seen.rotate_left(7).wrapping_mul(31).wrapping_add(value).wrapping_add(1);
            true
        });
    }

    fn goes_on(&mut self, active: u64, condition: Condition) -> u64 {
        self.work(active);
        let fuelled = self.each(active, |_, lane| {
            lane.fuel -= 1;
            lane.fuel >= 0
        });
        self.holds(fuelled, condition)
    }

    fn run(&mut self, block: &[Statement], active: u64, left: &mut Left) {
        for statement in block {
            let active = active & !(left.by_break | left.by_continue | left.by_return);
            match statement {
                Statement::Work => self.work(active),
                Statement::Vote(on) | Statement::TwoVotes(on) => {
                    let votes = self.holds(active, *on);
                    if matches!(statement, Statement::TwoVotes(_)) {
                        self.note(votes, votes);
                    }
                    self.note(active, votes);
                }
                Statement::If(on, yes, no) => {
                    let taken = self.holds(active, *on);
                    self.run(yes, taken, left);
                    self.run(no, active & !taken, left);
                }
                Statement::Leave(on, first, exit) => {
                    let taken = self.holds(active, *on);
                    self.run(first, taken, left);
                    *match *exit {
                        "break" => &mut left.by_break,
                        "continue" => &mut left.by_continue,
                        _ => &mut left.by_return,
                    } |= taken;
                }
                Statement::Call(index) => self.run(&self.functions[*index], active, &mut Left::default()),
                Statement::Loop(kind, on, body) => {
                    let untested = match kind {
                        Loop::For => 2,
                        Loop::While => 0,
                        Loop::Do | Loop::Endless => 1,
                    };
                    let mut looping = active;
                    for round in 0.. {
                        looping = if round < untested { looping } else { self.goes_on(looping, *on) };
                        if looping == 0 {
                            break;
                        }
                        let mut inner = Left::default();
                        self.run(body, looping, &mut inner);
                        looping &= !(inner.by_break | inner.by_return);
                        left.by_return |= inner.by_return;
                    }
                }
            }
        }
    }
}

fn random_programs(stream: &Stream) -> Outcome {
    const FUNCTIONS: usize = 24;
    const HELPERS: usize = 4;
    let size = stream.device().wave_size() as usize;
    let first_seed = std::env::var("HIPKERN_TEST_SEED").map_or(Ok(1), |seed| seed.parse())?;
    for seed in first_seed..first_seed + scaled(2) as u64 {
        let mut generator = Generator { rng: fastrand::Rng::with_seed(seed), functions: 0 };
        let mut source = SUPPORT.to_owned();
        let mut functions = Vec::new();
        for index in 0..FUNCTIONS {
            generator.functions = index.min(HELPERS);
            functions.push(generator.block(if index < HELPERS { 1 } else { 3 }, &["return"]));
            let inlining = if index % 2 == 0 { "__attribute__((noinline))" } else { "" };
            source += &format!("__device__ {inlining} void f{index}(state& s) {{ {} }}", cpp(&functions[index]));
        }
        let calls = (0..FUNCTIONS).map(|index| {
            let start = format!("state s = {{threadIdx.x * 2654435761u, {FUEL}, 0}};");
            format!("{{ {start} f{index}(s); out[{index} * blockDim.x + threadIdx.x] = s.seen; }}")
        });
        source += &format!("__global__ void k(unsigned long long* out) {{ {} }}", calls.collect::<String>());

        let program = Program::new("random.hip", source).kernel::<(*mut u64,)>("k");
        let kernel = Module::new(stream.device(), &program)?.function::<(*mut u64,)>("k")?;
        let mut out = stream.upload(&vec![7u64; FUNCTIONS * size])?;
        unsafe { kernel.launch(stream.grid(1).block(size), (&mut out,))? };
        for (function, got) in functions.iter().zip(out.to_vec()?.chunks(size)) {
            let lanes = (0..size as u32).map(|number| Lane { x: number.wrapping_mul(2654435761), fuel: FUEL, seen: 0 });
            let mut wave = Wave { functions: &functions, lanes: lanes.collect() };
            wave.run(function, u64::MAX >> (64 - size), &mut Left::default());
            let is_right = wave.lanes.iter().map(|lane| lane.seen).eq(got.iter().copied());
            assert!(is_right, "with the seed {seed}: {}", cpp(function));
        }
    }
    Ok(())
}
