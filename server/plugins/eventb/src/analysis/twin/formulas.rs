//! Random formulas as text, over the set `S = {a, b, c}` and small integers.

use fastrand::Rng;

/// In a template, `$` and a kind stand for a formula of that kind:
///
/// `P` predicate, `E` element of `S`, `S` subset of `S`, `R` relation on `S`, `F` set of subsets,
/// `A` set of relations, `k` integer in −1..3, `I` any integer, `N` set of small integers,
/// `M` relation on small integers.
///
/// `#` and a kind declare a name of that kind, up to a `!` or the end, and `%` is that name.
/// `&` is like `$`, but hides that name, so that what it gives can bound it.
/// The first list of each kind has no `$`.
const TEMPLATES: &[(char, &[&str], &[&str])] = &[
    (
        'E',
        &["a", "b", "c"],
        &[
            "$R($E)",
            "prj1($E ↦ $k)",
            "prj2($S ↦ $E)",
            "(λ#E·% ∈ $S ∣ $E)!($E)",
            "($R <+ {a ↦ $E})(a)",
        ],
    ),
    ('k', &["(−1)", "0", "1", "2", "3"], &["card($S)"]),
    (
        'I',
        &["0", "2", "5", "(−3)", "3000000000"],
        &[
            "$k",
            "$I + $I",
            "$I − $k",
            "$k ∗ $I",
            "$I ÷ $k",
            "$I mod $k",
            "$k ^ $k",
            "−$I",
            "card($N)",
            "card($R)",
            "card($F)",
            "card($A)",
            "min($N)",
            "max($N)",
            "$M($k)",
            "succ($k)",
            "pred($k)",
            "card($k‥$k)",
            "(λ#k·% ∈ ℕ ∣ % ∗ $k)!($k)",
            "card($R ⊗ $R)",
            "card($R ∥ $M)",
            "{a ↦ $I, b ↦ $I}($E)",
        ],
    ),
    (
        'S',
        &["S", "{a}", "{b, c}", "{a, c}", "(∅ ⦂ ℙ(S))"],
        &[
            "{$E}",
            "{$E, $E}",
            "$S ∪ $S",
            "$S ∩ $S",
            "$S ∖ $S",
            "dom($R)",
            "ran($R)",
            "$R[$S]",
            "union($F)",
            "inter($F)",
            "{#E·% ∈ S ∧ $P ∣ %}",
            "{#E·% ∈ $S ∣ $E}",
            "⋃#E·% ∈ $S ∣ $S",
            "⋂#E·% ∈ $S ∣ $S",
            "dom($R ⊗ $R)",
            "ran(ran($R ⊗ $R))",
            "dom(ran($R ∥ $R))",
            "ran(dom($R ∥ $R))",
            "{#E·$E ↦ % ∈ $R ∣ %}",
        ],
    ),
    (
        'R',
        &["{a ↦ b, b ↦ c, c ↦ a}", "{a ↦ a, a ↦ b}", "{a ↦ c, b ↦ c, c ↦ c}", "(id ⦂ ℙ(S × S))"],
        &[
            "{$E ↦ $E, $E ↦ $E}",
            "$S × $S",
            "$R ∪ $R",
            "$R ∩ $R",
            "$R ∖ $R",
            "$R∼",
            "$S ◁ $R",
            "$S ⩤ $R",
            "$R ▷ $S",
            "$R ⩥ $S",
            "$R <+ $R",
            "$R ; $R",
            "$R ∘ $R",
            "λ#E·% ∈ $S ∣ $E",
            "{#E, #E·$P ∧ $E ∈ S ∣ $E ↦ %}",
        ],
    ),
    (
        'F',
        &["{{a}, {a, b}}", "ℙ({b, c})"],
        &["ℙ($S)", "ℙ1($S)", "{$S, $S}", "$F ∖ $F", "$F ∩ $F", "{#S·% ⊆ $S ∧ $P ∣ %}"],
    ),
    (
        'A',
        &["({a} ↔ {b, c})"],
        &[
            "$S ↔ $S",
            "$S <<-> $S",
            "$S <->> $S",
            "$S <<->> $S",
            "$S ⇸ $S",
            "$S → $S",
            "$S ⤔ $S",
            "$S ↣ $S",
            "$S ⤀ $S",
            "$S ↠ $S",
            "$S ⤖ $S",
        ],
    ),
    (
        'N',
        &["{1, 3}", "{−1, 0, 2}", "(0‥2)"],
        &[
            "$k‥$k",
            "{$k, $k}",
            "$N ∪ $N",
            "$N ∖ $N",
            "$N ∩ ℕ",
            "$N ∖ ℕ1",
            "ℤ ∩ $N",
            "dom($M)",
            "ran($M)",
            "$M[$N]",
            "succ[$N]",
            "$M[ℕ]",
            "{#k·% ∈ &N ∧ $P ∣ %}",
            "{#k·&k < % ∧ % ≤ &k ∣ %}",
            "{#k·% ∈ ℕ ∧ % + &k < 4 ∣ %}",
            "{#k·% = &k ∨ % ∈ &N ∣ %}",
            "{#k·1 − % = &k ∣ %}",
            "{#k·&k − 2 ∗ % = &k ∣ %}",
            "{#k·% ≤ 3 ∧ 1 − (2 − %) > &k ∣ %}",
            "(ℕ ∖ $N) ∩ $N",
        ],
    ),
    (
        'M',
        &["{0 ↦ 1, 1 ↦ 2, 2 ↦ 2}", "{−1 ↦ 3, 3 ↦ −1, 3 ↦ 0}"],
        &[
            "$N × $N",
            "$M ∩ id",
            "$N ◁ id",
            "$M ; succ",
            "pred ; $M",
            "ℕ ◁ $M",
            "$M ⩥ ℕ1",
            "$M <+ $M",
            "$M∼",
            "$M ∩ (ℕ × ℕ1)",
            "$N ◁ (succ <+ $M)",
            "$M ∖ succ∼",
        ],
    ),
    (
        'P',
        &["⊤", "a ≠ b", "1 > 2"],
        &[
            "$E = $E",
            "$E ≠ $E",
            "$E ∈ $S",
            "$E ∉ $S",
            "$S ⊆ $S",
            "$S ⊂ $S",
            "$S ⊈ $S",
            "$R ⊄ $R",
            "$S = $S",
            "$R = $R",
            "$I < $I",
            "$I ≥ $I",
            "$I = $I",
            "$k ∈ $N",
            "$k ∈ ℕ1",
            "$N ⊆ ℕ",
            "$N = $N",
            "$E ↦ $E ∈ $R",
            "$k ↦ $k ∈ $M",
            "$R ∈ $A",
            "$S ∈ $F",
            "$F ⊆ $F",
            "$P ∧ $P",
            "$P ∨ $P",
            "$P ⇒ $P",
            "$P ⇔ $P",
            "¬$P",
            "bool($P) = TRUE",
            "finite($S)",
            "partition($S, $S, $S)",
            "partition($S, {$E}, {$E})",
            "∀#E·% ∈ $S ⇒ $P",
            "∃#E·$P ∧ % ∈ $S",
            "∃#k·% ∈ &N ∧ $P",
            "∀#k·% > &k ∧ % < 4 ⇒ $P",
            "∃#S·% ⊆ $S ∧ $P",
            "∃#E, #E·$E ↦ % ∈ $R ∧ $P",
            "∃#E·$E ∈ dom($R) ∧ % = $E ∧ $P",
            "∃#k·($P ⇒ % = $k) ∧ % ∈ −1‥3 ∧ $P",
            "∃#R·% ∈ $A ∧ $E ↦ $E ∈ %",
            "($E ↦ ($E ↦ $E)) ∈ ($R ⊗ $R)",
            "(($E ↦ $E) ↦ ($E ↦ $E)) ∈ ($R ∥ $R)",
        ],
    ),
];

