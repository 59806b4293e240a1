// The words, quoted text and comments that all of Tacit's own languages share.

export const extras = ($) => [/[\s\u00A0\uFEFF]/, $.comment];

export const tokens = {
  word: () => /[\p{L}\p{M}\p{N}_]+/,
  string: () => /"([^"\\\r\n]|\\[^\r\n])*"/,
  comment: () => /#[^\r\n]*/,
};

export const name = ($) => choice($.word, $.string);

/** A name in a place where these keywords may stand too. The next token tells them apart. */
export const nameOr = ($, ...keywords) =>
  choice(name($), ...keywords.map((keyword) => alias(keyword, $.word)));

export const arrow = () => choice("->", "↦");

export const commaSeparated = (rule) => seq(rule, repeat(seq(",", rule)));
