//! The guards of arms. rustc runs one again for each further case of a `|` that matches.

use hipkern_source::tree::{self, Pattern, Unroll};

use super::{Resolver, Step, Stop, fold};
use crate::rust::ir::{Action, Expr, Operator, types};

const MOST_CASES: usize = 1024;

fn parts(pattern: &mut Pattern) -> Vec<&mut Pattern> {
    match pattern {
        Pattern::Bind { rest: inner, .. } | Pattern::Reference { inner, .. } => vec![inner],
        Pattern::Struct { fields, .. } => fields.iter_mut().map(|(_, part)| part).collect(),
        Pattern::Tuple { parts, .. } | Pattern::Slice { parts } => parts.all.iter_mut().collect(),
        _ => Vec::new(),
    }
}

fn first_choice(pattern: &mut Pattern) -> Option<&mut Pattern> {
    if matches!(pattern, Pattern::Or { .. }) {
        Some(pattern)
    } else {
        parts(pattern).into_iter().find_map(first_choice)
    }
}

/// The patterns without a `|` that `pattern` stands for, unless there are too many.
fn cases(pattern: &Pattern) -> Option<Vec<Pattern>> {
    let mut all = Vec::new();
    let mut pending = vec![pattern.clone()];
    while let Some(mut pattern) = pending.pop() {
        let Some(Pattern::Or { cases }) = first_choice(&mut pattern).cloned() else {
            all.push(pattern);
            continue;
        };
        for case in cases {
            let mut one = pattern.clone();
            *first_choice(&mut one)? = case;
            pending.push(one);
        }
        if all.len() + pending.len() > MOST_CASES {
            return None;
        }
    }
    Some(all)
}

impl Resolver<'_, '_> {
    /// Whether `guard` holds, where `pattern` has matched `place`.
    pub(super) fn guard(&mut self, guard: &tree::Expr, pattern: &Pattern, place: &Expr) -> Step<Expr> {
        let mut value = None;
        let (mut effects, _) = self.nested(|this| this.value_as(guard, &types::BOOL).map(|own| value = Some(own)))?;
        let (Some(holds), false, true) =
            (value.clone(), effects.is_empty(), first_choice(&mut pattern.clone()).is_some())
        else {
            self.out.extend(effects);
            return value.ok_or(Stop::Left);
        };
        let why = "this pattern has too many cases for a guard that calls or assigns; test inside the arm";
        let mut tries = Vec::new();
        for case in cases(pattern).ok_or_else(|| self.here.refuse(why))? {
            tries.push(fold::cast(self.pattern(&case, place)?.test, &types::USIZE));
        }
        let count = self.state(Expr::constant(types::USIZE, [0]));
        for one in tries {
            self.emit(Action::Assign(count.clone(), Expr::operation(Operator::Add, vec![count.clone(), one])));
        }
        let result = self.state(Expr::truth(false));
        self.labelled(&mut |this, done| {
            this.count_to(count.clone(), Unroll::Unstated, &mut |this, _| {
                this.out.append(&mut effects);
                this.set(&result, holds.clone())?;
                this.leave_unless(fold::not(result.clone()), done)
            })
        })?;
        Ok(result)
    }
}
