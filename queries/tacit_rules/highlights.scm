(comment) @comment
(number) @number
(sources (string) @string.special.path)

[
  "observations" "from" "inputs" "outputs" "ignore" "keep" "session" "cut" "at" "window" "support"
  "confidence" "leverage" "format" "method" "vote" "threshold" "expect" "not" "weight"
] @keyword

["=>" "⇒" "¬" "="] @operator
["{" "}"] @punctuation.bracket
"," @punctuation.delimiter

(observations name: (_) @module)
(mode (word) @constant.builtin)
(item name: (_) @property)
(item value: (_) @constant)
