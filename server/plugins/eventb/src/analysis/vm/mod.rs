//! The evaluator: solved terms are compiled to code for a register machine.
//!
//! Sets are numbered, so an operator on them is mostly a look in a cache, and so is a quantifier
//! whose free names have had the same values before.

mod caches;
mod compile;
mod cursor;
mod operations;
mod run;
mod values;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

pub use values::{Half, MAX_SET, Values, Word};

use self::caches::{Memo, Results};
use self::cursor::Cursor;
use crate::model::{Op, Site, Slot, System, Term, Trouble, Type};

type Register = u32;
/// An index into the code.
pub type Address = u32;

/// An instruction that needs its operator finds it in [`Vm::operators`].
#[derive(Clone, Copy, Debug)]
enum Instruction {
    Move {
        to: Register,
        from: Register,
    },
    /// An operator that is quicker to do than to look up.
    Scalar {
        op: u8,
        to: Register,
        a: Register,
        b: Register,
    },
    Combine {
        op: u8,
        to: Register,
        a: Register,
        b: Register,
    },
    Apply {
        to: Register,
        function: Register,
        argument: Register,
    },

    Jump(Address),
    /// Each of these jumps if its test gives `when`.
    Equal {
        when: bool,
        a: Register,
        b: Register,
        target: Address,
    },
    Less {
        when: bool,
        a: Register,
        b: Register,
        target: Address,
    },
    In {
        when: bool,
        element: Register,
        set: Register,
        target: Address,
    },

    Open {
        op: u8,
        cursor: u32,
        a: Register,
        b: Register,
    },
    Next {
        cursor: u32,
        to: Register,
        done: Address,
    },
    Clear {
        bag: u32,
    },
    Put {
        bag: u32,
        element: Register,
    },
    PutAll {
        bag: u32,
        set: Register,
    },
    Collect {
        bag: u32,
        to: Register,
    },

    Recall {
        memo: u32,
        to: Register,
        found: Address,
    },
    Remember {
        memo: u32,
        from: Register,
    },
    /// Reads how many windows have been opened.
    CountWindows {
        to: Register,
    },
    /// Notes that a search for this slot ended without having tried every integer.
    Guess(u32),
    Yield {
        list: u32,
    },
    Return(Register),
    Fail(Trouble),
    /// Raises the fault that was last caught in this register.
    Raise {
        caught: u32,
    },
}

/// What is needed when an instruction fails.
#[derive(Clone)]
struct Origin {
    term: Term,
    /// Where to go if it is ill defined, and where to keep the fault.
    catch: Option<(Address, u32)>,
    /// Where the search that it is part of goes on.
    resume: Address,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub trouble: Trouble,
    pub site: Site,
    /// What a function was applied to.
    pub argument: Option<(Word, Type)>,
}

/// Why the code has stopped. Except after `Return`, it can be run on.
pub enum Stop {
    /// The values are in [`Vm::yielded`].
    Yield,
    Fault(Fault),
    Return(Word),
}

pub struct Vm {
    pub values: Values,
    /// The first are the system's slots, for the caller to fill.
    pub registers: Vec<Word>,
    /// Tells one valuation of the constants from another. Never 0.
    pub valuation: Word,
    pub yielded: Vec<Word>,
    /// Set when a search ends that has left out integers.
    pub has_guessed: bool,
    /// The unknowns of those searches.
    pub guessed: BTreeSet<Slot>,
    /// Those that a window tries.
    pub integers: (Word, Word),
    /// Makes every window slide.
    pub is_probing: bool,
    pub max_bytes: usize,

    /// Holds 0, or one more than the site of a guess that the current result rests on.
    doubt: Register,
    constant_count: usize,
    sizes: Vec<usize>,
    code: Vec<Instruction>,
    origins: Vec<Origin>,
    operators: Vec<Op>,
    literals: FxHashMap<Word, Register>,
    lists: Vec<Vec<Register>>,
    cursors: Vec<Cursor>,
    bags: Vec<Vec<Word>>,
    caught: Vec<Option<Fault>>,
    memos: Vec<Memo>,
    results: Results,
    windows: Word,
    scratch: Vec<Word>,
}

impl Vm {
    pub fn new(system: &System, sizes: &[usize], integers: (Word, Word), max_bytes: usize) -> Self {
        Self {
            values: Values::default(),
            registers: vec![0; system.symbols.len() + 1],
            doubt: system.symbols.len() as Register,
            valuation: -1,
            yielded: Vec::new(),
            has_guessed: false,
            guessed: BTreeSet::new(),
            is_probing: false,
            max_bytes,
            constant_count: system.constant_count,
            sizes: sizes.to_vec(),
            integers,
            code: Vec::new(),
            origins: Vec::new(),
            operators: Vec::new(),
            literals: FxHashMap::default(),
            lists: Vec::new(),
            cursors: Vec::new(),
            bags: Vec::new(),
            caught: Vec::new(),
            memos: Vec::new(),
            results: Results::default(),
            windows: 0,
            scratch: Vec::new(),
        }
    }

    /// The quantifier that left out integers, if what the code has just done rests on one.
    #[inline]
    pub fn doubt(&self) -> Option<Site> {
        (self.registers[self.doubt as usize] as usize).checked_sub(1).map(Site)
    }

    #[inline]
    pub fn set_doubt(&mut self, doubt: Option<Site>) {
        self.registers[self.doubt as usize] = doubt.map_or(0, |site| site.0 as Word + 1);
    }

    pub fn is_full(&self) -> bool {
        self.values.bytes() > self.max_bytes
    }
}
