//! Picks candidates greedily by their gain on the sample, and strips each of what it does not need.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tacit_engine::jobs::Exhausted;

use super::explore::Found;
use super::miner::{Context, Miner};
use crate::model::{InputId, Invariant};

/// Picks beyond those that are wanted, since the sample may rank the last ones wrongly.
const SPARES: usize = 2;
/// The sample may also have missed which of two rivals is better, if one gains this share of the
/// other's gain.
const CLOSE: f32 = 0.9;
/// How many of the first picks bring such a rival along.
const RIVALS: usize = 4;
/// The share of its gain that a candidate forfeits for each unit of its size.
const COST_OF_SIZE: f32 = 0.001;

/// Returns drafts, whose conclusions admit everything.
pub(super) fn pick(
    miner: &mut Miner<'_>,
    found: Found,
    wanted: usize,
) -> Result<Vec<Invariant>, Exhausted> {
    let Found { contexts, candidates } = found;
    // The bits of positive floats sort as the floats do.
    let entry = |index: usize, gain: f32| {
        let size = contexts[candidates[index].context].premise.size();
        ((gain / (1.0 + COST_OF_SIZE * size as f32)).to_bits(), Reverse(index))
    };
    let mut queue: BinaryHeap<_> =
        candidates.iter().enumerate().map(|(i, it)| entry(i, it.gain)).collect();

    // Gains only fall, so one that is up to date and still on top is the best.
    let best = |miner: &mut Miner<'_>, queue: &mut BinaryHeap<(u32, Reverse<usize>)>| {
        while let Some((_, Reverse(index))) = queue.pop() {
            let candidate = candidates[index];
            let gain = miner.gain(&contexts[candidate.context], candidate.input);
            if gain > 0.0 {
                if queue.peek().is_none_or(|next| entry(index, gain).0 >= next.0) {
                    return Some((index, gain));
                }
                queue.push(entry(index, gain));
            }
        }
        None
    };

    let mut drafts = Vec::new();
    let mut offer = |miner: &mut Miner<'_>, index: usize, gain: f32| {
        let candidate = candidates[index];
        let context = simplest(miner, contexts[candidate.context].clone(), candidate.input, gain);
        let draft = context.premise.to_draft(miner.machine, candidate.input);
        if !drafts.contains(&draft) {
            drafts.push(draft);
        }
        context
    };
    for count in 0..wanted + SPARES {
        let Some((index, gain)) = best(miner, &mut queue) else { break };
        let context = offer(miner, index, gain);
        if let Some((rival, rival_gain)) =
            (count < RIVALS).then(|| best(miner, &mut queue)).flatten()
        {
            if rival_gain >= CLOSE * gain {
                offer(miner, rival, rival_gain);
            }
            queue.push(entry(rival, rival_gain));
        }
        miner.accept(&context, candidates[index].input);
        miner.charge()?;
    }
    Ok(drafts)
}

/// Takes things out of a premise for as long as that loses no gain.
fn simplest(
    miner: &mut Miner<'_>,
    mut context: Context,
    input: Option<InputId>,
    mut gain: f32,
) -> Context {
    'simplify: loop {
        for premise in context.premise.simpler() {
            let simpler = miner.context(&premise);
            let simpler_gain = miner.gain(&simpler, input);
            if simpler_gain >= gain {
                (context, gain) = (simpler, simpler_gain);
                continue 'simplify;
            }
        }
        return context;
    }
}
