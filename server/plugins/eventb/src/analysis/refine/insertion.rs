//! Finds the new events that a branch needs in order to run.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use tacit_engine::jobs::{Budget, Exhausted};

use super::Refine;
use crate::analysis::runs::{Outcome, Runner};
use crate::analysis::units::{Phase, has_units};
use crate::model::{Action, Effect, Path, Role};

const MAX_NODES: usize = 300_000;
/// How much further the search goes for other ways, once it has one.
const EXTRA_NODES: usize = 20_000;
const DETOUR_NODES: usize = 1000;
const MAX_WAYS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Point {
    /// How many steps of the branch have been taken.
    taken: usize,
    phase: Phase,
    is_in_new_unit: bool,
    state: usize,
}

struct Node {
    point: Point,
    /// The indices, among the new steps, of those put in on the way here.
    used: FixedBitSet,
    /// The node before, and the step from it.
    parent: Option<(usize, usize)>,
}

/// Where a new internal event may go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Room {
    InUnits,
    AlsoBetweenUnits,
    /// Before the first input too, which no scenario may do.
    Anywhere,
}

/// One search for new events.
#[derive(Clone, Copy)]
struct Quest<'a> {
    branch: &'a [usize],
    room: Room,
    /// The one point to start from, and to find one way from. If none, every initial state is.
    start: Option<Point>,
    /// See [`Refine::influential_variables`].
    influential: &'a [bool],
}

impl Refine {
    /// The shortest completion for each smallest set of new events that lets a branch run, and for
    /// each other new event that its last step needs with some values.
    pub(super) fn completions(
        &self,
        branch: &[usize],
        runner: &mut Runner,
        budget: &mut Budget,
    ) -> Outcome<Vec<Path>> {
        let influential = &self.influential_variables();
        let mut search = |room, budget: &mut Budget| {
            let quest = Quest { branch, room, start: None, influential };
            runner.widening(|runner| self.search(quest, runner, budget))
        };
        if has_units(&self.roles)
            && let found @ Outcome::Found(_) =
                budget.with_share(2, |budget| search(Room::InUnits, budget))
        {
            return found;
        }
        search(Room::AlsoBetweenUnits, budget)
    }

    /// A new internal event that would let a branch run, if it could go before the first input.
    pub(super) fn missing_opening(
        &self,
        branch: &[usize],
        runner: &mut Runner,
        budget: &mut Budget,
    ) -> Option<usize> {
        let is_internal = |step: &usize| self.role(*step) == Role::Internal;
        if self.role(branch[0]) != Role::Input || !self.new_steps.iter().any(is_internal) {
            return None;
        }
        let influential = &self.influential_variables();
        let quest = Quest { branch, room: Room::Anywhere, start: None, influential };
        match runner.widening(|runner| self.search(quest, runner, budget)) {
            Outcome::Found(paths) => paths.iter().map(|path| path[0]).find(is_internal),
            _ => None,
        }
    }

    fn role(&self, step: usize) -> Role {
        self.roles[self.stage.steps[step].event]
    }

    fn search(
        &self,
        quest: Quest<'_>,
        runner: &mut Runner,
        budget: &mut Budget,
    ) -> Result<Option<Vec<Path>>, Exhausted> {
        let mut ways = Vec::new();
        let result = self.find_ways(quest, &mut ways, runner, budget);
        let mut paths: Vec<_> = ways.into_iter().map(|(_, path)| path).collect();
        if paths.is_empty() {
            return result.map(|()| None);
        }
        // Running out here only leaves some new events unused, which is reported.
        budget.with_share(16, |budget| self.add_detours(quest, &mut paths, runner, budget)).ok();
        paths.sort();
        Ok(Some(paths))
    }

    /// The shortest ways take the values that need the least, such as a loop of no rounds. This
    /// adds a way from each state that needs a new event which no way has yet.
    fn add_detours(
        &self,
        quest: Quest<'_>,
        paths: &mut Vec<Path>,
        runner: &mut Runner,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        let is_unused =
            |paths: &[Path], step: &usize| paths.iter().all(|path| !path.contains(step));
        let Some((&last, before)) = quest.branch.split_last() else { return Ok(()) };
        if !self.new_steps.iter().any(|step| is_unused(paths, step)) {
            return Ok(());
        }
        let phase = before.iter().fold(Phase::Between, |phase, &step| phase.after(self.role(step)));
        for state in runner.some_states_after(before, budget)? {
            if paths.len() >= MAX_WAYS || !runner.moves(Some(last), state, budget)?.is_empty() {
                continue;
            }
            let start = Some(Point { taken: before.len(), phase, is_in_new_unit: false, state });
            let mut ways = Vec::new();
            self.find_ways(Quest { start, ..quest }, &mut ways, runner, budget).ok();
            if let Some((_, way)) =
                ways.pop().filter(|(_, way)| way.iter().any(|it| is_unused(paths, it)))
            {
                paths.push([before, &way].concat());
            }
        }
        Ok(())
    }

