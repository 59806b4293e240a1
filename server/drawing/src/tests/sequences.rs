use proptest::prelude::*;
use tacit_engine::testing::property_config;

use super::label;
use super::reading::Svg;
use crate::sequence::{End, Message, Place, Row, Style};
use crate::words::Font;
use crate::{Drawing, Figure, Label, Mark, Sequence};

fn message(count: usize) -> impl Strategy<Value = Message> {
    let other =
        prop_oneof![6 => (0..count).prop_map(End::At), 1 => Just(End::Left), 1 => Just(End::Right)];
    (0..count, other, label(), any::<[bool; 4]>()).prop_map(|(own, other, label, flags)| {
        let [is_sent, is_dashed, is_two_way, is_lost] = flags;
        let (from, to) = if is_sent { (End::At(own), other) } else { (other, End::At(own)) };
        Message { from, to, label, style: Style { is_dashed, is_two_way, is_lost } }
    })
}

fn row(count: usize) -> impl Strategy<Value = Row> {
    let place = prop_oneof![
        (0..count, 0..count).prop_map(|(first, last)| Place::Over(first, last)),
        (0..count).prop_map(Place::LeftOf),
        (0..count).prop_map(Place::RightOf),
    ];
    prop_oneof![
        6 => message(count).prop_map(Row::Message),
        1 => (0..3_usize, message(count)).prop_map(|(key, message)| Row::Send(key, message)),
        1 => (0..3_usize).prop_map(Row::Receive),
        2 => (place, label()).prop_map(|(place, label)| Row::Note(place, label)),
        2 => ("[a-z]{0,8}", label()).prop_map(|(keyword, label)| Row::Open(keyword, label)),
        1 => label().prop_map(Row::Section),
        2 => Just(Row::Close),
        1 => label().prop_map(Row::Divider),
    ]
}

fn sequence() -> impl Strategy<Value = Sequence> {
    let parts =
        |count| (prop::collection::vec(label(), count), prop::collection::vec(row(count), 0..25));
    (1..6_usize)
        .prop_flat_map(parts)
        .prop_map(|(participants, rows)| Sequence { participants, rows })
}

fn drawing(participants: &[&str], rows: Vec<Row>) -> Drawing {
    let participants = participants.iter().copied().map(Label::new).collect();
    Drawing::of(Figure::Sequence(Sequence { participants, rows }))
}

proptest! {
    #![proptest_config(property_config(300))]

    #[test]
    fn nothing_overlaps_and_each_message_is_there(sequence in sequence()) {
        let drawing = Drawing::of(Figure::Sequence(sequence.clone()));
        let (svg, text) = (Svg::read(&drawing.svg()), drawing.text());
        svg.check_apart();
        prop_assert!(!text.contains(|it: char| it.is_control() && it != '\n'));
        for row in sequence.rows {
            if let Row::Message(Message { label, .. }) | Row::Send(_, Message { label, .. }) = row
                && (1..9).contains(&label.text.len())
                && label.text.bytes().all(|byte| byte.is_ascii_lowercase())
            {
                prop_assert!(svg.words().contains(&&*label.text) && text.contains(&label.text));
            }
        }
    }

    #[test]
    fn the_right_side_of_a_frame_is_straight_as_text(mut sequence in sequence()) {
        sequence.rows.retain(|row| !matches!(row, Row::Close));
        sequence.rows.insert(0, Row::Open("all".to_owned(), Label::default()));
        let text = Drawing::of(Figure::Sequence(sequence)).text();
        let lines: Vec<_> = text.lines().collect();
        let widths: Vec<_> = lines[3..lines.len() - 1].iter().map(|it| Font::Terminal.width(it)).collect();
        prop_assert!(widths.iter().all(|width| *width == widths[0]), "\n{}", text);
    }
}

#[test]
fn wide_characters_line_up_as_text() {
    let reply = Message::new(1, 0, Label::new("😀 done").marked(Mark::Fault).numbered(2));
    let rows = vec![
        Row::Message(Message::new(0, 1, Label::new("注文する"))),
        Row::Open("opt".to_owned(), Label::new("在庫")),
        Row::Message(Message::new(1, 1, Label::new("e\u{301}"))),
        Row::Message(reply),
    ];
    let text = drawing(&["客", "Shop"], rows).text();
    let expected = "
    ┌────┐          ┌──────┐
    │ 客 │          │ Shop │
    └─┬──┘          └──┬───┘
      │    注文する    │
      ├───────────────>│
┌─ opt 在庫 ──────────────────────┐
│     │                ├──┐ e\u{301}     │
│     │                │<─┘       │
│     │  ✗ 2. 😀 done  │          │
│     │<═══════════════┤          │
└─────────────────────────────────┘
      │                │
";
    assert_eq!(text, expected[1..], "\n{text}");
}

#[test]
fn a_diagram_too_wide_for_any_terminal_is_a_list() {
    let rows = vec![Row::Message(Message::new(0, 99, Label::new("far")))];
    assert_eq!(drawing(&["name"; 100], rows).text(), "name -> name: far\n");
}

#[test]
fn a_message_that_arrives_at_once_is_level() {
    let message = Message::new(0, 1, Label::new("now"));
    let split = drawing(&["a", "b"], vec![Row::Send(0, message.clone()), Row::Receive(0)]);
    assert_eq!(split.svg(), drawing(&["a", "b"], vec![Row::Message(message)]).svg());
}

#[test]
fn a_diagram_with_no_participants_is_drawn() {
    let rows =
        vec![Row::Open("loop".to_owned(), Label::default()), Row::Divider(Label::new("pause"))];
    let empty = drawing(&[], rows);
    assert_eq!(Svg::read(&empty.svg()).words(), ["pause", "loop"]);
    assert!(empty.text().contains("pause"));
}
