//! Traits with constants and a default method.

use super::functions::{Helper, Kind};
use super::text::braces;
use super::types::Ty;
use super::values::Want;
use super::{Generator, require};

/// About how many expressions a method gets.
const FUEL: i32 = 6;

impl Generator {
    /// The method `provided`, which starts from the constants and the other method of its trait.
    fn provided_method(&mut self, parameter: &Ty, result: &Ty) -> Option<String> {
        let helper = Helper::new("provided", Kind::Free, vec![parameter.clone()], result.clone());
        let opening = [("Self::OWN", parameter), ("Self::USUAL", result), ("self.required(log)", result)];
        Some(self.function(&helper, FUEL, &opening)?.replacen('(', "(self, ", 1))
    }

    /// A trait for a number and the struct, which may replace its defaults, and a function that is generic over it.
    pub fn provided_trait(&mut self, _: &()) -> Option<String> {
        // One scope cannot have two traits with these methods.
        require(self.helpers.iter().all(|helper| !helper.name.ends_with("provided")))?;
        let parameter = self.int_type();
        let result = self.plain_type();
        let members = [
            format!("const OWN: {parameter};"),
            format!("const USUAL: {result} = {};", self.constant(&Want::expected(&result))?),
            format!("fn required(self, log: &mut Log) -> {result};"),
            self.provided_method(&parameter, &result)?,
        ];
        let mut items = vec![
            format!("#[hip_device]\ntrait Provider: Copy {}", braces(&members)),
            format!(
                "#[hip_device]\nfn through<S: Provider>(own: S, p: {parameter}, log: &mut Log) -> {result} \
                 {{ own.provided(p ^ S::OWN, log) }}"
            ),
        ];
        let mut callable = Vec::new();
        for owner in [self.int_type(), self.struct_type()?] {
            let required = Helper::new("required", Kind::Method, vec![owner.clone()], result.clone());
            let mut members = vec![
                format!("const OWN: {parameter} = {};", self.constant(&Want::expected(&parameter))?),
                self.function(&required, FUEL, &[])?,
            ];
            if self.chance(40) {
                members.push(format!("const USUAL: {result} = {};", self.constant(&Want::expected(&result))?));
            }
            if self.chance(25) {
                members.push(self.provided_method(&parameter, &result)?);
            }
            items.push(format!("#[hip_device]\nimpl Provider for {owner} {}", braces(&members)));
            // A literal without a suffix would not say which `impl` is meant.
            let direct = if owner.is_int() { format!("<{owner} as Provider>") } else { "Provider".to_owned() };
            for name in [format!("{direct}::provided"), format!("through::<{owner}>")] {
                callable.push(Helper::new(&name, Kind::Free, vec![owner.clone(), parameter.clone()], result.clone()));
            }
        }
        self.helpers.extend(callable);
        Some(items.join("\n\n"))
    }
}
