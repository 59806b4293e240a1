//! The pictures of a file, and the choice of one. Plugins give plain data, which is laid out later
//! and needs no database for that.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
pub use tacit_drawing::{Drawing, Figure, Graph, Label, Mark, Sequence, graph, sequence};

use crate::check::contain;
use crate::jobs::Jobs;
use crate::plugin::claimants;
use crate::{Code, Db, Diagnostic, File, Location, Span, findings};

/// A picture that a file has. Nothing is drawn until it is chosen.
pub struct Offer<'db> {
    /// It must not depend on where things are. If an earlier offer has it too, it gains a number.
    pub id: String,
    pub title: String,
    /// The parts of the file that it is the picture of.
    pub spans: Vec<Span>,
    role: Role,
    captions: Vec<String>,
    draw: Box<Draw<'db>>,
}

/// Gives `None` while it waits for a job. The title is filled in afterwards.
type Draw<'db> = dyn FnOnce(&mut Easel<'_>) -> Option<Drawing> + 'db;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Subject,
    /// It shows a finding with this code, which starts somewhere in this place.
    Finding(&'static str, Location),
    /// A job has yet to tell whether there is anything to show.
    Awaited,
}

impl<'db> Offer<'db> {
    pub fn new(
        id: String,
        title: String,
        draw: impl FnOnce(&mut Easel<'_>) -> Option<Drawing> + 'db,
    ) -> Self {
        let (spans, captions) = Default::default();
        Self { id, title, spans, role: Role::Subject, captions, draw: Box::new(draw) }
    }

    /// Stands for a picture that a running job may bring, so that a request for it waits.
    pub fn awaited(id: String) -> Self {
        Self { role: Role::Awaited, ..Self::new(id, String::new(), |_| None) }
    }

    pub fn of(mut self, spans: impl IntoIterator<Item = Span>) -> Self {
        self.spans.extend(spans);
        self
    }

    /// It is then offered only if such a finding is reported there, and has its first line as a caption.
    pub fn showing(self, code: Code, location: Location) -> Self {
        Self { role: Role::Finding(code.name, location), ..self }
    }
}

/// What a plugin has at hand while it draws.
pub struct Easel<'a> {
    pub jobs: &'a mut Jobs,
    /// Where the user is. What is too large to draw whole is drawn around it.
    pub focus: Option<Location>,
    targets: IndexSet<Location, FxBuildHasher>,
}

impl Easel<'_> {
    /// A label that stands for some source text.
    pub fn label(&mut self, text: impl Into<String>, source: Location) -> Label {
        Label::new(text).at(self.targets.insert_full(source).0)
    }

    /// The index of the place that is nearest to the focus, of those in the same file.
    pub fn nearest(&self, places: impl IntoIterator<Item = (usize, Location)>) -> Option<usize> {
        let focus = self.focus?;
        let places = places.into_iter().filter(|(_, place)| place.file == focus.file);
        places.min_by_key(|(_, place)| distance(place.span, focus.span)).map(|(index, _)| index)
    }
}

pub struct Picture {
    pub id: String,
    pub drawing: Drawing,
    /// What the targets of its labels stand for.
    pub targets: Vec<Location>,
    /// The id and the title of each of the file's pictures.
    pub choices: Vec<(String, String)>,
}

/// The pictures of a file that are known so far, and where each is.
pub fn list<'db>(db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Vec<Offer<'db>> {
    let mut offers = offers(db, file, jobs);
    offers.retain(|offer| offer.role != Role::Awaited);
    offers
}

/// Whether a finding at a place has a picture.
pub fn shows_finding(db: &dyn Db, file: File, place: Span) -> bool {
    let is_there = |offer: &Offer<'_>| offer.spans.iter().any(|span| span.touches(place));
    offers(db, file, &mut Jobs::default())
        .iter()
        .any(|it| matches!(it.role, Role::Finding(..)) && is_there(it))
}

