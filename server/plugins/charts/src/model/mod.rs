//! What charts mean, whatever their notation. Nothing here holds a span.

mod tangle;

use tacit_engine::{Shared, names};

pub use self::tangle::{Event, Predecessors, Tangle};

pub const MAX_PARTICIPANTS: usize = 256;
pub const MAX_MESSAGES: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    pub from: Box<str>,
    pub to: Box<str>,
    /// With its white space collapsed.
    pub label: Box<str>,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Whole,
    /// Its other end is lost, or outside the chart.
    Lone(Side),
    /// One end of a whole message that goes through a queue. No reader makes these.
    Queued(Side),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Send,
    Receive,
}

impl Message {
    pub fn new(from: &str, to: &str, label: &str) -> Self {
        let label = label.split_whitespace().collect::<Vec<_>>().join(" ");
        let [from, to, label] = [from, to, &label].map(|name| names::composed(name).into());
        Self { from, to, label, kind: Kind::Whole }
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn end(&self, side: Side) -> &str {
        match side {
            Side::Send => &self.from,
            Side::Receive => &self.to,
        }
    }

    /// The sender and the receiver, or twice the one that acts alone.
    pub fn participants(&self) -> [&str; 2] {
        match self.kind {
            Kind::Whole => [&self.from, &self.to],
            Kind::Lone(side) | Kind::Queued(side) => [self.end(side); 2],
        }
    }
}

pub type Block = Vec<Item>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// By its index in [`Chart::messages`].
    Message(usize),
    Tangle(Box<Tangle>),
    /// Exactly one of these.
    Choice(Vec<Block>),
    /// Zero or more times.
    Loop(Block),
    /// All of these, with no order between one and another. None holds a [`Item::Stop`].
    Par(Vec<Block>),
    /// What a [`Item::Stop`] inside it leaves.
    Frame(Block),
    /// The innermost frame ends here, or else the chart.
    Stop,
    /// Behaviour that is not understood. No run is followed past it, and it may explain any.
    Unknown,
}

impl Item {
    pub fn optional(block: Block) -> Self {
        Self::Choice(vec![block, Block::new()])
    }

    /// The blocks right inside it.
    pub fn blocks(&self) -> &[Block] {
        match self {
            Self::Choice(blocks) | Self::Par(blocks) => blocks,
            Self::Loop(body) | Self::Frame(body) => std::slice::from_ref(body),
            Self::Message(_) | Self::Tangle(_) | Self::Stop | Self::Unknown => &[],
        }
    }
}

/// The items of a block, however deep they are, in the order in which they are drawn.
pub fn items_in(block: &[Item]) -> impl Iterator<Item = &Item> {
    let mut open = vec![block.iter()];
    std::iter::from_fn(move || {
        loop {
            let Some(item) = open.last_mut()?.next() else {
                open.pop();
                continue;
            };
            open.extend(item.blocks().iter().rev().map(|block| block.iter()));
            return Some(item);
        }
    })
}

/// Puts what `replace` gives in the place of each item that holds no block.
pub fn replace_leaves<E>(
    block: &[Item],
    replace: &mut impl FnMut(&Item, &mut Block) -> Result<(), E>,
) -> Result<Block, E> {
    let mut replaced = Block::with_capacity(block.len());
    for item in block {
        let mut inner = item.blocks().iter().map(|block| replace_leaves(block, replace));
        let item = match item {
            Item::Choice(_) => Item::Choice(inner.collect::<Result<_, _>>()?),
            Item::Par(_) => Item::Par(inner.collect::<Result<_, _>>()?),
            Item::Loop(_) => Item::Loop(inner.next().transpose()?.unwrap_or_default()),
            Item::Frame(_) => Item::Frame(inner.next().transpose()?.unwrap_or_default()),
            leaf => {
                replace(leaf, &mut replaced)?;
                continue;
            }
        };
        replaced.push(item);
    }
    Ok(replaced)
}

#[derive(Clone, Debug, Default, Hash)]
pub struct Chart {
    /// One for each that is drawn.
    pub messages: Vec<Message>,
    pub body: Block,
}

impl Chart {
    pub fn unknown() -> Self {
        Self { messages: Vec::new(), body: vec![Item::Unknown] }
    }

    pub fn tangles(&self) -> impl Iterator<Item = &Tangle> {
        items_in(&self.body).filter_map(|item| match item {
            Item::Tangle(tangle) => Some(&**tangle),
            _ => None,
        })
    }
}

/// A graph of charts.
#[derive(Clone, Debug, Default, Hash)]
pub struct System {
    pub charts: Vec<Shared<Chart>>,
    pub start: Exits,
    /// One for each chart.
    pub exits: Vec<Exits>,
}

/// Where a run may go from the start, or from a chart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Exits {
    pub charts: Vec<usize>,
    pub may_end: bool,
}

impl Exits {
    pub fn to(charts: impl Into<Vec<usize>>) -> Self {
        Self { charts: charts.into(), may_end: false }
    }

    pub fn end() -> Self {
        Self { charts: Vec::new(), may_end: true }
    }
}

/// One drawn message of a system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub chart: usize,
    pub message: usize,
}

/// What happens at one point of a run: a handshake, or one end of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step {
    pub site: Site,
    pub side: Option<Side>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channels {
    Handshake,
    /// A queue from each participant to each.
    Fifo,
}

/// A line of a `forbid` block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expected {
    /// Any messages, or none.
    Gap,
    Message(Message, Option<Side>),
}

impl System {
    #[cfg(test)]
    pub fn of_one(chart: Chart) -> Self {
        Self { charts: vec![Shared::new(chart)], start: Exits::to([0]), exits: vec![Exits::end()] }
    }

    pub fn message(&self, site: Site) -> &Message {
        &self.charts[site.chart].messages[site.message]
    }

    pub fn all_exits(&self) -> impl Iterator<Item = &Exits> {
        std::iter::once(&self.start).chain(&self.exits)
    }

    /// Whether some chart cannot be read as handshakes.
    pub fn has_crossing(&self) -> bool {
        self.charts
            .iter()
            .any(|chart| chart.tangles().any(|tangle| tangle.crosses(&chart.messages)))
    }
}
