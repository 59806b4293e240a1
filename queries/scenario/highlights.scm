(comment) @comment
(string) @string
(negative) @number

["model" "from" "size" "integers" "inputs" "outputs" "type"] @keyword
(skip) @constant.builtin

["->" "→" ";" "|~|" "⊓" "[]" "□" "=" "?" "!" "." ".." "‥" "↦" "|->"] @operator
["(" ")" "{" "}"] @punctuation.bracket
"," @punctuation.delimiter
"∅" @constant.builtin

(model machine: (word) @module)
(size set: (word) @type value: (word) @number)
(type (word) @type)
(integers (word) @number)
(inputs (word) @function.call)
(outputs (word) @function.call)

(definition name: (word) @function)
(mention name: (word) @function.call)
(chosen (word) @variable.parameter)
(asserted (word) @variable)
(fixed (word) @constant)
(set (word) @constant)
(maplet (word) @constant)
