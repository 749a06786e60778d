//! Finds the part of a loop's body that gives the indices of its gathers, and that no earlier round can affect.

use std::collections::HashSet;

use crate::abi::Ty;
use crate::rust::builtin::{Role, builtin};
use crate::rust::ir::{self, Action, At, Expr, Function, Kind, Operator, Statement, Var, types};

/// The most rounds that are looked ahead.
pub(super) const MOST_ROUNDS: usize = 8;

/// Two forms of the body, which run for each `round` of a strip.
pub(super) struct Plan {
    pub round: Var,
    /// Notes each index in its array among `indices`, and clears `fits` if it is out of bounds. It does nothing else.
    pub ahead: Vec<Statement>,
    /// The whole body, with the indices that were noted and without their checks.
    pub unchecked: Vec<Statement>,
    /// Each with the length of its slice. A round that notes no index has 0, so that must fit too.
    pub indices: Vec<(Var, Expr)>,
    pub fits: Var,
    /// Whether the rounds read their indices far apart, and so never from the same line of a cache.
    pub is_strided: bool,
}

/// That of a loop whose `item` comes from a `source`, if some index in its `body` is read from memory.
pub(super) fn plan(
    function: &mut Function,
    (item, source): (Var, &Ty),
    body: &[Statement],
    lent: &HashSet<Var>,
) -> Option<Plan> {
    // Such a check stands for an access further on, which must not run ahead of it.
    if ir::any(body, &mut |action| matches!(action, Action::Evaluate(_))) {
        return None;
    }
    let writes = ir::any(body, &mut |action| match action {
        Action::Assign(place, _) | Action::Update { place, .. } | Action::AtomicUpdate { place, .. } => {
            place.variable().is_none()
        }
        Action::Call { arguments, .. } => arguments.iter().any(|argument| types::holds_mutable(&argument.ty)),
        _ => false,
    });
    let mut loaded = HashSet::new();
    types::visit(source, &mut |part| loaded.extend(matches!(part, Ty::Library("dereferenced", _)).then_some(item)));
    let variables = function.variables.len();
    let round = function.variable("round", types::USIZE, false);
    let fits = function.variable("fits", types::BOOL, true);
    let declared = &ir::declared(body) | &HashSet::from([item]);
    let unknown = lent | &ir::assigned(body);
    let mut search =
        Search { function, writes, unknown, declared, loaded, round, fits, indices: Vec::new(), has_gather: false };
    let mut unchecked = body.to_vec();
    match search.list(&mut unchecked).filter(|_| search.has_gather) {
        Some(ahead) => {
            let is_strided = matches!(source, Ty::Library("strided", _)) || search.scales(item, &ahead);
            Some(Plan { round, ahead, unchecked, indices: search.indices, fits, is_strided })
        }
        None => {
            function.variables.truncate(variables);
            None
        }
    }
}

struct Search<'a> {
    function: &'a mut Function,
    /// Whether the loop may write through a reference.
    writes: bool,
    /// The variables that cannot be worked out ahead.
    unknown: HashSet<Var>,
    /// The loop's own.
    declared: HashSet<Var>,
    /// Those of them that come from memory.
    loaded: HashSet<Var>,
    round: Var,
    fits: Var,
    indices: Vec<(Var, Expr)>,
    has_gather: bool,
}

