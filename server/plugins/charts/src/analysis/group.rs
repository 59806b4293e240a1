//! Sets of participants.

use crate::model::MAX_PARTICIPANTS;

pub(super) type Participant = u8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Group([u64; MAX_PARTICIPANTS / 64]);

impl Group {
    pub(super) const NOBODY: Self = Self([0; MAX_PARTICIPANTS / 64]);
    pub(super) const EVERYONE: Self = Self([u64::MAX; MAX_PARTICIPANTS / 64]);

    pub(super) fn with(mut self, participants: [Participant; 2]) -> Self {
        participants.into_iter().for_each(|it| self.0[usize::from(it / 64)] |= 1 << (it % 64));
        self
    }

    pub(super) fn has(self, participant: Participant) -> bool {
        self.0[usize::from(participant / 64)] >> (participant % 64) & 1 == 1
    }

    pub(super) fn has_either(self, [first, second]: [Participant; 2]) -> bool {
        self.has(first) || self.has(second)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub(super) fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub(super) fn members(self) -> impl Iterator<Item = Participant> {
        let bits =
            |word: u64| std::iter::successors(Some(word), |it| Some(it & it.wrapping_sub(1)));
        (0..).zip(self.0).flat_map(move |(index, word): (Participant, _)| {
            bits(word)
                .take_while(|&it| it != 0)
                .map(move |it| 64 * index + it.trailing_zeros() as u8)
        })
    }

    pub(super) fn is_subset(self, other: Self) -> bool {
        self.union(other) == other
    }

    pub(super) fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub(super) fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}
