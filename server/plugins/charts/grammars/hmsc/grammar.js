import { arrow, commaSeparated, extras, name, nameOr, tokens } from "../../../../engine/grammars/common.js";

const block = (rule) => seq("{", repeat(rule), "}");

export default grammar({
  name: "hmsc",
  extras,
  word: ($) => $.word,

  rules: {
    graph: ($) => repeat(choice($.chart, $.chain, $.forbid)),

    chart: ($) => seq("chart", field("name", name($)), choice(seq("from", field("path", $.string)), block($.message))),
    message: ($) => seq(name($), arrow(), name($), ":", name($)),

    chain: ($) => seq(nameOr($, "chart", "forbid"), repeat(seq(arrow(), name($))), arrow(), $.targets),
    targets: ($) => commaSeparated(name($)),

    forbid: ($) => seq("forbid", field("name", name($)), block(choice($.expected, $.gap))),
    expected: ($) =>
      seq(choice(nameOr($, "send", "receive"), seq($.side, name($))), arrow(), name($), ":", name($)),
    side: () => choice("send", "receive"),
    gap: () => choice("...", "…"),

    ...tokens,
  },
});
