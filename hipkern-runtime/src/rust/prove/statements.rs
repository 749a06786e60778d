//! Follows a function's statements, each of them once.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Prover;
use super::bounds::Path;
use super::changes::Changes;
use super::iterators::source;
use super::value::Value;
use crate::abi::Ty;
use crate::rust::ir::{self, Action, Callee, Expr, Kind, Label, Statement, Var, Variable};

/// Once it has seen so many statements or made so many steps, the prover leaves the remaining checks alone.
const MOST_STATEMENTS: usize = 5000;
const MOST_STEPS: usize = 8000;

/// What is known at one place in a function.
#[derive(Clone, Default)]
struct State {
    path: Path,
    /// The variables that are assigned to.
    variables: BTreeMap<Var, Value>,
    /// At a `return`, its value.
    result: Value,
}

pub(super) struct Frame {
    declared: Vec<Variable>,
    assigned: HashSet<Var>,
    lent: HashSet<Var>,
    /// The values of the variables that are not assigned to.
    fixed: HashMap<Var, Value>,
    state: State,
    /// What holds after each block, and for no label at the function's end.
    exits: HashMap<Option<Label>, State>,
    /// The value of [`Kind::Old`].
    pub old: Value,
}

impl Frame {
    pub fn is_assigned(&self, variable: Var) -> bool {
        self.assigned.contains(&variable)
    }

    pub fn read(&self, variable: Var, ty: &Ty, changes: &Changes) -> Value {
        match self.fixed.get(&variable).or(self.state.variables.get(&variable)) {
            Some(value) if self.lent.contains(&variable) => changes.lasting(value, ty),
            value => value.cloned().unwrap_or_default(),
        }
    }

    fn write(&mut self, variable: Var, value: Value) {
        match self.is_assigned(variable) {
            true => self.state.variables.insert(variable, value),
            false => self.fixed.insert(variable, value),
        };
    }

    /// What is behind a reference is not followed, nor is an array once it has changed.
    fn assign(&mut self, place: &Expr, value: Value) {
        match place.kind {
            Kind::Variable(variable) => self.write(variable, value),
            Kind::Field(index) => {
                let whole = &place.parts[0];
                let old = self.stored(whole);
                let members = 0..ir::types::members(&whole.ty).len();
                self.assign(
                    whole,
                    Value::members(members.map(|own| if own == index { value.clone() } else { old.member(own) })),
                );
            }
            Kind::Element(_) | Kind::Part(_) => self.assign(&place.parts[0], Value::Unknown),
            _ => {}
        }
    }

    fn stored(&self, place: &Expr) -> Value {
        match place.kind {
            Kind::Variable(variable) => self.state.variables.get(&variable).cloned().unwrap_or_default(),
            Kind::Field(index) => self.stored(&place.parts[0]).member(index),
            _ => Value::Unknown,
        }
    }
}