/// The one with an id if there is one, else the most specific at a place, else the nearest or the
/// first. It is `None` if there is none, and also if it has added jobs that it waits for.
pub fn picture(
    db: &dyn Db,
    file: File,
    id: Option<&str>,
    place: Option<Span>,
    jobs: &mut Jobs,
) -> Option<Picture> {
    let mut listing_jobs = Jobs::default();
    let mut offers = offers(db, file, &mut listing_jobs);
    let named = offers.iter().position(|offer| Some(&*offer.id) == id);
    let may_yet_come = id.is_some() && named.is_none() && listing_jobs.is_pending();
    let chosen = named.or_else(|| choose(&offers, place));
    let Some(chosen) = chosen.filter(|&it| !may_yet_come && offers[it].role != Role::Awaited)
    else {
        jobs.extend(&listing_jobs);
        return None;
    };
    let known = offers.iter().filter(|offer| offer.role != Role::Awaited);
    let choices = known.map(|offer| (offer.id.clone(), offer.title.clone())).collect();
    let Offer { id, title, captions, draw, .. } = offers.swap_remove(chosen);
    let mut easel =
        Easel { jobs, focus: place.map(|it| file.at(it)), targets: IndexSet::default() };
    let mut drawing = contain(|| draw(&mut easel)).ok()??;
    drawing.title = title;
    drawing.captions.splice(0..0, captions);
    Some(Picture { id, drawing, targets: easel.targets.into_iter().collect(), choices })
}

fn offers<'db>(db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Vec<Offer<'db>> {
    let own = |plugin: &dyn crate::Plugin| contain(|| plugin.pictures(db, file, jobs));
    let mut offers: Vec<_> =
        claimants(db, file).map(own).flat_map(Result::unwrap_or_default).collect();
    if offers.iter().any(|offer| matches!(offer.role, Role::Finding(..))) {
        keep_reported(&findings(db, &[file]).diagnostics, &mut offers);
    }
    let (mut taken, mut uses) = (FxHashSet::default(), FxHashMap::default());
    for offer in &mut offers {
        let own = offer.id.clone();
        while !taken.insert(offer.id.clone()) {
            offer.id =
                format!("{own}:{}", uses.entry(own.clone()).and_modify(|it| *it += 1).or_insert(2));
        }
    }
    offers
}

/// Drops the pictures of findings that settings or comments have silenced.
fn keep_reported(diagnostics: &[&Diagnostic], offers: &mut Vec<Offer<'_>>) {
    let mut sorted = FxHashMap::<_, Vec<_>>::default();
    for &found in diagnostics {
        sorted.entry((found.code, found.location.file)).or_default().push(found);
    }
    offers.retain_mut(|offer| {
        let Role::Finding(code, Location { file, span }) = offer.role else { return true };
        let all = sorted.get(&(code, file)).map_or(&[][..], Vec::as_slice);
        let before = |offset| all.partition_point(|it| it.location.span.start() < offset);
        let there = &all[before(span.start())..before(span.end().max(span.start() + 1))];
        if let [only] = there {
            offer.captions.extend(only.message.lines().next().map(caption));
        }
        !there.is_empty()
    });
}

/// The first line of a message as a sentence, with quotation marks for its backticks.
pub fn caption(line: &str) -> String {
    let mut marks = ['“', '”'].into_iter().cycle();
    let is_balanced = line.matches('`').count().is_multiple_of(2);
    // A name that needs quotation marks in a spec needs no second pair here.
    let parts = line.split('`').enumerate().map(|(index, part)| {
        let bare = part.strip_circumfix('"', '"');
        bare.filter(|it| index % 2 == 1 && !it.contains('"')).unwrap_or(part)
    });
    let line = parts.collect::<Vec<_>>().join("`");
    let convert = |(index, character): (usize, char)| match character {
        '`' if is_balanced => marks.next().unwrap_or(character),
        _ if index == 0 => character.to_ascii_uppercase(),
        _ => character,
    };
    line.char_indices().map(convert).chain(['.']).collect()
}

fn distance(one: Span, other: Span) -> usize {
    one.start().saturating_sub(other.end()).max(other.start().saturating_sub(one.end()))
}

fn choose(offers: &[Offer<'_>], place: Option<Span>) -> Option<usize> {
    let spans = || {
        let spans = offers.iter().enumerate();
        spans.flat_map(|(index, offer)| offer.spans.iter().map(move |span| (index, *span)))
    };
    let is_subject = |index: usize| offers[index].role == Role::Subject;
    let placed = place.and_then(|place| {
        let around = spans().filter(|(_, span)| span.touches(place));
        let innermost = around.min_by_key(|&(index, span)| (is_subject(index), span.range().len()));
        let known = spans().filter(|&(index, _)| offers[index].role != Role::Awaited);
        innermost.or_else(|| {
            known.min_by_key(|&(index, span)| (!is_subject(index), distance(span, place)))
        })
    });
    let first = (0..offers.len()).min_by_key(|&index| offers[index].role == Role::Awaited);
    placed.map(|(index, _)| index).or(first)
}