    /// Breadth first in the number of new events, each of which comes as late as it can.
    fn find_ways(
        &self,
        quest: Quest<'_>,
        ways: &mut Vec<(FixedBitSet, Path)>,
        runner: &mut Runner,
        budget: &mut Budget,
    ) -> Result<(), Exhausted> {
        let Quest { branch, room, start, influential } = quest;
        let root = |point| Node {
            point,
            used: FixedBitSet::with_capacity(self.new_steps.len()),
            parent: None,
        };
        let mut nodes: Vec<_> = start.map(root).into_iter().collect();
        let mut queue: VecDeque<_> = (0..nodes.len()).collect();
        let mut reached = FxHashMap::<Point, Vec<usize>>::default();
        let (mut valuations, mut limit, most) = match start {
            Some(_) => (0..0, DETOUR_NODES, 1),
            None => (0..runner.valuation_count(), MAX_NODES, MAX_WAYS),
        };
        loop {
            // Every start is tried before any new event is.
            let is_at_start = |&index: &usize| nodes[index].used.is_clear();
            if !queue.front().is_some_and(is_at_start)
                && let Some(valuation) = valuations.next()
            {
                let origin = runner.origin(valuation);
                for start in runner.moves(None, origin, budget)?.iter().rev() {
                    let point = Point {
                        taken: 0,
                        phase: Phase::Between,
                        is_in_new_unit: false,
                        state: start.state,
                    };
                    queue.push_front(nodes.len());
                    nodes.push(root(point));
                }
                continue;
            }
            let Some(index) = queue.pop_front() else { return Ok(()) };
            let (point, used) = (nodes[index].point, nodes[index].used.clone());
            let rivals = reached.entry(point).or_default();
            budget.spend(50 + 4 * rivals.len())?;
            let earlier = rivals.iter().map(|&rival| &nodes[rival].used);
            if earlier.chain(ways.iter().map(|way| &way.0)).any(|other| other.is_subset(&used)) {
                continue;
            }
            rivals.push(index);
            if point.taken == branch.len() {
                let steps = std::iter::successors(nodes[index].parent, |it| nodes[it.0].parent);
                let mut path: Path = steps.map(|(_, step)| step).collect();
                path.reverse();
                limit = limit.min(4 * nodes.len() + EXTRA_NODES);
                let needs_nothing = used.is_clear();
                ways.push((used, path));
                if needs_nothing || ways.len() == most {
                    return Ok(());
                }
                continue;
            }
            if nodes.len() > limit {
                return Err(Exhausted);
            }

            let own = (!point.is_in_new_unit).then(|| (branch[point.taken], None));
            let new = self.new_steps.iter().enumerate().map(|(number, &step)| (step, Some(number)));
            for (step, number) in own.into_iter().chain(new.filter(|it| {
                self.may_insert(it.0, point, branch, room)
                    && self.may_help(it.0, point, influential)
            })) {
                let role = self.role(step);
                let opens_unit = number.is_some() && role == Role::Input;
                let next = Point {
                    taken: point.taken + usize::from(number.is_none()),
                    phase: point.phase.after(role),
                    is_in_new_unit: opens_unit || point.is_in_new_unit && role != Role::Output,
                    ..point
                };
                let mut used = used.clone();
                used.extend(number);
                for reached in runner.moves(Some(step), point.state, budget)?.iter() {
                    match number {
                        Some(_) => queue.push_back(nodes.len()),
                        None => queue.push_front(nodes.len()),
                    }
                    let point = Point { state: reached.state, ..next };
                    nodes.push(Node { point, used: used.clone(), parent: Some((index, step)) });
                }
            }
        }
    }

    /// For each variable, whether its value can decide if some later step runs.
    fn influential_variables(&self) -> Vec<bool> {
        let system = &self.stage.system;
        let guards = system.events.iter().flat_map(|event| &event.guards).map(|it| &it.predicate);
        let fixed = self.stage.steps.iter().flat_map(|step| &step.fixed).map(|it| &it.1);
        let fixed = fixed.chain(self.stage.steps.iter().flat_map(|step| &step.conditions));
        let actions = || system.events.iter().flat_map(|event| &event.actions);
        // An action that can fail stops its event as a guard does.
        let can_fail = |it: &&Action| {
            matches!(it.effect, Effect::SuchThat(_)) || it.terms().iter().any(|it| it.is_partial)
        };
        let mut pending: Vec<_> =
            guards.chain(fixed).chain(actions().filter(can_fail).flat_map(Action::terms)).collect();
        let mut influential = vec![false; system.variable_count];
        while let Some(term) = pending.pop() {
            for variable in system.variables_in(term) {
                if !std::mem::replace(&mut influential[variable], true) {
                    pending.extend(
                        actions()
                            .filter(|it| it.targets.contains(&variable))
                            .flat_map(Action::terms),
                    );
                }
            }
        }
        influential
    }

    /// An event that changes nothing that a guard depends on is only good for filling a new unit.
    fn may_help(&self, step: usize, point: Point, influential: &[bool]) -> bool {
        let event = &self.stage.system.events[self.stage.steps[step].event];
        self.role(step) != Role::Internal
            || point.is_in_new_unit && point.phase == Phase::AfterInput
            || event.targets().any(|target| influential[target])
    }

    fn may_insert(&self, step: usize, point: Point, branch: &[usize], room: Room) -> bool {
        match (self.role(step), point.phase) {
            (Role::Input, phase) => phase == Phase::Between,
            (Role::Output, phase) => point.is_in_new_unit && phase == Phase::Inside,
            (Role::Internal, Phase::Between) => {
                let would_precede_first_input =
                    point.taken == 0 && self.role(branch[0]) == Role::Input;
                room == Room::Anywhere
                    || room == Room::AlsoBetweenUnits && !would_precede_first_input
            }
            (Role::Internal, _) => true,
        }
    }
}
