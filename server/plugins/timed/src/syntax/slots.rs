//! What each word of a spec is for, going by the marks around it. That needs no whole declaration,
//! so it also tells what belongs at a cursor.

use tacit_engine::Span;
use tacit_engine::ide::Standing;
use tacit_engine::syntax::{Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Import,
    Machine,
    Invariant,
    Deadline,
    User,
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Keyword,
    /// The name of a declaration.
    Title(Kind),
    Machine,
    Path,
    State(Standing),
    Input(Standing),
    Output(Standing),
    Number,
    /// What follows `~`, or names a column or a value in it.
    Text,
}

/// Takes the tokens of some declarations in order, but for comments.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Reader {
    pub kind: Option<Kind>,
    /// Whether it is past the `:` of a rule or the `{` of a block.
    pub is_in_body: bool,
    /// What the next word is for, unless it is a keyword or begins an entry.
    pub expects: Option<Slot>,
    /// What the last word was for, or the last mark stood in for.
    pub last: Option<Slot>,
    /// Where the body starts, and where its last step does.
    pub premise: Span,
    /// The input of the last step, once it has been read.
    pub input: Option<Span>,
    /// Where the open set of outputs starts.
    pub output_set: Option<usize>,
    pub is_after_star: bool,
    pub is_in_except: bool,
    pub is_in_interval: bool,
}

impl Reader {
    pub fn has_steps(&self) -> bool {
        self.is_in_body && matches!(self.kind, Some(Kind::Invariant | Kind::Deadline))
    }

    /// One that gives the same slots from here on, wherever its text is moved to.
    pub fn without_places(self) -> Self {
        Self {
            premise: Span::default(),
            input: None,
            output_set: self.output_set.map(|_| 0),
            ..self
        }
    }

    /// `None` for a mark.
    pub fn take(&mut self, token: Token<'_>, next: Option<TokenKind>) -> Option<Slot> {
        if !token.is_name() {
            self.mark(token);
            return None;
        }
        let has_states = self.is_in_body && matches!(self.kind, Some(Kind::Machine | Kind::User));
        let slot = match self.expects.take() {
            // Whatever a half-typed line above still lacks, this begins another.
            _ if has_states && next == Some(TokenKind::Arrow) => {
                Slot::State(Standing::Introduction)
            }
            Some(Slot::Output(_)) if token.text == "not" && next == Some(TokenKind::Mark('{')) => {
                self.expects = Some(Slot::Output(Standing::Use));
                return Some(Slot::Keyword);
            }
            Some(slot) => slot,
            // The colon after a rule's heading is still to be typed.
            None if matches!(
                (self.kind, self.is_in_body),
                (Some(Kind::Invariant | Kind::Deadline), false)
            ) && matches!(next, Some(TokenKind::Arrow | TokenKind::Mark('/' | ','))) =>
            {
                self.begin_steps(token.span.start());
                self.expects = None;
                Slot::Input(Standing::Use)
            }
            None => {
                self.keyword(token);
                Slot::Keyword
            }
        };
        match slot {
            Slot::Input(_) => self.input = Some(token.span),
            // The pattern as a whole is an input or an output.
            Slot::Text if self.has_steps() => {
                self.input = self.input.or(Some(Span::new(self.premise.end(), token.span.end())));
                return Some(slot);
            }
            _ => {}
        }
        self.last = Some(slot);
        Some(slot)
    }

    fn keyword(&mut self, Token { text, span, .. }: Token<'_>) {
        let is_in_block = self.is_in_body && !self.has_steps();
        self.expects = match (text, self.kind) {
            ("partial" | "ns" | "us" | "ms" | "s" | "min" | "h" | "d", Some(Kind::Log)) => None,
            ("timeout" | "weight", _) if is_in_block => Some(Slot::Number),
            (_, Some(Kind::Log)) if is_in_block => Some(Slot::Text),
            ("initial", _) => Some(Slot::State(Standing::Use)),
            ("inputs", _) => Some(Slot::Input(Standing::Declaration)),
            ("outputs", _) => Some(Slot::Output(Standing::Declaration)),
            _ if is_in_block => None,
            ("for", _) => Some(Slot::Machine),
            ("from", _) => Some(Slot::Path),
            ("in" | "within", _) => Some(Slot::Number),
            ("to", _) => return self.begin_steps(span.end()),
            _ => {
                let Some(kind) = kind_of(text) else { return };
                *self = Self { kind: Some(kind), ..Self::default() };
                Some(if kind == Kind::Import { Slot::Path } else { Slot::Title(kind) })
            }
        };
    }

    fn begin_steps(&mut self, at: usize) {
        (self.is_in_body, self.premise) = (true, Span::empty(at));
        self.begin_step(at);
    }

    fn begin_step(&mut self, at: usize) {
        let standing =
            if self.kind == Some(Kind::Machine) { Standing::Introduction } else { Standing::Use };
        (self.premise, self.input) = (Span::new(self.premise.start(), at), None);
        (self.expects, self.is_after_star) = (Some(Slot::Input(standing)), false);
    }

    fn mark(&mut self, Token { kind, span, .. }: Token<'_>) {
        let (has_steps, expected) = (self.has_steps(), self.expects.take());
        let TokenKind::Mark(mark) = kind else {
            self.expects = Some(if has_steps {
                Slot::Output(Standing::Use)
            } else {
                Slot::State(Standing::Use)
            });
            return;
        };
        self.expects = match (mark, self.last) {
            (':', _) => return self.begin_steps(span.end()),
            ('^', _) => {
                self.premise = Span::new(self.premise.start(), span.end());
                expected
            }
            ('?' | '~', _) => {
                self.last = expected;
                (mark == '~').then_some(Slot::Text)
            }
            ('*' | '⋆', _) => {
                (self.last, self.is_after_star) = (None, true);
                None
            }
            ('/', Some(Slot::Input(standing))) => Some(Slot::Output(standing)),
            ('[' | ']', _) => {
                self.is_in_interval = mark == '[';
                self.is_in_interval.then_some(Slot::Number)
            }
            (',', _) if self.is_in_interval => Some(Slot::Number),
            ('.' | '=', Some(Slot::Text)) => Some(Slot::Text),
            ('/' | '@' | '>' | '▷' | '.' | '-', _) => Some(Slot::Number),
            (',', _) if self.output_set.is_some() => Some(Slot::Output(Standing::Use)),
            (',', _) if has_steps => return self.begin_step(span.end()),
            (',', last) => last,
            ('{', _) if has_steps && self.is_after_star => {
                self.is_in_except = true;
                return self.begin_step(span.end());
            }
            ('{', _) if has_steps => {
                self.output_set = Some(span.end());
                Some(Slot::Output(Standing::Use))
            }
            ('}', _) if has_steps => {
                self.is_in_except &= self.output_set.take().is_some();
                self.last = None;
                None
            }
            ('{' | '}', _) => {
                self.is_in_body = mark == '{';
                self.kind = self.kind.filter(|_| self.is_in_body);
                None
            }
            _ => None,
        };
    }
}

fn kind_of(keyword: &str) -> Option<Kind> {
    Some(match keyword {
        "import" => Kind::Import,
        "machine" => Kind::Machine,
        "invariant" => Kind::Invariant,
        "deadline" => Kind::Deadline,
        "user" => Kind::User,
        "log" => Kind::Log,
        _ => return None,
    })
}