impl Prover<'_> {
    /// Follows the function `index`. It gives what is known once that has returned, if it can.
    pub(super) fn call(&mut self, index: usize, arguments: Vec<Value>, path: Path) -> Option<(Value, Path)> {
        let function = &mut self.functions[index];
        let mut body = std::mem::take(&mut function.body);
        let mut frame = Frame {
            declared: function.variables.clone(),
            assigned: ir::assigned(&body),
            lent: ir::lent(&body),
            fixed: HashMap::new(),
            state: State { path, ..State::default() },
            exits: HashMap::new(),
            old: Value::Unknown,
        };
        function.params.iter().zip(arguments).for_each(|(param, value)| frame.write(*param, value));
        if self.statements(&mut body, &mut frame) {
            self.leave(None, &mut frame);
        }
        self.functions[index].body = body;
        frame.exits.remove(&None).map(|state| (state.result, state.path))
    }

    /// Whether a thread can come to the end of `list`.
    fn statements(&mut self, list: &mut [Statement], frame: &mut Frame) -> bool {
        list.iter_mut().all(|statement| {
            self.seen += 1;
            self.seen > MOST_STATEMENTS
                || self.bounds.steps.all.len() > MOST_STEPS
                || self.statement(&mut statement.action, frame)
        })
    }

    fn statement(&mut self, action: &mut Action, frame: &mut Frame) -> bool {
        let path = frame.state.path;
        match action {
            Action::Let(variable, value) => {
                let value = value.as_mut().map(|value| self.value(value, frame, path));
                frame.write(*variable, value.unwrap_or_default());
            }
            Action::Assign(place, new) | Action::Update { place, new, .. } | Action::AtomicUpdate { place, new } => {
                frame.old = self.peek(place, frame, path);
                let value = self.value(new, frame, path);
                frame.assign(place, value);
            }
            Action::Call { result, callee, arguments, .. } => {
                let values = Vec::from_iter(arguments.iter_mut().map(|argument| self.value(argument, frame, path)));
                let mut value = Value::Unknown;
                if let Callee::Helper(index) = *callee
                    && self.functions[index].foreign.is_none()
                    && !self.changes.shared.contains(&index)
                {
                    let Some(end) = self.call(index, values, path) else { return false };
                    (value, frame.state.path) = end;
                }
                let value = self.bounds.fill(value, &frame.declared[*result].ty);
                frame.write(*result, value);
            }
            Action::If { test, then, otherwise, .. } => {
                let test = self.value(test, frame, path);
                let start = frame.state.clone();
                let ends = [(then, true), (otherwise, false)].map(|(list, holds)| {
                    frame.state = State { path: self.bounds.assume(path, &test, holds), ..start.clone() };
                    self.statements(list, frame).then(|| std::mem::take(&mut frame.state))
                });
                let Some(end) = ends.into_iter().flatten().reduce(|one, other| self.join(&one, &other)) else {
                    return false;
                };
                frame.state = end;
            }
            Action::Operation { operands, body, .. } => {
                let outside = frame.state.clone();
                for &mut operand in operands {
                    let value = self.bounds.fill(Value::Unknown, &frame.declared[operand].ty);
                    frame.write(operand, value);
                }
                self.statements(body, frame);
                frame.state = outside;
            }
            Action::Block(label, body) => {
                if self.statements(body, frame) {
                    self.leave(Some(*label), frame);
                }
                let Some(end) = frame.exits.remove(&Some(*label)) else { return false };
                frame.state = end;
            }
            Action::Loop { label, items, body, .. } => self.repeat(*label, items.as_mut(), body, frame),
            Action::Break(label) => return self.leave(Some(*label), frame),
            Action::Continue(_) => return false,
            Action::Return(value) => {
                frame.state.result = value.as_mut().map(|value| self.value(value, frame, path)).unwrap_or_default();
                return self.leave(None, frame);
            }
            Action::Evaluate(_) | Action::Print(..) | Action::Rewrites { .. } => {
                action.exprs_mut().into_iter().for_each(|expr| _ = self.peek(expr, frame, path));
            }
        }
        true
    }

    /// Nothing is known of what the loop assigns to, at the start of a round or after the last.
    fn repeat(&mut self, label: Label, items: Option<&mut (Var, Expr)>, body: &mut [Statement], frame: &mut Frame) {
        let path = frame.state.path;
        let items = items.map(|(item, all)| (*item, source(&self.value(all, frame, path), &all.ty)));
        let mut changing = Vec::from_iter(ir::assigned(body));
        changing.sort();
        let start = frame.state.clone();
        let forget = |this: &mut Self, frame: &mut Frame| {
            frame.state = start.clone();
            for variable in &changing {
                let value = this.bounds.fill(Value::Unknown, &frame.declared[*variable].ty);
                frame.write(*variable, value);
            }
        };
        forget(self, frame);
        if let Some((item, source)) = items {
            let value = self.bounds.any_item(&source, &mut frame.state.path);
            let value = self.bounds.fill(value, &frame.declared[item].ty);
            frame.write(item, value);
        }
        self.statements(body, frame);
        frame.exits.remove(&Some(label));
        forget(self, frame);
    }

    /// Notes a jump to the end of `label`. No thread goes on from here.
    fn leave(&mut self, label: Option<Label>, frame: &mut Frame) -> bool {
        let own = std::mem::take(&mut frame.state);
        let all = match frame.exits.get(&label) {
            Some(other) => self.join(other, &own),
            None => own,
        };
        frame.exits.insert(label, all);
        false
    }

    fn join(&mut self, one: &State, other: &State) -> State {
        let mut join = |own: &Value, others: &Value| self.bounds.join([(own, one.path), (others, other.path)]);
        let in_both =
            one.variables.iter().filter_map(|(variable, own)| Some((*variable, own, other.variables.get(variable)?)));
        State {
            variables: in_both.map(|(variable, own, others)| (variable, join(own, others))).collect(),
            result: join(&one.result, &other.result),
            path: self.bounds.common(one.path, other.path),
        }
    }
}
