//! Figures in words.

use tacit_engine::wording::count;

use crate::analysis::figures::Shortfall;
use crate::model::{Figures, Observations, Rule};
use crate::syntax::print;

/// To a tenth, and never claiming nothing or everything where that is not so.
pub fn percent(share: f64) -> String {
    match (share * 1000.0).round() as u32 {
        0 if share > 0.0 => "<0.1%".to_owned(),
        1000 if share < 1.0 => ">99.9%".to_owned(),
        tenths if tenths % 10 == 0 => format!("{}%", tenths / 10),
        tenths => format!("{}.{}%", tenths / 10, tenths % 10),
    }
}

/// What one observation is.
pub fn unit(observations: &Observations) -> &'static str {
    if observations.sessions.is_some() { "session" } else { "row" }
}

pub fn tally(stated: Figures, unit: &str) -> String {
    format!("holds in {} of {}", stated.both, count(stated.given as usize, unit))
}

/// On one line.
pub fn measures(stated: Figures, unit: &str) -> String {
    if stated.given == 0 {
        return format!("Applies to no {unit}");
    }
    let (support, confidence) = (percent(stated.support()), percent(stated.confidence()));
    format!(
        "Support {support}, confidence {confidence}, leverage {:+.3}: {}",
        stated.leverage(),
        tally(stated, unit)
    )
}

pub fn staleness(rule: &Rule, stated: Figures, shortfall: Shortfall, unit: &str) -> String {
    let problem = match shortfall {
        Shortfall::NeverApplies => format!(
            "no {unit} has {}, so this rule is never put to the test",
            print::items(&rule.given)
        ),
        Shortfall::Confidence(least) => {
            let (actual, least) = (percent(stated.confidence()), percent(least.to_f64()));
            format!(
                "this rule {} ({actual}), short of a confidence of {least}",
                tally(stated, unit)
            )
        }
        Shortfall::Support(least) => {
            let (actual, least) = (percent(stated.support()), percent(least.to_f64()));
            format!(
                "only {actual} of the {unit}s have both sides of this rule, short of a support of {least}"
            )
        }
        Shortfall::Leverage(least) if stated.excess() > 0 => {
            format!(
                "this rule's leverage is {:.4}, short of {least}: its left side says little about its right",
                stated.leverage()
            )
        }
        Shortfall::Leverage(_) => format!(
            "this rule {}, which is no more often than its right side holds anyway",
            tally(stated, unit)
        ),
    };
    format!(
        "{problem}\nIf the system was meant to change, remove the rule or mine again. If not, look into the data."
    )
}
