(comment) @comment

["chart" "forbid" "from"] @keyword
(side) @keyword

["->" "↦"] @operator
(gap) @operator
["{" "}"] @punctuation.bracket
["," ":"] @punctuation.delimiter

(chart name: (_) @function)
(chart path: (string) @string.special.path)
(forbid name: (_) @module)

(message . (_) @type . (_) @type . (_) @variable .)
(expected (_) @type . (_) @type . (_) @variable .)

((chain [(word) (string)] @function.call) (#not-any-of? @function.call "start" "end"))
((targets [(word) (string)] @function.call) (#not-any-of? @function.call "start" "end"))
((chain (word) @keyword) (#any-of? @keyword "start" "end"))
((targets (word) @keyword) (#any-of? @keyword "start" "end"))
