//! What charts mean, whatever their notation. Nothing here holds a span.

use tacit_engine::Shared;

pub const MAX_PARTICIPANTS: usize = 256;
pub const MAX_MESSAGES: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    pub from: Box<str>,
    pub to: Box<str>,
    /// With its white space collapsed.
    pub label: Box<str>,
    /// A lost message is an event of its sender alone.
    pub is_lost: bool,
}

impl Message {
    pub fn new(from: &str, to: &str, label: &str) -> Self {
        let label = label.split_whitespace().collect::<Vec<_>>().join(" ").into();
        Self { from: from.into(), to: to.into(), label, is_lost: false }
    }

    /// Both are the sender if nobody else takes part.
    pub fn participants(&self) -> [&str; 2] {
        [&self.from, if self.is_lost { &self.from } else { &self.to }]
    }
}

pub type Block = Vec<Item>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// By its index in [`Chart::messages`].
    Message(usize),
    /// Exactly one of these.
    Choice(Vec<Block>),
    /// Zero or more times.
    Loop(Block),
    /// All of these, with no order between one and another. None holds a [`Item::Stop`].
    Par(Vec<Block>),
    /// The chart ends here.
    Stop,
    /// Behaviour that is not understood. No run is followed past it, and it may explain any.
    Unknown,
}

#[derive(Debug, Default, Hash)]
pub struct Chart {
    /// One for each that is drawn.
    pub messages: Vec<Message>,
    pub body: Block,
}

impl Chart {
    pub fn unknown() -> Self {
        Self { messages: Vec::new(), body: vec![Item::Unknown] }
    }
}

/// A graph of charts. A run may stop anywhere, so `end` needs no node.
#[derive(Debug, Default, Hash)]
pub struct System {
    pub charts: Vec<Shared<Chart>>,
    pub starts: Vec<usize>,
    /// For each chart, those that may follow it.
    pub successors: Vec<Vec<usize>>,
}

/// One drawn message of a system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub chart: usize,
    pub message: usize,
}

impl System {
    pub fn of_one(chart: Shared<Chart>) -> Self {
        Self { charts: vec![chart], starts: vec![0], successors: vec![Vec::new()] }
    }

    pub fn message(&self, site: Site) -> &Message {
        &self.charts[site.chart].messages[site.message]
    }
}
