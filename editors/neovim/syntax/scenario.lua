local syntax = require("tacit.syntax")

syntax.define("scenario", {
  { "Function", [[^\s*\k+\ze\s*\=]] },
  { "Keyword", [[^\s*(model|size|integers|inputs|outputs|type)>|<from>\ze\s*"]] },
  { "Special", [[<SKIP>]] },
  { "Identifier", [[[?!](\k+|\([^)]*\))]] },
  { "Constant", [[\.-?\k+]] },
  { "Operator", [=[-\>|→|\|\~\||⊓|□|\[\]|;]=] },
  { "String", syntax.string },
  { "Comment", syntax.comment },
})
