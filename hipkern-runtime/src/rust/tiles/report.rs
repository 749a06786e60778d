//! Says in words how a kernel's tiles are loaded and multiplied.

use super::family::Family;
use super::pipelines::Way;
use super::plan::{Place, Plan, Survey};
use crate::abi::Param;

/// A line for each pipeline and each product, and whether a change of the tensors would make any much faster.
pub(super) fn lines(plan: &Plan, survey: &Survey, params: &[Param]) -> (Vec<String>, bool) {
    let mut lines = Vec::new();
    let mut is_slow = false;
    for pipeline in plan.pipelines.values() {
        let mut line = format!("{}: {} stages of {} bytes", pipeline.at.0, pipeline.stages, pipeline.stage_bytes());
        for (index, feed) in pipeline.feeds.iter().enumerate() {
            let name = match &feed.tensor {
                Some((_, argument)) => format!("`{}`", params[*argument].name),
                None => format!("source {}", index + 1),
            };
            line += &format!("; {name} comes {}", feed.way.describe());
            is_slow |= matches!(feed.way, Way::Gathered(_));
        }
        lines.push(line);
    }
    for product in &survey.products {
        let (family, excuse) = product.family(plan.grid, plan.machine);
        let [first, second] = &product.factors;
        let sizes = format!("{} x {} x {}", first.rows, second.columns, first.columns);
        let mut line = format!("{}: {sizes} in {} by {family}", product.at.0, first.element);
        if !excuse.is_empty() {
            line += &format!(", since {excuse}");
        }
        if product.widens(family, plan.machine) {
            line += "; its factors become `f16`s first";
        }
        for (place, which) in plan.places(product).into_iter().zip(["first", "second"]) {
            if matches!(place, Place::Spare { .. }) && family != Family::Plain {
                line += &format!("; its {which} factor goes through shared memory");
            }
        }
        lines.push(line);
    }
    (lines, is_slow)
}
