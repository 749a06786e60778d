//! Statements. NVRTC has no statement expressions, and C++ no labelled `break`.

use super::Writer;
use super::expressions::{OLD, is_same};
use crate::abi::Ty;
use crate::rust::ir::{self, Action, At, Callee, Expr, Kind, LONGEST_UNROLLED, Label, Statement, Unroll, Var, types};

impl Writer<'_, '_> {
    pub(super) fn body(&mut self) {
        let function = self.function;
        for variable in (0..function.variables.len()).filter(|variable| function.variables[*variable].outlives_block) {
            let declaration = self.declaration(variable);
            self.line(&function.at, format!("{declaration};"));
        }
        self.statements(&function.body);
        if !self.is_kernel && !function.body.last().is_some_and(|last| matches!(last.action, Action::Return(_))) {
            self.line(&function.at, "return {};");
        }
    }

    fn statements(&mut self, list: &[Statement]) {
        list.iter().for_each(|Statement { at, action }| self.statement(action, at));
    }

    /// What stands to the left of the `=` that gives `variable` its first value.
    fn first_assignment(&mut self, variable: Var) -> String {
        match self.function.variables[variable].outlives_block {
            true => self.names.variable(variable),
            false => self.declaration(variable),
        }
    }

    fn statement(&mut self, action: &Action, at: &At) {
        let text = match action {
            Action::Let(variable, None) if self.function.variables[*variable].outlives_block => return,
            Action::Let(variable, None) => format!("{};", self.declaration(*variable)),
            Action::Let(variable, Some(value)) => {
                format!("{} = {};", self.first_assignment(*variable), self.bare(value))
            }
            Action::Assign(place, value) => format!("{} = {};", self.bare(place), self.bare(value)),
            Action::Update { place, new, .. } => self.update(place, new),
            Action::AtomicUpdate { place, new } => self.atomic_update(place, new),
            Action::Rewrites { .. } => return,
            Action::Evaluate(Expr { kind: Kind::Builtin(own, _), parts, .. }) if own.name == "assume_aligned" => {
                format!("RS_ASSUME_ALIGNED({});", self.expr(&parts[0]))
            }
            Action::Evaluate(expr) => format!("(void){};", self.expr(expr)),
            Action::Call { result, callee, arguments, .. } => self.call_statement(*result, callee, arguments, at),
            Action::If { test, then, otherwise, .. } => return self.branch(test, then, otherwise, at),
            Action::Operation { name, operands, result, body } => {
                let operands = Vec::from_iter(operands.iter().map(|operand| self.declaration(*operand))).join(", ");
                let head = format!("const auto {} = [&]({operands}) RS_INLINED", self.names.variable(*name));
                self.open(at, head);
                self.statements(body);
                let result = self.names.variable(*result);
                self.line(at, format!("return {result};"));
                self.indent -= 1;
                "};".into()
            }
            Action::Block(label, body) => {
                self.open(at, "");
                self.statements(body);
                self.close(at);
                return self.land(*label, true, at);
            }
            Action::Loop { label, unroll, items, body, .. } => {
                return self.repeat(*label, *unroll, items.as_ref(), body, at);
            }
            Action::Break(label) if self.loops.last() == Some(label) => "break;".into(),
            Action::Continue(label) if self.loops.last() == Some(label) => "continue;".into(),
            Action::Break(label) => format!("goto {};", self.names.jump(*label, true)),
            Action::Continue(label) => format!("goto {};", self.names.jump(*label, false)),
            Action::Return(Some(value)) => format!("return {};", self.bare(value)),
            Action::Return(None) => if self.is_kernel { "return;" } else { "return {};" }.into(),
            Action::Print(output, values) => self.print(output, values),
        };
        self.line(at, text);
    }

    fn call_statement(&mut self, result: Var, callee: &Callee, arguments: &[Expr], at: &At) -> String {
        let call = match callee {
            Callee::Builtin(builtin) => self.builtin(builtin, arguments, at).bare,
            Callee::Helper(index) => {
                let comma = if arguments.is_empty() { "" } else { ", " };
                let arguments = self.list(arguments, None);
                format!("user::{}({arguments}{comma}sink)", self.out.functions[*index])
            }
        };
        let variable = &self.function.variables[result];
        if variable.ty == types::UNIT && variable.name.is_none() && !variable.outlives_block {
            self.names.call_it(result, "rs::unit{}");
            return format!("{call};");
        }
        format!("{} = {call};", self.first_assignment(result))
    }

    fn update(&mut self, place: &Expr, new: &Expr) -> String {
        match (&new.kind, &new.parts[..], place.ty.scalar()) {
            (Kind::Operation(operator, None), [Expr { kind: Kind::Old, .. }, value], Some(of))
                if is_same(*operator, of)
                    && !operator.is_comparison()
                    && !value.any(&mut |part| part.kind == Kind::Old) =>
            {
                format!("{} {}= {};", self.bare(place), operator.symbol(), self.bare(value))
            }
            _ => format!("{{ auto& {OLD} = {}; {OLD} = {}; }}", self.bare(place), self.bare(new)),
        }
    }

    fn branch(&mut self, test: &Expr, then: &[Statement], otherwise: &[Statement], at: &At) {
        if then.is_empty() {
            let test = self.expr(test);
            self.open(at, format!("if (!{test})"));
            self.statements(otherwise);
            return self.close(at);
        }
        let mut head = format!("if ({})", self.bare(test));
        let mut sides = (then, otherwise);
        loop {
            self.open(at, head);
            self.statements(sides.0);
            if sides.1.is_empty() {
                return self.close(at);
            }
            self.indent -= 1;
            (head, sides) = match sides.1 {
                [Statement { action: Action::If { test, then, otherwise, .. }, .. }] => {
                    (format!("}} else if ({})", self.bare(test)), (&then[..], &otherwise[..]))
                }
                last => ("} else".into(), (last, &[][..])),
            };
        }
    }

