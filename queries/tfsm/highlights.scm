(comment) @comment
[(time) (number) (infinity)] @number
(unit) @type.builtin

[
  "import" "machine" "invariant" "deadline" "user" "log"
  "for" "from" "in" "leads" "to" "within" "except" "not"
  "initial" "inputs" "outputs" "weight"
  "session" "input" "output" "lifecycle" "time" "duration" "where" "timeout"
] @keyword
(partial) @keyword

["->" "↦" "|>" "▷" "/" "@" "=" "%"] @operator
["*" "⋆" "~" (any) (anchor)] @character.special
["{" "}" "[" "]"] @punctuation.bracket
["," ":" "."] @punctuation.delimiter

(_ path: (string) @string.special.path)
(_ machine: (_) @module)
(machine name: (_) @module)
(user name: (_) @module)
(log name: (_) @module)
(invariant name: (_) @function)
(deadline name: (_) @function)

(initial [(word) (string)] @type)
(_ from: (_) @type)
(_ to: (_) @type)

(inputs [(word) (string)] @variable)
(_ input: [(word) (string)] @variable)

(outputs [(word) (string)] @constant)
(_ output: [(word) (string)] @constant)
(output_set [(word) (string)] @constant)

(containing [(word) (string)] @string)
(column [(word) (string)] @property)
(filter [(word) (string)] @string)
