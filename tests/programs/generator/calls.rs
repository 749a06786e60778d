//! Calls of a program's helpers.

use super::functions::{Helper, Kind};
use super::scope::Life;
use super::text::operand;
use super::types::{Access, Ty, UNIT};
use super::values::Want;
use super::{Generator, require};

/// A helper with its generic arguments put in.
struct Instance {
    helper: Helper,
    turbofish: String,
}

impl Generator {
    /// With `int` for `T`.
    fn instance(&mut self, generic: &Helper, int: &Ty) -> Instance {
        let length = self.rng.usize(..4);
        let arguments = [generic.has_type.then(|| int.to_string()), generic.has_length.then(|| length.to_string())];
        let arguments: Vec<_> = arguments.into_iter().flatten().collect();
        let shows = |test| generic.parameters.iter().any(|ty| ty.mentions(test));
        let is_inferable = (!generic.has_type || shows(|ty| *ty == Ty::Generic))
            && (!generic.has_length || shows(|ty| matches!(ty, Ty::Array(_, None))));
        let is_implied = arguments.is_empty() || is_inferable && self.chance(60);
        let parameters = generic.parameters.iter().map(|ty| ty.instance(int, length)).collect();
        Instance {
            helper: Helper { parameters, result: generic.result.instance(int, length), ..generic.clone() },
            turbofish: if is_implied { String::new() } else { format!("::<{}>", arguments.join(", ")) },
        }
    }

    fn callable(&self) -> Vec<Helper> {
        self.helpers.iter().filter(|helper| self.has_log() || !helper.has_log()).cloned().collect()
    }

    pub fn call(&mut self, want: &Want) -> Option<String> {
        let int = if want.ty.is_int() { want.ty.clone() } else { self.int_type() };
        let mut instances: Vec<_> = self.callable().iter().map(|helper| self.instance(helper, &int)).collect();
        instances.retain(|instance| instance.helper.result.fits(&want.ty));
        let instance = self.rng.choice(&instances)?;
        self.call_of(instance, want.life.in_call())
    }

    pub fn any_call_statement(&mut self, _: &()) -> Option<String> {
        let callable = self.callable();
        let helper = self.rng.choice(&callable)?;
        self.call_statement(helper)
    }

    /// A call whose result goes into a variable or the log.
    pub fn call_statement(&mut self, helper: &Helper) -> Option<String> {
        let int = self.int_type();
        let instance = self.instance(helper, &int);
        let ty = instance.helper.result.clone();
        if ty != UNIT
            && self.chance(60)
            && let Some(call) =
                self.call_of(&instance, if ty.has_references() { Life::LET.in_call() } else { Life::STATEMENT })
        {
            return Some(format!("let {} = {call};", self.bind(&ty, self.variables.len())));
        }
        let call = self.call_of(&instance, Life::STATEMENT)?;
        require(ty == UNIT || self.has_log())?;
        Some(if ty == UNIT { format!("{call};") } else { self.note_statement(&call, &ty) })
    }

    fn call_of(&mut self, Instance { helper, turbofish }: &Instance, life: Life) -> Option<String> {
        let name = &helper.name;
        let (callee, rest) = match helper.kind {
            Kind::Operator(symbol) => return self.operator_call(helper, symbol),
            Kind::Free => (name.clone(), &helper.parameters[..]),
            Kind::Method if helper.owner().is_copy() && self.chance(15) => {
                (format!("{}::{name}", helper.owner()), &helper.parameters[..])
            }
            Kind::Method => (format!("{}.{name}", self.receiver(helper, life)?), &helper.parameters[1..]),
        };
        let is_expected = !turbofish.is_empty() || !helper.has_type && !helper.has_length;
        let arguments = rest.iter().map(|ty| self.value(&Want { is_expected, ..Want::exact(ty).living(life) }));
        // The log comes last, so that the other arguments can use it too.
        let arguments: Option<Vec<_>> = arguments.chain([Some("log".to_owned())]).collect();
        Some(format!("{callee}{turbofish}({})", arguments?.join(", ")))
    }

    fn receiver(&mut self, helper: &Helper, life: Life) -> Option<String> {
        let Ty::Ref(access, owner) = &helper.parameters[0] else { return Some(self.receiver_by_value(helper.owner())) };
        // A `&mut self` is only reserved while the arguments are evaluated, so they can still read it.
        let is_two_phase =
            owner.is_plain() && helper.result.is_plain() && helper.parameters[1..].iter().all(Ty::is_plain);
        if is_two_phase && let Some((place, text)) = self.receiver_place(owner, *access, life) {
            self.lend(place.variable, Access::Shared);
            return Some(text);
        }
        self.receiver_by_reference(owner, *access, life)
    }

    fn operator_call(&mut self, helper: &Helper, symbol: &str) -> Option<String> {
        let owner = helper.owner();
        match &helper.parameters[..] {
            [only] => Some(format!("{symbol}{}", self.operand(only))),
            _ if symbol == "==" => {
                let form = self.pick(&["$x == $q", "$x != $q"]);
                self.fill(form, owner)
            }
            [Ty::Ref(..), right] => {
                let place = self.place(Access::Mutable, |place| place.ty == *owner)?;
                let target = self.spell(&place);
                self.lend(place.variable, Access::Shared);
                Some(format!("{target} {symbol} {}", self.operand(right)))
            }
            [left, right] => {
                let left = self.operand(left);
                Some(format!("{left} {symbol} {}", operand(&self.value(&Want::exact(right))?)))
            }
            _ => None,
        }
    }
}
