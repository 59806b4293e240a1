//! The line of a PlantUML message.

use crate::syntax::canvas::in_order;

/// The edges of a diagram, which stand for whoever is outside it.
pub(super) const EDGES: [&str; 2] = ["[", "]"];

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct ArrowLine<'a> {
    pub(super) from: &'a str,
    pub(super) to: Vec<&'a str>,
    pub(super) label: &'a str,
    pub(super) is_lost: bool,
    pub(super) is_hidden: bool,
    pub(super) is_dotted: bool,
    pub(super) is_two_way: bool,

    /// Such as `++`.
    pub(super) activation: &'a str,
}

struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn skip_blanks(&mut self) {
        self.0 = self.0.trim_start();
    }

    fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.find(|it| !fits(it)).unwrap_or(self.0.len()));
        taken
    }

    fn eat(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    fn between(&mut self, opener: &str, closer: &str) -> Option<&'a str> {
        let inside;
        (inside, self.0) = self.0.strip_prefix(opener)?.split_once(closer)?;
        Some(inside)
    }

    fn name(&mut self) -> Option<(&'a str, bool)> {
        let quoted = [("\"", "\""), ("“", "”")]
            .into_iter()
            .find_map(|(opener, closer)| self.between(opener, closer));
        let bare = || self.take_while(|c| c.is_alphanumeric() || "_.@$".contains(c));
        Some((quoted.unwrap_or_else(bare), quoted.is_some())).filter(|(name, _)| !name.is_empty())
    }

    /// With an alias, it goes by whichever of its names is not in quotes.
    fn participant(&mut self) -> Option<&'a str> {
        let (name, is_quoted) = self.name()?;
        let mut ahead = Cursor(self.0.trim_start());
        let has_alias = ahead.take_while(char::is_alphanumeric).eq_ignore_ascii_case("as");
        ahead.skip_blanks();
        let Some((alias, _)) = ahead.name().filter(|_| has_alias) else { return Some(name) };
        *self = ahead;
        Some(if is_quoted { alias } else { name })
    }

    /// Takes the circle or cross at one end of the line, if `ends` holds of what follows it.
    fn is_crossed(&mut self, ends: impl Fn(&str) -> bool) -> bool {
        let is_cross = self.0.starts_with(['x', 'X']);
        let rest = self.0.strip_prefix(['o', 'O', 'x', 'X']).filter(|rest| ends(rest));
        rest.map(|rest| self.0 = rest).is_some() && is_cross
    }

    /// A slant, or a name for the message.
    fn skip_extras(&mut self) {
        self.skip_blanks();
        while self
            .0
            .strip_prefix(['(', '{'])
            .is_some_and(|it| it.starts_with(char::is_numeric) || self.0.starts_with('{'))
            && self.between("(", ")").or_else(|| self.between("{", "}")).is_some()
        {
            self.skip_blanks();
        }
    }
}

pub(super) fn parse(line: &str) -> Option<ArrowLine<'_>> {
    let mut cursor = Cursor(line);
    cursor.eat("&");
    cursor.skip_extras();
    let starts_line = |rest: &str| rest.starts_with(['<', '/', '\\', '-', '(']);
    let is_edge = cursor.0.starts_with(['[', ']', '?']) && !cursor.0.starts_with("[#");
    let left = match is_edge {
        true => Some(cursor.take_while(|it| "[]?".contains(it)))
            .filter(|it| it.len() == 1)
            .map(|_| EDGES[0])?,
        // A name in braces labels an end, and cannot stand for one.
        false => cursor.participant().or((!line.starts_with('{')).then_some(EDGES[0]))?,
    };
    cursor.skip_blanks();
    let is_left_crossed = cursor.is_crossed(starts_line);
    cursor.skip_extras();
    let has_left_head = !cursor.take_while(|it| "</\\_".contains(it)).is_empty();

    let mut dashes = cursor.take_while(|it| it == '-').len();
    let style = cursor.between("[", "]").unwrap_or_default();
    dashes += cursor.take_while(|it| it == '-').len();
    if cursor.0.starts_with("_>") {
        cursor.eat("_");
    }
    let has_right_head = !cursor.take_while(|it| ">/\\".contains(it)).is_empty();
    let is_right_crossed = cursor.is_crossed(|rest| rest.starts_with([' ', '\t', ']', '?']));
    if cursor.0.trim_start().starts_with('{') {
        return None;
    }
    cursor.skip_extras();

    let mut right = Vec::from_iter(cursor.participant());
    if right.is_empty() {
        right.push(EDGES[usize::from(!cursor.eat("["))]);
        cursor.take_while(|it| "]?".contains(it));
    }
    cursor.skip_extras();
    while cursor.eat("&") {
        cursor.skip_blanks();
        right.push(cursor.participant()?);
        cursor.skip_blanks();
    }
    let activation = cursor.take_while(|it| "+-*!".contains(it));
    let label = label(cursor)?;
    if dashes == 0 || activation.len() % 2 == 1 || left == EDGES[0] && EDGES.contains(&right[0]) {
        return None;
    }
    let (from, to, is_lost) = match (has_left_head, has_right_head, &right[..]) {
        (true, true, &[only]) => (in_order(left, only).0, vec![in_order(left, only).1], false),
        (_, true, _) => (left, right, is_right_crossed),
        (false, false, _) if is_right_crossed => (left, right, true),
        (_, _, &[only]) if has_left_head || is_left_crossed => (only, vec![left], is_left_crossed),
        _ => return None,
    };
    let is_hidden = style.split(',').any(|it| it.eq_ignore_ascii_case("hidden"));
    let (is_dotted, is_two_way) = (dashes > 1, has_left_head && has_right_head);
    Some(ArrowLine { from, to, label, is_lost, is_hidden, is_dotted, is_two_way, activation })
}

/// What follows the colon, past any colour, stereotype or link.
fn label(mut cursor: Cursor<'_>) -> Option<&str> {
    loop {
        cursor.skip_blanks();
        if cursor.0.is_empty() || cursor.eat(":") {
            return Some(cursor.0);
        } else if cursor.eat("#") {
            cursor.take_while(char::is_alphanumeric);
        } else {
            cursor.between("<<", ">>").or_else(|| cursor.between("[[", "]]"))?;
        }
    }
}

/// The participant that a declaration such as `"Web shop" as shop` is of.
pub(super) fn declared(text: &str) -> Option<&str> {
    let mut cursor = Cursor(text.trim_start());
    let (name, _) = cursor.name()?;
    cursor.skip_blanks();
    let has_alias = cursor.take_while(char::is_alphanumeric).eq_ignore_ascii_case("as");
    cursor.skip_blanks();
    // Unlike in a message, the alias wins if neither is in quotes.
    Some(
        cursor
            .name()
            .filter(|(_, is_quoted)| has_alias && !is_quoted)
            .map_or(name, |(alias, _)| alias),
    )
}

/// The names in a list such as `A, "B C"`, up to whatever else follows.
pub(super) fn listed(text: &str) -> Vec<&str> {
    let (mut cursor, mut names) = (Cursor(text.trim_start()), Vec::new());
    while let Some((name, _)) = cursor.name() {
        names.push(name);
        cursor.skip_blanks();
        if !cursor.eat(",") {
            break;
        }
        cursor.skip_blanks();
    }
    names
}
