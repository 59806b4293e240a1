local syntax = require("tacit.syntax")

syntax.define("hmsc", {
  { "Function", [[(^\s*(chart|forbid)\s+)@32<=\k+]] },
  { "Keyword", syntax.keywords("chart|forbid|from") },
  { "Special", [[<(start|end)>|\.\.\.|…]] },
  { "Operator", syntax.arrow },
  { "String", syntax.string },
  { "Comment", syntax.comment },
})
