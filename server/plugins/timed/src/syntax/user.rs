//! `user` blocks, and the rules that make their chances a model.

use rustc_hash::FxHashMap;
use tacit_engine::syntax::{Reuse, named_children};
use tacit_engine::{Shared, Span, codes as shared, wording};
use tree_sitter::Node;

use super::block::{Body, Initial, Place, USER_ENTRIES};
use super::lowering::{Lowering, Named, Problem, Subject};
use crate::codes;
use crate::model::{Names, Role, User, UserBlock, UserMove};

/// How far above 1 rounded chances may add up.
const TOLERANCE: f64 = 1e-6;

#[derive(Debug)]
pub struct UserSyntax {
    pub subject: Subject,
    /// `None` if it was written with a mistake.
    pub block: Option<Shared<UserBlock>>,
    pub mentions: Vec<(Role, Named)>,
}

enum Entry {
    Initial(Initial),
    Weight(f64),
    Move(MoveLine),
}

struct MoveLine {
    span: Span,
    from: Span,
    to: Span,
    input: Span,
    output: Option<Span>,
    chance: (f64, Span),
}

fn entry(lowering: &mut Lowering<'_>, node: Node<'_>) -> Option<Entry> {
    if node.kind() == "initial" {
        return Initial::lower(lowering, node).map(Entry::Initial);
    }
    if node.kind() == "weight" {
        return Some(Entry::Weight(lowering.number(named_children(node).next()?)));
    }
    let field = |name| node.child_by_field_name(name).map(|child| lowering.span(child));
    Some(Entry::Move(MoveLine {
        span: lowering.span(node),
        from: field("from")?,
        to: field("to")?,
        input: field("input")?,
        output: field("output"),
        chance: (lowering.number(node.child_by_field_name("chance")?), field("chance")?),
    }))
}

/// A state and an input.
type Pick = (usize, Box<str>);

#[derive(Default)]
struct Reader {
    states: Names,
    initial: Option<usize>,
    weight: Option<u64>,
    moves: Vec<(usize, UserMove)>,
    mentions: Vec<(Role, Named)>,
    chances: FxHashMap<Pick, f64>,
    targets: FxHashMap<(Pick, Option<Box<str>>), usize>,
    totals: FxHashMap<usize, f64>,
}

pub(super) fn user(subject: Subject, body: &Body<'_>, problems: &mut Vec<Problem>) -> UserSyntax {
    let known_problems = problems.len();
    let mut reader = Reader::default();
    body.for_each_entry(
        &USER_ENTRIES,
        &mut Reuse::default(),
        entry,
        problems,
        |entry, place, problems| match entry {
            Entry::Move(line) => reader.add(line, place, problems),
            Entry::Weight(sessions) => reader.weight = Some(sessions.round().min(1e15) as u64),
            Entry::Initial(line) => {
                let state = line.state(place, reader.initial, problems);
                reader.initial =
                    state.map(|name| reader.states.add(&place.name(name))).or(reader.initial);
            }
        },
    );
    let is_half_typed = problems[known_problems..].iter().any(|found| found.code == shared::SYNTAX);
    if reader.initial.is_none() && !is_half_typed {
        problems.push(Initial::missing_from(&subject.name));
    }

    let mut moves = vec![Vec::new(); reader.states.count()];
    for (from, user_move) in reader.moves {
        moves[from].push(user_move);
    }
    let initial = reader.initial.filter(|_| problems.len() == known_problems);
    let block = initial.map(|initial| {
        let states = reader.states.iter().map(Box::from).collect();
        Shared::new(UserBlock {
            model: Shared::new(User { initial, moves }),
            states,
            weight: reader.weight,
        })
    });
    UserSyntax { subject, block, mentions: reader.mentions }
}

impl Reader {
    fn add(&mut self, line: &MoveLine, place: Place<'_>, problems: &mut Vec<Problem>) {
        let [from, to] = [line.from, line.to].map(|state| self.states.add(&place.name(state)));
        let named = |span| Named { text: place.name(span).into(), span: place.span(span) };
        let (input, output) = (named(line.input), line.output.map(named));
        let user_move = UserMove {
            input: input.text.clone(),
            output: output.as_ref().map(|output| output.text.clone()),
            chance: line.chance.0,
            to,
        };
        self.mentions.push((Role::Input, input));
        self.mentions.extend(output.map(|output| (Role::Output, output)));

        if let Some(message) = self.check_chance(from, &user_move) {
            problems.push(Problem::new(codes::INVALID_CHANCE, place.span(line.chance.1), message));
        }
        let key = ((from, user_move.input.clone()), user_move.output.clone());
        let first_target = *self.targets.entry(key).or_insert(to);
        if first_target != to {
            let target = wording::name(&self.states[first_target]);
            let message = format!("this input and output already lead to {target}");
            problems.push(Problem::new(codes::AMBIGUOUS_USER, place.span(line.span), message));
        }
        self.moves.push((from, user_move));
    }

    fn check_chance(
        &mut self,
        from: usize,
        UserMove { input, chance, .. }: &UserMove,
    ) -> Option<String> {
        let state = wording::name(&self.states[from]);
        if let Some(first) = self.chances.get(&(from, input.clone())) {
            return (first != chance).then(|| {
                format!(
                    "{} already has the chance {first} in {state}\nA user picks an input before \
                     seeing the output, so all its lines have the same chance.",
                    wording::name(input)
                )
            });
        }
        self.chances.insert((from, input.clone()), *chance);
        let total = self.totals.entry(from).or_default();
        let was_valid = *total <= 1.0 + TOLERANCE;
        *total += chance;
        (was_valid && *total > 1.0 + TOLERANCE).then(|| {
            let total = (*total / TOLERANCE).round() * TOLERANCE;
            format!("the chances in {state} add up to {}, which is more than 1", total as f32)
        })
    }
}
