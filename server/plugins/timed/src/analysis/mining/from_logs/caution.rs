//! How much a rule may claim from what was seen, and still pass on the next log.

use crate::model::{Share, Time};

/// An output is ruled out only if, by its frequency elsewhere, it should have come this often.
const EXPECTED_ABSENCES: f64 = 9.0;
/// A time bound is this much above the quantile.
const MARGIN: f64 = 1.25;
const QUANTILE: f64 = 0.99;
/// In a session with more checks than this, those far apart count as trials of their own.
const LONG_SESSION: u64 = 20;
const SHARES: [f64; 5] = [99.0, 98.0, 95.0, 90.0, 80.0];
/// The chance that a rule fails on a shorter log of the same system.
const FALSE_ALARMS: f64 = 0.002;

/// The outputs to admit after a premise. `counts` are those of each output there and anywhere.
pub(super) fn credible<T>(
    counts: impl Iterator<Item = (T, u32, u32)> + Clone,
) -> impl Iterator<Item = T> {
    let seen = counts.clone().filter(|(_, here, _)| *here > 0);
    let (here, anywhere) =
        seen.fold((0.0, 0.0), |sum, it| (sum.0 + f64::from(it.1), sum.1 + f64::from(it.2)));
    let may_come =
        move |count: u32| here * (f64::from(count) / anywhere).ln_1p() < EXPECTED_ABSENCES;
    counts
        .filter(move |(_, here, anywhere)| *here > 0 || may_come(*anywhere))
        .map(|(output, ..)| output)
}

/// A round time that nearly all of these are well below.
pub(super) fn upper_bound(times: &mut [Time]) -> Option<Time> {
    let index = (times.len().checked_sub(1)? as f64 * QUANTILE).ceil() as usize;
    let wanted = match *times.select_nth_unstable(index).1 {
        Time::ZERO => return Some(Time::MILLISECOND),
        time => time.0 as f64 * MARGIN,
    };
    let units = [86_400e9, 3600e9, 60e9];
    let step = match units.into_iter().find(|unit| wanted >= 5.0 * unit) {
        Some(unit) => unit * 10_f64.powf((wanted / unit).log10().floor() - 1.0).max(1.0),
        None => 10_f64.powf(wanted.log10().floor() - 1.0).max(1.0),
    };
    Some(Time(((wanted / step).ceil() * step).round() as u64))
        .filter(|bound| *bound <= Time::LONGEST)
}

/// The highest share that a rule is nearly sure to reach, also on a shorter log. `rate` is the
/// share of its checks that seem to fail. Those of one session tend to fail together, so together
/// they count as one trial.
pub(super) fn safe_share(rate: f64, checked: u64, sessions: u64) -> Option<Share> {
    let trials = sessions.max(checked / LONG_SESSION);
    let checks = (trials / 3).clamp(10, 400);
    // None seen is not none.
    let rate = 1.5 * rate + 0.5 / (trials + 1) as f64;
    let expected = checks as f64 * rate;
    SHARES.into_iter().map(Share::of_percent).find(|share| {
        let tolerated = (0..).take_while(|&count| share.tolerates(count, checks));
        let poisson = tolerated.scan((-expected).exp(), |term, count| {
            Some(std::mem::replace(term, *term * expected / (count + 1) as f64))
        });
        1.0 - poisson.sum::<f64>() < FALSE_ALARMS
    })
}
