//! The methods that make an array, search a slice, or convert where that can fail.

use hipkern_source::tree::Unroll;

use super::super::comparisons::test;
use super::super::variants::Variant;
use super::super::{Resolver, Step, fold};
use super::sequence::usize;
use super::{Expansion, expansion};
use crate::abi::Ty;
use crate::rust::builtin::builtin;
use crate::rust::ir::{Action, Expr, LONGEST_UNROLLED, Operator, types};

pub(crate) const FROM_FN: Expansion = expansion(|this, mut call| {
    let [make] = call.places(this);
    this.fill(&call.result, &mut |this, index| this.apply(&make, vec![index]))
});
pub(crate) const MAP: Expansion = expansion(|this, mut call| {
    let [all, make] = call.places(this);
    this.fill(&call.result, &mut |this, index| this.apply(&make, vec![fold::element(all.clone(), index, None)]))
});
pub(crate) const CONTAINS: Expansion = expansion(|this, mut call| {
    let [all, wanted] = call.places(this);
    let all = fold::deref_all(all);
    let found = this.state(Expr::truth(false));
    this.labelled(&mut |this, end| {
        this.count_to(this.length(&all), Unroll::Unstated, &mut |this, index| {
            let is_equal = this.compare(Operator::Eq, vec![fold::element(all.clone(), index, None), wanted.clone()])?;
            this.when(is_equal, &mut |this| this.set(&found, Expr::truth(true)).and_then(|()| this.break_out(end)))
        })
    })?;
    Ok(found)
});
/// Of a slice to an array or a reference to one, or of one integer to another.
pub(crate) const TRY_INTO: Expansion = expansion(|this, mut call| {
    let [source] = call.places(this);
    let [success, failure] = [Variant::success(&call.result), Variant::failure(&call.result)];
    let [_, (_, wanted), (_, error)] = &types::members(&call.result)[..] else { unreachable!("it gives a `Result`") };
    let (fits, value) = if wanted.scalar().is_some() {
        let fits = builtin("integers", "fits_in").with(wanted.clone()).giving(types::BOOL);
        (Expr::builtin(fits, &this.here, vec![source.clone()]), fold::cast(source, wanted))
    } else {
        let array = if let Ty::Ref(array, _) = wanted { array } else { wanted };
        let reference = if array == wanted { types::reference(array.clone(), false) } else { wanted.clone() };
        let fits =
            test(Operator::Eq, this.length(&fold::deref(source.clone())), this.length(&Expr::unused(array.clone())));
        let view = Expr::builtin(
            builtin("slices", "as_array").with(array.clone()).giving(reference),
            &this.here,
            vec![source],
        );
        (fits, if array == wanted { fold::deref(view) } else { view })
    };
    let result = this.state(failure.make(vec![fold::make(error, Vec::new())]));
    this.when(fits, &mut |this| this.set(&result, success.make(vec![value.clone()])))?;
    Ok(result)
});

impl Resolver<'_, '_> {
    /// An array of the type `ty`, with what `make` gives for each index.
    fn fill(&mut self, ty: &Ty, make: &mut dyn FnMut(&mut Self, Expr) -> Step<Expr>) -> Step<Expr> {
        let &Ty::Array(_, count) = ty else { unreachable!("its twin gives an array") };
        let all = self.function.temporary(ty.clone());
        self.emit(Action::Let(all, None));
        let all = self.function.read(all);
        let unroll = if count <= LONGEST_UNROLLED { Unroll::Wholly } else { Unroll::Unstated };
        self.count_to(usize(count as u128), unroll, &mut |this, index| {
            let element = make(this, index.clone())?;
            this.set(&fold::element(all.clone(), index, None), element)
        })?;
        Ok(all)
    }
}
