(comment) @comment
(header) @keyword
(number) @number

[(arrow) (everyone) "=" "---" "..." "|||"] @operator
["{" "}" "[" "]"] @punctuation.bracket
["," ";"] @punctuation.delimiter

(option key: (word) @property)
(option value: [(word) (string)] @string)

(entity . (_) @type)
(arc left: [(word) (string)] @type)
(arc right: [(word) (string)] @type)
(region left: (_) @type)
(region right: (_) @type)
(region kind: (word) @keyword)
