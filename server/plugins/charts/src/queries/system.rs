//! Makes one system of a diagram and all that it wires up.

use rustc_hash::FxHashSet;
use tacit_engine::{Db, Diagnostic, File, Location, OptionSetting, Shared, codes as shared};

use super::imports::{pick, target};
use crate::analysis::Check;
use crate::codes;
use crate::model::{Channels, Chart, Exits, MAX_MESSAGES, MAX_PARTICIPANTS, Site, Step, System};
use crate::syntax::{
    Arrow, Body, ChartText, Content, Diagram, Forbid, GraphText, MAX_DEPTH, Notation, chart_file,
};

pub const CHANNELS: OptionSetting =
    OptionSetting { name: "channels", values: &["handshake", "fifo"] };

/// Counting each use of a chart or a nested graph.
const MAX_NODES: usize = 400_000;
/// Counting those through connectors once for each chart before them.
const MAX_EDGES: usize = 10_000_000;

/// A system, where each of its charts is drawn, and how it is to be checked.
pub struct DrawnSystem<'db> {
    pub file: File,
    pub diagram: &'db Diagram,
    pub model: Shared<System>,
    /// One for each of [`System::charts`].
    pub charts: Vec<DrawnChart<'db>>,
    pub forbids: Vec<(File, &'db Forbid)>,
    pub channels: Channels,
    /// Whether it is for its crossing messages that it has queues.
    pub is_forced_to_queue: bool,
    pub checks: Vec<Check>,
}

#[derive(Clone, Copy)]
pub struct DrawnChart<'db> {
    /// What a graph calls it, and where. `None` if it stands alone.
    pub name: Option<(&'db str, Location)>,
    /// Its file and its index there. `None` if it is unknown.
    pub source: Option<(File, usize, &'db ChartText)>,
}

impl<'db> DrawnSystem<'db> {
    /// What is wrong with its wiring goes to `problems`. It is `None` if it is past a limit.
    pub fn new(
        db: &'db dyn Db,
        file: File,
        index: usize,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let diagram = &chart_file(db, file).diagrams[index];
        let (nodes, charts, forbids, open, seen, is_damaged, has_z120) = Default::default();
        let mut wiring =
            Wiring { db, nodes, charts, forbids, open, seen, is_damaged, has_z120, problems };
        let end = wiring.add(None, Vec::new());
        let start = wiring.diagram(file, index, None, end);
        let model = wiring.system(start, end).and_then(within_limits).map_err(|limit| {
            let message = format!("a system of charts may have at most {limit}");
            wiring.problems.push(Diagnostic::new(
                shared::LIMIT_EXCEEDED,
                file.at(diagram.header),
                message,
            ));
        });
        let (model, wants_queues) = (model.ok()?, CHANNELS.value_for(db, file) == "fifo");
        let is_forced_to_queue = !wants_queues && model.has_crossing();
        let is_on = |&check: &Check| {
            let is_strict = wants_queues || wiring.has_z120;
            let (applies, is_default) = match check {
                Check::Unreachable => (!wiring.is_damaged, true),
                Check::Deadlock => {
                    let has_ends = diagram.notation == Notation::Z120
                        || model.all_exits().any(|it| it.may_end);
                    (!wiring.is_damaged && has_ends, true)
                }
                // LTSA has no way to draw an end.
                Check::Livelock => {
                    (!wiring.is_damaged && diagram.notation != Notation::Ltsa, is_strict)
                }
                Check::CausalCycle | Check::Crossing => (true, true),
                _ => (true, is_strict),
            };
            applies && shared::is_switched_on(db, file, codes::of(check)).unwrap_or(is_default)
        };
        let checks = Check::ALL.into_iter().filter(is_on).collect();
        let channels =
            if wants_queues || is_forced_to_queue { Channels::Fifo } else { Channels::Handshake };
        let Wiring { charts, forbids, .. } = wiring;
        Some(Self {
            file,
            diagram,
            model: Shared::new(model),
            charts,
            forbids,
            channels,
            is_forced_to_queue,
            checks,
        })
    }

    /// Where findings about the system as a whole go.
    pub fn subject(&self) -> Location {
        self.file.at(self.diagram.header)
    }

    pub fn source_of(&self, site: Site) -> (File, usize, &'db ChartText) {
        self.charts[site.chart].source.expect("an unknown chart has no messages")
    }

    pub fn arrow(&self, site: Site) -> &'db Arrow {
        &self.source_of(site).2.arrows[site.message]
    }

    pub fn location(&self, Step { site, side }: Step) -> Location {
        self.source_of(site).0.at(self.arrow(site).span_of(side))
    }
}

fn within_limits(system: System) -> Result<System, &'static str> {
    if system.charts.iter().map(|chart| chart.messages.len()).sum::<usize>() > MAX_MESSAGES {
        return Err("100,000 messages");
    }
    let messages = system.charts.iter().flat_map(|chart| &chart.messages);
    let participants: FxHashSet<_> = messages.flat_map(|message| message.participants()).collect();
    if participants.len() > MAX_PARTICIPANTS { Err("256 participants") } else { Ok(system) }
}

