//! Users' text made safe to show, measured, and broken into lines.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Of any one text, even in a tooltip.
const MAX_CHARACTERS: usize = 2000;

/// In thousandths of the font size, from the space to `~`. Helvetica, Arial and Liberation Sans
/// share them, and every system has one of those.
#[rustfmt::skip]
const ASCII_WIDTHS: [u16; 95] = [
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
    556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
    1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
    667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
    333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
    556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];

/// What text is measured in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Font {
    Regular,
    Bold,
    Title,
    /// A unit is a column.
    Terminal,
}

impl Font {
    pub(crate) fn width(self, text: &str) -> f32 {
        let size = match self {
            Self::Regular => 12.0,
            Self::Bold => 13.1,
            Self::Title => 16.4,
            Self::Terminal => return text.graphemes(true).map(|it| it.width() as f32).sum(),
        };
        let ascii = |byte: u8| {
            ASCII_WIDTHS.get(usize::from(byte.wrapping_sub(b' '))).map_or(0.0, |&it| f32::from(it))
        };
        // Beyond ASCII the font is anyone's guess, so these err on the wide side.
        let other = |grapheme: &str| match (grapheme.chars().next(), grapheme.width()) {
            _ if grapheme.is_ascii() => grapheme.bytes().map(ascii).sum(),
            (Some('\u{2e80}'..='\u{ffff}'), 2) => 1020.0,
            (_, columns @ 2..) => 680.0 * columns as f32,
            (Some('\u{2000}'..), _) => 950.0,
            (Some(first), _) if first.is_uppercase() => 820.0,
            _ => 660.0,
        };
        let thousandths: f32 = match text.is_ascii() {
            true => text.bytes().map(ascii).sum(),
            false => text.graphemes(true).map(other).sum(),
        };
        size * thousandths / 1000.0
    }

    pub(crate) fn widest(self, lines: &[String]) -> f32 {
        lines.iter().map(|line| self.width(line)).fold(0.0, f32::max)
    }

    /// How many bytes of a text fit, though never less than one character.
    fn fitting(self, text: &str, room: f32) -> usize {
        let mut width = 0.0;
        let mut graphemes = text.grapheme_indices(true);
        let excess = graphemes.find(|&(at, grapheme)| {
            width += self.width(grapheme);
            width > room && at > 0
        });
        excess.map_or(text.len(), |(at, _)| at)
    }

    /// One safe line, which ends in `…` if it was cut.
    pub(crate) fn shorten(self, text: &str, room: f32) -> String {
        let text = one_line(text);
        if self.width(&text) <= room {
            return text;
        }
        format!("{}…", text[..self.fitting(&text, room - self.width("…"))].trim_end())
    }

    /// Safe lines, broken between words where that is possible. An empty text has none.
    pub(crate) fn wrap(self, text: &str, room: f32, max_lines: usize) -> Vec<String> {
        let (text, mut lines) = (safe(text), Vec::new());
        let mut rest = text.trim();
        while !rest.is_empty() {
            if lines.len() + 1 == max_lines {
                lines.push(self.shorten(rest, room));
                break;
            }
            let paragraph = rest.split('\n').next().unwrap_or(rest);
            let mut end = self.fitting(paragraph, room);
            if end < paragraph.len() && !paragraph[end..].starts_with(' ') {
                let after = |signs: &[char]| paragraph[..end].rfind(signs).map(|at| at + 1);
                let breaks = [after(&[' ']), after(&[',', '/', '(', '_', '.', '-', '&'])];
                end = breaks.into_iter().flatten().find(|&at| at > end / 3).unwrap_or(end);
            }
            lines.push(rest[..end].trim_end().to_owned());
            rest = rest[end..].trim_start();
        }
        lines
    }
}

/// Without what XML forbids, what a terminal would obey, and what would reorder the text around it.
pub(crate) fn safe(text: &str) -> String {
    let mut characters = text.chars().map(|character| match character {
        '\n' | '\u{2028}' | '\u{2029}' => '\n',
        '\t' | '\r' => ' ',
        '\0'..='\u{1f}' => char::from_u32(0x2400 + u32::from(character)).unwrap_or(' '),
        '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        other => other,
    });
    let mut text: String = characters.by_ref().take(MAX_CHARACTERS).collect();
    text.extend(characters.next().map(|_| '…'));
    text
}

pub(crate) fn one_line(text: &str) -> String {
    safe(text).replace('\n', " ")
}

/// Two right-to-left names would swap places around an arrow, which would then point the wrong way.
pub(crate) fn with_true_arrows(text: String) -> String {
    let is_right_to_left = |it| matches!(it, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}');
    if text.contains(is_right_to_left) { text.replace('→', "\u{200e}→") } else { text }
}
