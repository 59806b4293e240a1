//! Slow, obvious versions of the analyses, and small random models to compare them on.

pub(super) mod coverage;
pub mod models;
pub(super) mod monitor;
pub(super) mod verdict;

use crate::model::{Invariant, Label, Machine, Step};

fn has_names(machine: &Machine, step: &Step, label: &Label) -> bool {
    step.input.matches(&machine.inputs[label.input])
        && step.outputs.matches(&machine.outputs[label.output])
}

/// The steps that the star at an index of the premise may not pass over.
fn excluded(invariant: &Invariant, index: usize, except: &Option<Vec<Step>>) -> Vec<Step> {
    let following = || vec![Step::with_input(invariant.input_after(index).unwrap().clone())];
    except.clone().unwrap_or_else(following)
}
