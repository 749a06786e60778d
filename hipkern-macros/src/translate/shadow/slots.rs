//! Declares the slots of a shadow, and gathers them into one type.
//!
//! rustc looks at every type that it has not inferred yet, again and again. So a slot is declared just
//! ahead of its use, and a long block hands all of its slots to the one around it as a single slot.

use hipkern_source::tree::Hole;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

use super::Shadow;

/// So many slots are declared together.
const BATCH: usize = 32;

/// A variable of the shadow that rustc finds something out about.
pub(super) struct Slot {
    name: Ident,
    /// The call that adds that to `__all`. A slot that stands for a block's slots has none.
    finding: Option<TokenStream>,
    /// The holes that it fills, in order.
    holes: Vec<Hole>,
}

/// Code, and the slots that it uses but does not declare.
#[derive(Default)]
pub(super) struct Item {
    code: TokenStream,
    slots: Vec<Slot>,
}

/// Tuples of at most 8 that hold `parts` in order.
fn nest(mut parts: Vec<TokenStream>) -> TokenStream {
    while parts.len() > 8 {
        parts = parts.chunks(8).map(|chunk| quote!((#(#chunk,)*))).collect();
    }
    quote!((#(#parts,)*))
}

impl Shadow<'_> {
    /// A new slot for `hole`. `method` is that of the runtime's `Slot` which says what the hole is to hold.
    pub(super) fn slot(&mut self, hole: Hole, span: Span, method: TokenStream) -> Ident {
        let name = format_ident!("__slot{hole}", span = span);
        let all = Ident::new("__all", Span::call_site());
        let finding = Some(quote_spanned!(span=> #name.#method(#all)));
        self.slots.push(Slot { name: name.clone(), finding, holes: vec![hole] });
        name
    }

    /// `code`, with the slots that printing it made.
    pub(super) fn item(&mut self, print: impl FnOnce(&mut Self) -> TokenStream) -> Item {
        let outside = std::mem::take(&mut self.slots);
        let code = print(self);
        Item { code, slots: std::mem::replace(&mut self.slots, outside) }
    }

    /// The statements of a block, and its `tail`.
    pub(super) fn sequence(&mut self, statements: Vec<Item>, tail: Item) -> TokenStream {
        let count: usize = statements.iter().chain([&tail]).map(|item| item.slots.len()).sum();
        if count <= BATCH {
            let all = statements.into_iter().chain([tail]).map(|item| {
                self.slots.extend(item.slots);
                item.code
            });
            return all.collect();
        }
        let name = self.new_name("group");
        let (code, holes) = gather(&name, statements, tail);
        self.slots.push(Slot { name, finding: None, holes });
        code
    }
}

/// As [`Shadow::sequence`], with all slots tied to the slot `group`. It gives their holes too.
///
/// A bound that is not met is one error in a closure, where in a type it would be one at each use.
pub(super) fn gather(group: &Ident, statements: Vec<Item>, tail: Item) -> (TokenStream, Vec<Hole>) {
    let mut found = Vec::new();
    let mut holes = Vec::new();
    let mut close = |Item { code, slots }: Item| {
        let declared =
            slots.iter().map(|Slot { name, .. }| quote_spanned!(name.span()=> let #name = __rust::Slot::new();));
        let mut code = quote!(#(#declared)* #code);
        let (own, groups): (Vec<&Slot>, Vec<&Slot>) = slots.iter().partition(|slot| slot.finding.is_some());
        for chunk in own.chunks(4 * BATCH) {
            let batch = format_ident!("{group}_{}", found.len());
            let findings = chunk.iter().map(|slot| &slot.finding);
            code.extend(quote!(let #batch = __rust::batch(move |__all| { #(#findings;)* });));
            found.push(quote!(#batch));
        }
        found.extend(groups.iter().map(|Slot { name, .. }| quote!(#name.any())));
        holes.extend(own.iter().chain(&groups).flat_map(|slot| &slot.holes));
        code
    };
    let mut code = TokenStream::new();
    let mut open = Item::default();
    for statement in statements {
        open.code.extend(statement.code);
        open.slots.extend(statement.slots);
        if open.slots.len() >= BATCH {
            code.extend(close(std::mem::take(&mut open)));
        }
    }
    open.slots.extend(tail.slots);
    code.extend(close(open));
    let all = nest(found);
    let tail = tail.code;
    (quote!(#code #group.tie(#all); #tail), holes)
}
