//! A kernel and its helpers, with every type known and everything in its order.
//!
//! An expression only reads, though it may fail a check. All else is a statement. Each call of a helper
//! has a copy of that to itself, so what is known of the call can be noted in it.

mod axes;
mod expr;
pub(super) mod types;

use std::collections::HashSet;
use std::rc::Rc;

pub(crate) use axes::Axes;
pub(super) use expr::{Expr, Kind};
use hipkern_source::tree::Style;
pub(super) use hipkern_source::tree::{Operator, Unroll};

use super::builtin::Builtin;
use super::function::Site;
use crate::abi::{Constant, Ty};
use crate::error::{Error, Location, error};

/// A longer array would not stay in registers anyway.
pub(super) const LONGEST_UNROLLED: usize = 64;

/// An index into [`Function::variables`].
pub(super) type Var = usize;
/// The number of a loop or a block, in its function.
pub(super) type Label = u32;

/// A place in the Rust. It makes no difference to whether two pieces of code are the same.
#[derive(Clone, Debug)]
pub(super) struct At(pub Rc<Location>);

impl PartialEq for At {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl At {
    pub fn refuse(&self, why: &str) -> Error {
        error!(InvalidInput, "the Rust at {} cannot run on a device: {why}", self.0)
    }
}

pub(super) struct Unit {
    /// Each comes after all that it calls.
    pub functions: Vec<Function>,
    /// The index of the kernel, which is the last until the prover adds its proved form.
    pub kernels: Vec<usize>,
    /// Whether the kernel's references to single values lead to a thread's own elements.
    pub is_elementwise: bool,
    /// The macros that its headers ask for, each with its value.
    pub defines: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Function {
    pub name: &'static str,
    pub at: At,
    /// The index of the function that it is a copy of, or its own.
    pub origin: usize,
    pub params: Vec<Var>,
    pub result: Ty,
    pub variables: Vec<Variable>,
    pub labels: Label,
    pub body: Vec<Statement>,
    /// With this, it has no body.
    pub foreign: Option<Rc<Foreign>>,
}

/// The C++ of a `hip!` helper.
#[derive(Debug, PartialEq)]
pub(super) struct Foreign {
    pub text: &'static str,
    pub site: Option<Site>,
    pub names: &'static [&'static str],
    /// The name, the type and, for a constant, the value of each generic argument.
    pub generics: Vec<(&'static str, Ty, Constant)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Variable {
    /// A temporary has none.
    pub name: Option<String>,
    pub ty: Ty,
    pub is_mutable: bool,
    /// Whether it lives as long as its function, because a reference to it may outlive its block.
    pub outlives_block: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Statement {
    pub at: At,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Let(Var, Option<Expr>),
    Assign(Expr, Expr),
    /// Gives `place` the value of `new`, in which [`Kind::Old`] is what it held.
    Update {
        place: Expr,
        new: Expr,
        sharing: Sharing,
    },
    /// The same, as one atomic step.
    AtomicUpdate {
        place: Expr,
        new: Expr,
    },
    /// Says that what follows reads `place` and writes it back, in a way that cannot be atomic. It does nothing.
    Rewrites {
        place: Expr,
        sharing: Sharing,
    },
    /// For the sake of its checks.
    Evaluate(Expr),
    /// It declares its `result`.
    Call {
        result: Var,
        callee: Callee,
        arguments: Vec<Expr>,
        company: Company,
    },
    If {
        test: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
        spread: Spread,
    },
    /// Declares `name`, a function for a builtin to call any number of times. It gives `result`, which `body` declares.
    Operation {
        name: Var,
        operands: Vec<Var>,
        result: Var,
        body: Vec<Statement>,
    },
    Block(Label, Vec<Statement>),
    /// Without `items`, it goes on until it is left. `spread` is that of the number of its rounds.
    Loop {
        label: Label,
        unroll: Unroll,
        items: Option<(Var, Expr)>,
        body: Vec<Statement>,
        spread: Spread,
    },
    Break(Label),
    Continue(Label),
    Return(Option<Expr>),
    /// Its first value is a reference to the thread's text.
    Print(Output, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Output {
    Text(String),
    Word(&'static str, Style),
    /// The second value.
    Number(Style),
    /// Sends the text.
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Callee {
    /// An index into [`Unit::functions`].
    Helper(usize),
    Builtin(Builtin),
}

/// Among which threads of a block something can differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spread {
    #[default]
    Same,
    ByWave,
    ByLane,
}

/// Which threads of its block come to a call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Company {
    /// That of the branches and loops around it.
    pub spread: Spread,
    /// Whether some may have returned by then.
    pub has_losses: bool,
    /// Whether some may be at another barrier.
    pub may_be_split: bool,
}

/// Whether other threads may use a place too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sharing {
    /// The axes along which threads can reach that memory at all.
    pub reach: Axes,
    /// Those along which the place is known to differ, or only one thread comes here.
    pub apart: Axes,
}

impl Action {
    /// Its own expressions.
    pub fn exprs(&self) -> Vec<&Expr> {
        match self {
            Self::Let(_, value) | Self::Return(value) => value.iter().collect(),
            Self::Assign(place, new) | Self::Update { place, new, .. } | Self::AtomicUpdate { place, new } => {
                vec![new, place]
            }
            Self::Evaluate(expr) | Self::If { test: expr, .. } | Self::Loop { items: Some((_, expr)), .. } => {
                vec![expr]
            }
            Self::Call { arguments, .. } | Self::Print(_, arguments) => arguments.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Let(_, value) | Self::Return(value) => value.iter_mut().collect(),
            Self::Assign(place, new) | Self::Update { place, new, .. } | Self::AtomicUpdate { place, new } => {
                vec![new, place]
            }
            Self::Evaluate(expr) | Self::If { test: expr, .. } | Self::Loop { items: Some((_, expr)), .. } => {
                vec![expr]
            }
            Self::Call { arguments, .. } | Self::Print(_, arguments) => arguments.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// The statements directly inside it.
    pub fn lists(&self) -> Vec<&Vec<Statement>> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Block(_, body) | Self::Loop { body, .. } | Self::Operation { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn lists_mut(&mut self) -> Vec<&mut Vec<Statement>> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Block(_, body) | Self::Loop { body, .. } | Self::Operation { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn is_jump(&self) -> bool {
        matches!(self, Self::Break(_) | Self::Continue(_) | Self::Return(_))
    }

    /// A call that no analysis has seen.
    pub fn call(result: Var, callee: Callee, arguments: Vec<Expr>) -> Self {
        Self::Call { result, callee, arguments, company: Company::default() }
    }

    /// A branch that no analysis has seen.
    pub fn branch(test: Expr, then: Vec<Statement>, otherwise: Vec<Statement>) -> Self {
        Self::If { test, then, otherwise, spread: Spread::Same }
    }

    pub fn at(self, at: &At) -> Statement {
        Statement { at: at.clone(), action: self }
    }
}

/// Whether `test` holds for any of `list`, at any depth.
pub(super) fn any(list: &[Statement], test: &mut dyn FnMut(&Action) -> bool) -> bool {
    list.iter().any(|Statement { action, .. }| test(action) || action.lists().into_iter().any(|list| any(list, test)))
}

/// Visits all of `list`, each statement ahead of those inside it.
pub(super) fn visit(list: &mut [Statement], visitor: &mut dyn FnMut(&mut Statement)) {
    for statement in list {
        visitor(statement);
        statement.action.lists_mut().into_iter().for_each(|list| visit(list, visitor));
    }
}

/// The variables that `list` assigns to, in whole or in part.
pub(super) fn assigned(list: &[Statement]) -> HashSet<Var> {
    let mut all = HashSet::new();
    any(list, &mut |action| {
        if let Action::Assign(place, _) | Action::Update { place, .. } | Action::AtomicUpdate { place, .. } = action {
            all.extend(place.variable());
        }
        false
    });
    all
}

/// Those that it declares.
pub(super) fn declared(list: &[Statement]) -> HashSet<Var> {
    let mut all = HashSet::new();
    any(list, &mut |action| {
        if let Action::Let(own, _) | Action::Call { result: own, .. } | Action::Loop { items: Some((own, _)), .. } =
            action
        {
            all.insert(*own);
        } else if let Action::Operation { name, operands, .. } = action {
            all.extend(operands.iter().chain([name]));
        }
        false
    });
    all
}

/// Those that it borrows mutably, and that can then change anywhere.
pub(super) fn lent(list: &[Statement]) -> HashSet<Var> {
    let mut all = HashSet::new();
    let mut note = |expr: &Expr| {
        if let (Kind::Borrow, Ty::Ref(_, true)) = (&expr.kind, &expr.ty) {
            all.extend(expr.parts[0].variable());
        }
        false
    };
    any(list, &mut |action| action.exprs().into_iter().any(|expr| expr.any(&mut note)));
    all
}

impl Function {
    /// A new variable, which is not declared yet.
    pub fn temporary(&mut self, ty: Ty) -> Var {
        self.variables.push(Variable { name: None, ty, is_mutable: false, outlives_block: false });
        self.variables.len() - 1
    }

    /// The same, with a name.
    pub fn variable(&mut self, name: &str, ty: Ty, is_mutable: bool) -> Var {
        self.variables.push(Variable { name: Some(name.to_owned()), ty, is_mutable, outlives_block: false });
        self.variables.len() - 1
    }

    pub fn read(&self, variable: Var) -> Expr {
        Expr::new(self.variables[variable].ty.clone(), Kind::Variable(variable), Vec::new())
    }

    /// Whether it has a check of its own, as any C++ may.
    pub fn can_fail(&self) -> bool {
        let mut is_checked = |action: &Action| {
            matches!(action, Action::Call { callee: Callee::Builtin(builtin), .. } if builtin.is_checked)
                || action.exprs().into_iter().any(Expr::can_fail)
        };
        self.foreign.is_some() || any(&self.body, &mut is_checked)
    }

    /// Has `change` put in each statement's place, the innermost first, what it adds to the list that it is given.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Self, Statement, &mut Vec<Statement>)) {
        let mut body = std::mem::take(&mut self.body);
        self.rewrite_list(&mut body, change);
        self.body = body;
    }

    fn rewrite_list(
        &mut self,
        list: &mut Vec<Statement>,
        change: &mut dyn FnMut(&mut Self, Statement, &mut Vec<Statement>),
    ) {
        for mut statement in std::mem::take(list) {
            statement.action.lists_mut().into_iter().for_each(|inner| self.rewrite_list(inner, change));
            change(self, statement, list);
        }
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }
}