struct Wiring<'db, 'a> {
    db: &'db dyn Db,
    /// Each is a chart or only joins edges, and has those that may follow it.
    nodes: Vec<(Option<usize>, Vec<usize>)>,
    charts: Vec<DrawnChart<'db>>,
    forbids: Vec<(File, &'db Forbid)>,
    /// The graphs that are being expanded.
    open: Vec<(File, usize)>,
    /// The diagrams that have been come across. `None` stands for a file as a whole.
    seen: FxHashSet<(File, Option<usize>)>,
    is_damaged: bool,
    has_z120: bool,
    problems: &'a mut Vec<Diagnostic>,
}

impl<'db> Wiring<'db, '_> {
    fn add(&mut self, chart: Option<DrawnChart<'db>>, next: Vec<usize>) -> usize {
        self.nodes.push((chart.map(|_| self.charts.len()), next));
        self.charts.extend(chart);
        self.nodes.len() - 1
    }

    /// Returns the node to enter by. `after` is the one that follows.
    fn diagram(
        &mut self,
        file: File,
        index: usize,
        name: Option<(&'db str, Location)>,
        after: usize,
    ) -> usize {
        let diagram = &chart_file(self.db, file).diagrams[index];
        self.has_z120 |= diagram.notation == Notation::Z120;
        if self.seen.insert((file, Some(index))) {
            self.forbids.extend(diagram.forbids.iter().map(|forbid| (file, forbid)));
        }
        let source = match &diagram.body {
            Body::Chart(text) => Some((file, index, text)),
            Body::Graph(_) if self.nodes.len() > MAX_NODES => None,
            Body::Graph(_) if self.open.contains(&(file, index)) || self.open.len() > MAX_DEPTH => {
                let message = "a graph inside itself, or over 200 deep, is not analysed\nRuns are checked only up to it.";
                self.problems
                    .extend(name.map(|(_, at)| Diagnostic::new(codes::UNSUPPORTED, at, message)));
                None
            }
            Body::Graph(graph) => {
                self.open.push((file, index));
                let entry = self.graph(file, graph, after);
                self.open.pop();
                return entry;
            }
        };
        self.add(Some(DrawnChart { name, source }), vec![after])
    }

    fn graph(&mut self, file: File, graph: &'db GraphText, after: usize) -> usize {
        self.is_damaged |= graph.is_damaged;
        let first = self.nodes.len();
        self.nodes.resize(first + graph.nodes.len(), (None, Vec::new()));
        let targets = |exits: &Exits| {
            exits.charts.iter().map(|it| first + it).chain(exits.may_end.then_some(after)).collect()
        };
        for (index, node) in graph.nodes.iter().enumerate() {
            let (exit, name) = (
                self.add(None, targets(&node.exits)),
                Some((&*node.name.text, file.at(node.name.span))),
            );
            let source = match &node.content {
                Content::Diagram(index) => Some((file, *index)),
                Content::File(path) => {
                    // They limit what is checked, so whoever looks only at the graph must see them too.
                    let other = target(self.db, file, path).0;
                    if other != file && self.seen.insert((other, None)) {
                        self.problems.extend_from_slice(&chart_file(self.db, other).diagnostics);
                    }
                    let picked = pick(self.db, file, &node.name.text, path);
                    picked.map_err(|problem| self.problems.extend(problem.map(|it| *it))).ok()
                }
                Content::Connector | Content::Unknown => None,
            };
            self.nodes[first + index].1 = vec![match source {
                Some((file, index)) => self.diagram(file, index, name, exit),
                None if matches!(node.content, Content::Connector) => exit,
                None => self.add(Some(DrawnChart { name, source: None }), vec![exit]),
            }];
        }
        self.add(None, targets(&graph.start))
    }

    /// Leaves out the nodes that only join edges.
    fn system(&self, start: usize, end: usize) -> Result<System, &'static str> {
        let (mut visitors, mut work) = (vec![usize::MAX; self.nodes.len()], 0);
        let mut exits_from = |visitor: usize, from: &[usize]| {
            let (mut exits, mut todo) = (Exits::default(), from.to_vec());
            while let Some(node) = todo.pop() {
                work += 1;
                match &self.nodes[node] {
                    _ if work > MAX_EDGES || self.nodes.len() > MAX_NODES => {
                        return Err("100,000 charts and 1,000,000 edges");
                    }
                    _ if std::mem::replace(&mut visitors[node], visitor) == visitor => {}
                    (Some(chart), _) => exits.charts.push(*chart),
                    (None, next) => todo.extend(next),
                }
                exits.may_end |= node == end;
            }
            exits.charts.sort_unstable();
            Ok(exits)
        };
        let start = exits_from(self.charts.len(), &[start])?;
        let charts = self.nodes.iter().filter_map(|(chart, next)| Some(((*chart)?, next)));
        let exits =
            charts.map(|(chart, next)| exits_from(chart, next)).collect::<Result<_, _>>()?;
        let unknown = Shared::new(Chart::unknown());
        let model =
            |chart: &DrawnChart<'_>| chart.source.map_or(&unknown, |it| &it.2.model).clone();
        Ok(System { charts: self.charts.iter().map(model).collect(), start, exits })
    }
}