    fn land(&mut self, label: Label, leaves: bool, at: &At) {
        if let Some(name) = self.names.landing(label, leaves) {
            self.line(at, format!("{name}:;"));
        }
    }

    fn repeat(&mut self, label: Label, unroll: Unroll, items: Option<&(Var, Expr)>, mut body: &[Statement], at: &At) {
        if let Some((item, source)) = items {
            self.open_for(*item, source, unroll, is_plain(body), at);
        } else {
            let mut test = "true".to_owned();
            if let [Statement { action: Action::If { test: own, then, otherwise, .. }, .. }, rest @ ..] = body
                && then.is_empty()
                && matches!(&otherwise[..], [only] if only.action == Action::Break(label))
            {
                test = self.bare(own);
                body = rest;
            }
            self.open_loop(unroll, format!("while ({test})"), at);
            self.line(at, "rs::progress();");
        }
        // A `goto` may leave a variable's scope, but not enter it.
        let is_continued = body.iter().any(|statement| continues_from_inside(&statement.action, label, false));
        self.loops.push(label);
        if is_continued {
            self.open(at, "");
        }
        self.statements(body);
        if is_continued {
            self.close(at);
            self.land(label, false, at);
        }
        self.loops.pop();
        self.close(at);
        self.land(label, true, at);
    }

    fn open_loop(&mut self, unroll: Unroll, head: String, at: &At) {
        match unroll {
            Unroll::Unstated => {}
            Unroll::Wholly => self.line(at, "RS_UNROLL"),
            Unroll::By { count } => self.line(at, format!("RS_UNROLL_BY({count})")),
        }
        self.open(at, head);
    }

    fn open_for(&mut self, item: Var, source: &Expr, unroll: Unroll, is_plain: bool, at: &At) {
        if let (Ty::Library("range", _), Kind::Make | Kind::Variable(_) | Kind::Field(_)) = (&source.ty, &source.kind)
            && !self.function.variables[item].outlives_block
        {
            let [start, end] = match &source.parts[..] {
                [start, end] => [self.bare(start), self.bare(end)],
                _ => ["start", "end"].map(|end| format!("{}.{end}", self.expr(source))),
            };
            let counter = self.names.variable(item);
            let limit = self.names.fresh(&format!("{counter}_end"));
            let declaration = self.declaration(item);
            let head = format!("for ({declaration} = {start}, {limit} = {end}; {counter} < {limit}; {counter}++)");
            return self.open_loop(unroll, head, at);
        }
        self.out.printer.headers.insert("iterators");
        let it = self.names.fresh("it");
        let start = format!("auto {it} = rs::into_iter({})", self.bare(source));
        let value = if types::is_countable(&source.ty) {
            // A compiler sees how many rounds this has, where it may not see through the iterator's own counters.
            let round = self.names.fresh("round");
            let rounds = self.names.fresh("rounds");
            self.line(at, format!("const {start};"));
            let head =
                |end: &str| format!("for (u64 {round} = 0, {rounds} = rs::count({it}); {round} < {end}; {round}++)");
            // An array inside an iterator stays in registers only if the loop is unrolled as a whole.
            match held_items(&source.ty).filter(|most| *most <= LONGEST_UNROLLED && matches!(unroll, Unroll::Unstated))
            {
                Some(most) => {
                    self.open_loop(Unroll::Wholly, head(&most.to_string()), at);
                    self.line(at, format!("if ({round} >= {rounds}) break;"));
                }
                None if is_plain && matches!(unroll, Unroll::Unstated) && takes_steps(&source.ty) => {
                    self.open(at, format!("RS_IN_STRIPS({round}, rs::count({it}))"));
                }
                None => self.open_loop(unroll, head(&rounds), at),
            }
            format!("rs::nth({it}, {round})")
        } else {
            self.open_loop(unroll, format!("for ({start}; rs::more({it}); rs::advance({it}))"), at);
            format!("rs::item({it})")
        };
        let item = self.first_assignment(item);
        self.line(at, format!("{item} = {value};"));
    }
}

/// Whether a loop's `body` is short, and has nothing but arithmetic, accesses and branches, with no check.
fn is_plain(body: &[Statement]) -> bool {
    const MOST_STATEMENTS: usize = 16;
    let mut count = 0;
    !ir::any(body, &mut |action| {
        count += 1;
        let is_simple =
            matches!(action, Action::Let(..) | Action::Assign(..) | Action::Update { .. } | Action::If { .. });
        !is_simple || count > MOST_STATEMENTS || action.exprs().into_iter().any(Expr::can_fail)
    })
}

/// Whether it is a range with `step_by`, by which threads share out a row.
fn takes_steps(ty: &Ty) -> bool {
    matches!(ty, Ty::Library("stepped", parts) if matches!(parts[..], [Ty::Library("range", _)]))
}

/// The most items of an iterator that holds an array by value.
fn held_items(ty: &Ty) -> Option<usize> {
    match ty {
        Ty::Array(_, count) => Some(*count),
        Ty::Library("values" | "reversed" | "stepped" | "enumerated" | "zipped" | "dereferenced", parts) => {
            parts.iter().filter_map(held_items).min()
        }
        _ => None,
    }
}

/// Whether `action` has a `continue` of `label` that stands in another loop.
fn continues_from_inside(action: &Action, label: Label, is_inside: bool) -> bool {
    let is_inside = is_inside || matches!(action, Action::Loop { .. });
    let mut inner = action.lists().into_iter().flatten();
    (is_inside && *action == Action::Continue(label))
        || inner.any(|statement| continues_from_inside(&statement.action, label, is_inside))
}
