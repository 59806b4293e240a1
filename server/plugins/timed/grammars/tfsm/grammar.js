import { arrow, commaSeparated, extras, name, nameOr, tokens } from "../../../../engine/grammars/common.js";

const set = (rule) => seq("{", optional(seq(commaSeparated(rule), optional(","))), "}");
const block = (rule) => seq("{", repeat(rule), "}");
const subject = ($) => seq(field("name", name($)), optional(seq("for", field("machine", name($)))));
const share = ($) => optional(seq("in", field("share", $.number), "%"));
const pattern = ($, ...keywords) => choice(nameOr($, ...keywords), $.any, $.containing);
const route = ($, ...keywords) =>
  seq(field("from", nameOr($, ...keywords)), arrow(), field("to", name($)), ":", field("input", name($)));

const declaration = ($) => choice($.import, $.machine, $.invariant, $.deadline, $.user, $.log);
const entry = ($) => choice($.initial, $.inputs, $.outputs, $.transition);

// Tree-sitter reuses a flat list one item at a time, so long lists come in hidden groups, which
// it can reuse whole. They sit between empty tokens from src/scanner.c, because a node that begins
// with a word, or begins or ends with a repetition, is never reused.
const group = ($, item) => seq($._group_start, repeat1(item), $._group_end);
const grouped = ($, groups, item) => seq(repeat(groups), $._group_start, optional(repeat1(item)));

export default grammar({
  name: "tfsm",
  extras,
  word: ($) => $.word,
  externals: ($) => [$._group_start, $._group_end, $._in_recovery],

  rules: {
    spec: ($) => grouped($, $._declarations, declaration($)),
    _declarations: ($) => group($, declaration($)),

    import: ($) => seq("import", field("path", $.string)),

    machine: ($) =>
      seq(
        "machine",
        field("name", name($)),
        choice(seq("from", field("path", $.string)), seq("{", grouped($, $._entries, entry($)), "}")),
      ),
    _entries: ($) => group($, entry($)),
    initial: ($) => seq("initial", name($)),
    inputs: ($) => seq("inputs", commaSeparated(name($))),
    outputs: ($) => seq("outputs", commaSeparated(name($))),
    transition: ($) =>
      seq(
        route($, "initial", "inputs", "outputs"),
        "/",
        field("output", name($)),
        optional(seq("/", field("time", $._duration))),
      ),

    invariant: ($) =>
      seq(
        "invariant",
        subject($),
        share($),
        ":",
        optional($.anchor),
        repeat(seq(choice($.step, $.star), ",")),
        field("input", pattern($)),
        arrow(),
        field("outputs", choice($.output_set, $.any)),
        optional(seq("/", field("last", $._duration))),
        optional(seq(choice("|>", "▷"), field("total", $._duration))),
      ),
    anchor: () => "^",
    step: ($) =>
      seq(
        field("input", pattern($)),
        optional(
          seq(
            "/",
            field("output", choice(pattern($, "not"), $.output_set)),
            optional(seq("/", field("time", $._duration))),
          ),
        ),
      ),
    star: ($) => seq(choice("*", "⋆"), optional($.except), optional(seq("/", field("time", $._duration)))),
    except: ($) => seq("except", set($.step)),
    output_set: ($) => seq(optional(field("not", "not")), set(pattern($))),
    any: () => "?",
    containing: ($) => seq("~", name($)),

    deadline: ($) =>
      seq("deadline", subject($), share($), ":", $.step, "leads", "to", $.step, "within", field("time", $.time)),

    user: ($) => seq("user", subject($), block(choice($.initial, $.weight, $.move))),
    weight: ($) => seq("weight", $.number),
    move: ($) =>
      seq(
        route($, "initial", "weight"),
        optional(seq("/", field("output", name($)))),
        "@",
        field("chance", $.number),
      ),

    log: ($) =>
      seq(
        "log",
        subject($),
        "from",
        commaSeparated(field("path", $.string)),
        optional(block(choice($.mapping, $.time_mapping, $.duration_mapping, $.filter, $.timeout, $.partial))),
      ),
    mapping: ($) => seq(choice("session", "input", "output", "user", "lifecycle"), commaSeparated($.column)),
    time_mapping: ($) => seq("time", commaSeparated($.column), optional($.unit)),
    duration_mapping: ($) => seq("duration", $.column, optional($.unit)),
    unit: () => choice("ns", "us", "ms", "s", "min", "h", "d"),
    filter: ($) => seq("where", $.column, "=", name($)),
    timeout: ($) => seq("timeout", $.time),
    partial: () => "partial",
    column: ($) => seq(name($), repeat(seq(".", name($)))),

    _duration: ($) => choice($.time, $.interval),
    interval: ($) => seq("[", $.time, ",", choice($.time, $.infinity), "]"),
    infinity: () => choice("inf", "∞"),
    // Any letters make a unit here, so that a wrong one gets a message of its own.
    time: () => /(\d+(\.\d+)?|\.\d+)[a-zA-Zµ]*/,
    number: () => /(\d+(\.\d+)?|\.\d+)([eE]-?\d+)?/,

    ...tokens,
  },
});
