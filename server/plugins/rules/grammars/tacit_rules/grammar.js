import { commaSeparated, extras, name, tokens } from "../../../../engine/grammars/common.js";

export default grammar({
  name: "tacit_rules",
  extras,
  word: ($) => $.word,

  rules: {
    file: ($) => repeat(choice($.observations, $.threshold, $.rule)),

    observations: ($) =>
      seq("observations", field("name", name($)), optional($.sources), optional($.block)),
    sources: ($) => seq("from", commaSeparated($.string)),
    block: ($) => seq("{", repeat(choice($.selection, $.cut, $.amount, $.mode, $.threshold)), "}"),

    selection: ($) =>
      seq(choice("inputs", "outputs", "ignore", "keep", "session"), commaSeparated($.item)),
    cut: ($) => seq("cut", field("column", $.item), "at", field("value", $._number)),
    amount: ($) => seq(choice("window", "support", "confidence", "leverage"), $._number),
    mode: ($) => seq(choice("format", "method", "vote"), $.word),
    threshold: ($) => seq("threshold", $._number),

    rule: ($) =>
      seq(
        "expect",
        field("given", alias($._any_items, $.items)),
        choice("=>", "⇒"),
        optional(field("negation", choice("not", "¬"))),
        field("then", $.items),
        optional(seq("weight", field("weight", $._number))),
      ),
    _any_items: ($) => seq("{", optional(commaSeparated($.item)), "}"),
    items: ($) => seq("{", commaSeparated($.item), "}"),
    item: ($) => seq(field("name", name($)), optional(seq("=", field("value", name($))))),
    _number: ($) => alias($.word, $.number),

    ...tokens,
    // Wide enough for `http.status`, `-2.5` and `1%`.
    word: () => /[\p{L}\p{M}\p{N}_.%+-]+/,
  },
});
