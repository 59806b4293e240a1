// mscgen, with the inline expressions of Xù. Which words may stand between two entities is left
// to the reader of the tree, so that no word is reserved.

import { commaSeparated, name } from "../../../../engine/grammars/common.js";

const entity = ($) => choice(name($), $.everyone);

export default grammar({
  name: "mscgen",
  extras: ($) => [/[\s\u00A0\uFEFF]/, $.comment],

  rules: {
    chart: ($) => seq($.header, "{", repeat($.statement), "}", optional(";")),
    header: () => /[mM][sS][cC]|[xX][uU]/,
    statement: ($) => seq(commaSeparated(choice($.option, $.entity, $.arc, $.region, $.divider)), ";"),

    option: ($) => seq(field("key", $.word), "=", field("value", choice(name($), $.number))),
    attributes: ($) => seq("[", optional(commaSeparated($.option)), "]"),

    entity: ($) => seq(name($), optional($.attributes)),
    arc: ($) =>
      seq(field("left", entity($)), field("arrow", $.arrow), field("right", entity($)), optional($.attributes)),
    divider: ($) => seq(field("kind", choice("---", "...", "|||")), optional($.attributes)),
    // A box, or an inline expression if it has a body.
    region: ($) =>
      choice(
        seq(
          field("left", name($)),
          field("kind", $.word),
          field("right", name($)),
          optional($.attributes),
          optional(seq(field("body", $.body), optional($.attributes))),
        ),
        seq(field("kind", $.word), optional($.attributes), field("body", $.body), optional($.attributes)),
      ),
    body: ($) => seq("{", repeat($.statement), "}"),

    arrow: () =>
      token(
        choice(
          ...["->", "=>", ">>", "=>>", ":>", "-x", "-X"],
          ...["<-", "<=", "<<", "<<=", "<:", "x-", "X-"],
          ...["<->", "<=>", "<<>>", "<<=>>", "<:>"],
          ...["--", "==", "..", "::"],
        ),
      ),
    everyone: () => "*",
    word: () => /[\p{L}\p{M}\p{N}_]+/,
    number: () => /\d*\.\d+|-\d+(\.\d+)?/,
    string: () => /"([^"\\]|\\(.|\r?\n))*"/,
    comment: () => token(choice(/(#|\/\/)[^\r\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  },
});