pub struct Formulas {
    pub random: Rng,
    /// With their kinds.
    pub names: Vec<(char, String)>,
}

impl Formulas {
    pub fn pick(&mut self, kind: char, depth: usize) -> String {
        let (_, leaves, branches) = TEMPLATES.iter().find(|row| row.0 == kind).unwrap();
        if depth > 0 && self.random.usize(..6) > 0 {
            let template = branches[self.random.usize(..branches.len())];
            return format!("({})", self.fill(template, depth - 1));
        }
        let names: Vec<_> = self.names.iter().filter(|name| name.0 == kind).collect();
        match self.random.choice(names).filter(|_| self.random.usize(..4) > 0) {
            Some((_, name)) => name.clone(),
            None => leaves[self.random.usize(..leaves.len())].into(),
        }
    }

    pub fn fill(&mut self, template: &str, depth: usize) -> String {
        let (mut text, outer) = (String::new(), self.names.len());
        let mut characters = template.chars();
        while let Some(character) = characters.next() {
            match character {
                '$' => text += &self.pick(characters.next().unwrap(), depth),
                '#' => {
                    let (kind, name) =
                        (characters.next().unwrap(), format!("x{}", self.names.len()));
                    let ty = match kind {
                        'E' => "S",
                        'S' => "ℙ(S)",
                        'R' => "ℙ(S × S)",
                        _ => "ℤ",
                    };
                    text += &format!("{name}⦂{ty}");
                    self.names.push((kind, name));
                }
                '&' => {
                    let hidden = self.names.pop();
                    text += &self.pick(characters.next().unwrap(), depth);
                    self.names.extend(hidden);
                }
                '!' => drop(self.names.pop()),
                '%' => text += &self.names.last().unwrap().1,
                _ => text.push(character),
            }
        }
        self.names.truncate(outer);
        text
    }
}