impl Search<'_> {
    /// Takes checks out of `list`, and gives what runs ahead for them. That must take each branch as `list` would.
    fn list(&mut self, list: &mut [Statement]) -> Option<Vec<Statement>> {
        let mut ahead = Vec::new();
        for Statement { at, action } in list {
            let is_known = action.exprs().into_iter().all(|expr| self.is_known(expr));
            action.exprs_mut().into_iter().for_each(|expr| self.expr(expr, &mut ahead));
            let own = match action {
                Action::Let(variable, Some(value)) if is_known && !self.unknown.contains(variable) => {
                    self.loaded.extend(self.is_loaded(value).then_some(*variable));
                    action.clone()
                }
                Action::Let(variable, _) | Action::Call { result: variable, .. } => {
                    self.unknown.insert(*variable);
                    continue;
                }
                Action::If { test, then, otherwise, .. } if is_known => {
                    Action::branch(test.clone(), self.list(then)?, self.list(otherwise)?)
                }
                Action::If { then, otherwise, .. }
                    if [&*then, &*otherwise].iter().any(|list| ir::any(list, &mut Action::is_jump)) =>
                {
                    return None;
                }
                Action::Block(label, body) => Action::Block(*label, self.list(body)?),
                Action::Break(_) => action.clone(),
                _ => continue,
            };
            ahead.push(own.at(at));
        }
        Some(ahead)
    }

    /// Whether `list` multiplies the loop's `item`, or what it has made of that without reading memory.
    fn scales(&self, item: Var, list: &[Statement]) -> bool {
        let mut counters = HashSet::from([item]);
        ir::any(list, &mut |action| {
            let counts = |expr: &Expr| {
                !self.is_loaded(expr)
                    && expr.any(&mut |part| matches!(part.kind, Kind::Variable(own) if counters.contains(&own)))
            };
            let mut is_product = |expr: &Expr| matches!(expr.kind, Kind::Operation(Operator::Mul, _)) && counts(expr);
            let has_product = action.exprs().into_iter().any(|expr| expr.any(&mut is_product));
            if let Action::Let(variable, Some(value)) = action
                && counts(value)
            {
                counters.insert(*variable);
            }
            has_product
        })
    }

    /// Whether it has the same value ahead of earlier rounds, and cannot fail.
    fn is_known(&self, expr: &Expr) -> bool {
        let is_own_known = match &expr.kind {
            Kind::Variable(variable) => !self.unknown.contains(variable),
            Kind::Old => false,
            Kind::Builtin(own, _) if own.name == "len" && self.is_fixed(&expr.parts[0]) => return true,
            Kind::Builtin(own, _) if own.name.starts_with("get_unchecked") => false,
            Kind::Deref | Kind::Builtin(..) if self.writes => {
                !expr.parts.iter().any(|part| types::holds_mutable(&part.ty))
            }
            _ => true,
        };
        is_own_known && !expr.is_checked() && expr.parts.iter().all(|part| self.is_known(part))
    }

    /// Whether `slice` is the same in every round.
    fn is_fixed(&self, slice: &Expr) -> bool {
        match slice.kind {
            Kind::Variable(variable) => !self.unknown.contains(&variable) && !self.declared.contains(&variable),
            Kind::Field(_) | Kind::Borrow => self.is_fixed(&slice.parts[0]),
            Kind::Deref => matches!(slice.ty, Ty::Slice(_)) && self.is_fixed(&slice.parts[0]),
            _ => matches!(slice.kind, Kind::Constant(_)),
        }
    }

    fn is_loaded(&self, expr: &Expr) -> bool {
        expr.any(&mut |part| match part.kind {
            Kind::Variable(variable) => self.loaded.contains(&variable),
            _ => matches!(part.kind, Kind::Element(_) | Kind::Deref) && !matches!(part.ty, Ty::Slice(_)),
        })
    }

    /// Does that for each index into a slice that `expr` is sure to check. An index within an index keeps its check.
    fn expr(&mut self, expr: &mut Expr, ahead: &mut Vec<Statement>) {
        if let (Kind::Element(Some(at)), [slice @ Expr { kind: Kind::Deref, ty: Ty::Slice(_), .. }, index]) =
            (expr.kind.clone(), &mut expr.parts[..])
            && self.is_fixed(slice)
            && self.is_known(index)
        {
            self.has_gather |= self.is_loaded(index);
            self.note(&slice.parts[0], index, &at, ahead);
            expr.kind = Kind::Element(None);
            return;
        }
        let certain = if matches!(expr.kind, Kind::And | Kind::Or) { 1 } else { expr.parts.len() };
        expr.parts[..certain].iter_mut().for_each(|part| self.expr(part, ahead));
    }

    /// `index` becomes what was noted, since another thread could change the memory that it came from.
    fn note(&mut self, slice: &Expr, index: &mut Expr, at: &At, ahead: &mut Vec<Statement>) {
        let indices = self.function.variable("indices", Ty::Array(Box::new(types::USIZE), MOST_ROUNDS), true);
        let noted = Expr::new(
            types::USIZE,
            Kind::Element(None),
            [indices, self.round].map(|own| self.function.read(own)).into(),
        );
        let length =
            Expr::builtin(builtin("slices", "len").giving(types::USIZE).role(Role::Measures), at, vec![slice.clone()]);
        self.indices.push((indices, length.clone()));
        let fits = self.function.read(self.fits);
        let is_inside = Expr::operation(Operator::Lt, vec![noted.clone(), length]);
        ahead.push(Action::Assign(noted.clone(), std::mem::replace(index, noted)).at(at));
        ahead.push(Action::Assign(fits.clone(), Expr::operation(Operator::BitAnd, vec![fits, is_inside])).at(at));
    }
}
