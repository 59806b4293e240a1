//! Sessions as they stream past, from a log or a simulation.

use crate::model::{Names, Time};

/// Nanoseconds since 1970.
pub type Moment = i64;

/// The names that have come so far, which steps refer to by number.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub inputs: Names,
    pub outputs: Names,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// Counts through all the files that are read.
    pub file: u32,
    pub line: u64,
}

/// A step that really happened. `None` is what the log does not tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Observed {
    pub input: u32,
    pub output: Option<u32>,
    pub duration: Option<Time>,
    pub time: Option<Moment>,
    /// A hash of the user's name.
    pub user: Option<u64>,
    pub place: Place,
    /// Under `output next`, a session's last step has no answer to judge.
    pub is_unanswered: bool,
}

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub vocabulary: &'a Vocabulary,
    /// The session's name. What follows a zero byte only tells it from others of that name.
    pub key: &'a [u8],
}

impl Scene<'_> {
    pub fn session(&self) -> String {
        let name = self.key.split(|&byte| byte == 0).next().unwrap_or_default();
        String::from_utf8_lossy(name).replace(char::is_control, " ")
    }

    pub fn input(&self, step: &Observed) -> &str {
        &self.vocabulary.inputs[step.input as usize]
    }

    pub fn output(&self, step: &Observed) -> Option<&str> {
        step.output.map(|output| &self.vocabulary.outputs[output as usize])
    }
}

/// Sessions interleave, and the steps of each come in order.
pub trait Observer {
    /// What is kept for a session while it lasts.
    type Session;

    /// A partial session may begin in the middle of a run.
    fn begin(&mut self, is_partial: bool) -> Self::Session;

    fn step(&mut self, session: &mut Self::Session, step: &Observed, scene: Scene<'_>);

    fn end(&mut self, _session: Self::Session, _scene: Scene<'_>) {}

    /// All of a log's sessions have ended, and this was its latest moment.
    fn end_log(&mut self, _latest: Option<Moment>) {}
}

impl<A: Observer, B: Observer> Observer for (A, B) {
    type Session = (A::Session, B::Session);

    fn begin(&mut self, is_partial: bool) -> Self::Session {
        (self.0.begin(is_partial), self.1.begin(is_partial))
    }

    fn step(&mut self, session: &mut Self::Session, step: &Observed, scene: Scene<'_>) {
        self.0.step(&mut session.0, step, scene);
        self.1.step(&mut session.1, step, scene);
    }

    fn end(&mut self, session: Self::Session, scene: Scene<'_>) {
        self.0.end(session.0, scene);
        self.1.end(session.1, scene);
    }

    fn end_log(&mut self, latest: Option<Moment>) {
        self.0.end_log(latest);
        self.1.end_log(latest);
    }
}

/// Something worked out once for each name of a [`Vocabulary`], which may still grow.
pub struct PerName<T>(Vec<T>);

impl<T> Default for PerName<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> PerName<T> {
    #[inline]
    pub fn get(&mut self, id: u32, names: &Names, work_out: impl FnMut(&str) -> T) -> T {
        if id as usize >= self.0.len() {
            self.catch_up(names, work_out);
        }
        self.0[id as usize]
    }

    #[cold]
    fn catch_up(&mut self, names: &Names, mut work_out: impl FnMut(&str) -> T) {
        self.0.extend((self.0.len()..names.count()).map(|id| work_out(&names[id])));
    }
}
