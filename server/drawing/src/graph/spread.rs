//! Sets the slots of each layer apart, with arrows as short and straight as their order allows.

use super::layers::Layers;

const ROUNDS: usize = 60;
/// The first rounds centre each slot among its neighbours. The rest line it up with one of them.
const CENTRING_ROUNDS: usize = 30;
const STRAIGHTENINGS: usize = 3;

/// The horizontal place of each slot. `reach` has the room that each needs on its left and its
/// right, and the first `nodes` slots are nodes.
pub(super) fn spread(layers: &Layers, reach: &[[f32; 2]], nodes: usize) -> Vec<f32> {
    let mut places = vec![0.0_f32; reach.len()];
    for round in 0..ROUNDS {
        let count = layers.rows.len();
        for layer in (0..count).map(|it| if round % 2 == 0 { it } else { count - 1 - it }) {
            let wish = |&slot: &usize| {
                let (mut sum, mut total) = (places[slot] * 1e-4, 1e-4);
                for other in layers.neighbours(slot) {
                    let stiffness = if slot.min(other) >= nodes { 6.0 } else { 1.0 };
                    let distance = (places[slot] - places[other]).abs();
                    let weight = match round < CENTRING_ROUNDS {
                        true => stiffness,
                        false => stiffness * 20.0 / distance.max(0.5),
                    };
                    (sum, total) = (sum + weight * places[other], total + weight);
                }
                (sum / total, total)
            };
            let row = &layers.rows[layer];
            let wishes: Vec<_> = row.iter().map(wish).collect();
            settle(row, &wishes, reach, &mut places);
        }
    }
    for _ in 0..STRAIGHTENINGS {
        layers.chains.iter().for_each(|chain| straighten(layers, chain, reach, &mut places));
    }
    places.iter().map(|place| place.round()).collect()
}

/// Lines up each run of an arrow's slots whose neighbours leave room for that.
fn straighten(layers: &Layers, chain: &[usize], reach: &[[f32; 2]], places: &mut [f32]) {
    let room = |slot: usize, places: &[f32]| {
        let mut parts = layers.rows[layers.layer_of[slot]].split(|&it| it == slot);
        let (left, right) =
            (parts.next().and_then(<[_]>::last), parts.next().and_then(<[_]>::first));
        [
            left.map_or(f32::MIN, |&it| places[it] + reach[it][1] + reach[slot][0]),
            right.map_or(f32::MAX, |&it| places[it] - reach[it][0] - reach[slot][1]),
        ]
    };
    let mut rest = &chain[1..chain.len() - 1];
    while let Some(&first) = rest.first() {
        let ([mut least, mut most], mut length) = (room(first, places), 1);
        while let Some([left, right]) = rest.get(length).map(|&slot| room(slot, places))
            && least.max(left) <= most.min(right)
        {
            (least, most, length) = (least.max(left), most.min(right), length + 1);
        }
        let run;
        (run, rest) = rest.split_at(length);
        let place = places[run[length / 2]].min(most).max(least);
        run.iter().for_each(|&slot| places[slot] = place);
    }
}

/// Puts a row where the weighted squares of the distances from its wishes are least. Slots that
/// would overlap are pooled, and move as one.
fn settle(row: &[usize], wishes: &[(f32, f32)], reach: &[[f32; 2]], places: &mut [f32]) {
    struct Pool {
        size: usize,
        shift: f32,
        weight: f32,
    }
    let (mut pools, mut packed, mut end) = (Vec::<Pool>::new(), Vec::new(), 0.0);
    for (&slot, &(wish, weight)) in row.iter().zip(wishes) {
        packed.push(end + reach[slot][0]);
        let mut pool = Pool { size: 1, shift: wish - end - reach[slot][0], weight };
        end += reach[slot][0] + reach[slot][1];
        while let Some(last) = pools.pop_if(|last| last.shift > pool.shift) {
            let weight = last.weight + pool.weight;
            let shift = (last.shift * last.weight + pool.shift * pool.weight) / weight;
            pool = Pool { size: last.size + pool.size, shift, weight };
        }
        pools.push(pool);
    }
    let shifts = pools.iter().flat_map(|pool| std::iter::repeat_n(pool.shift, pool.size));
    for ((&slot, packed), shift) in row.iter().zip(packed).zip(shifts) {
        places[slot] = packed + shift;
    }
}
