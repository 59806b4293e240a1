import { commaSeparated, extras, name, tokens } from "../../../../engine/grammars/common.js";

/** Two or more operands. Lists are flat, so a long one makes no deep tree. */
const joined = (operand, operator) => seq(operand, repeat1(seq(operator, operand)));

const names = ($) => choice($.word, seq("(", commaSeparated($.word), ")"));

export default grammar({
  name: "scenario",
  extras,
  word: ($) => $.word,

  rules: {
    file: ($) => repeat(choice($.model, $.size, $.integers, $.inputs, $.outputs, $.type, $.definition)),

    model: ($) => seq("model", field("machine", name($)), "from", field("path", $.string)),
    size: ($) => seq("size", field("set", $.word), "=", field("value", $.word)),
    integers: ($) => seq("integers", $._integer, choice("..", "‥"), $._integer),
    inputs: ($) => seq("inputs", commaSeparated(name($))),
    outputs: ($) => seq("outputs", commaSeparated(name($))),
    type: ($) => seq("type", field("set", $.word), "=", field("value", name($))),

    definition: ($) => seq(field("name", $.word), "=", field("body", $._process)),
    _process: ($) => choice($.choice, $._sequence),
    choice: ($) => joined($._sequence, choice("|~|", "⊓", "[]", "□")),
    _sequence: ($) => choice($.sequence, $._chain),
    sequence: ($) => joined($._chain, ";"),
    _chain: ($) => choice($.chain, $._atom),
    chain: ($) => joined($._atom, choice("->", "→")),
    _atom: ($) => choice($.skip, $.mention, $.group),
    group: ($) => seq("(", $._process, ")"),
    skip: () => "SKIP",

    mention: ($) => seq(field("name", name($)), repeat(choice($.chosen, $.fixed, $.asserted))),
    chosen: ($) => seq("?", names($)),
    asserted: ($) => seq("!", names($)),
    fixed: ($) => seq(".", $._value),

    _value: ($) => choice($._integer, $.set, seq("(", $._element, ")")),
    _element: ($) => choice($._value, $.maplet),
    maplet: ($) => joined($._value, choice("↦", "|->")),
    set: ($) => choice("∅", seq("{", optional(commaSeparated($._element)), "}")),
    _integer: ($) => choice($.word, $.negative),
    negative: () => /[-−][0-9]+/,

    ...tokens,
  },
});
