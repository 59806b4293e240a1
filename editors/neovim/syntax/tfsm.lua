local syntax = require("tacit.syntax")

local log_options = syntax.keywords("session|input|output|duration|time|lifecycle|where|timeout|partial")

syntax.define("tfsm", {
  { "Number", [[<\d+(\.\d+)?(ns|us|ms|s|min|h|d)?>|<inf>|∞]] },
  { "Function", [[(^\s*(machine|invariant|deadline|user|log)\s+)@32<=\k+]] },
  { "Keyword", syntax.keywords("import|machine|invariant|deadline|user|log|for|from|in|leads|to|within") },
  { "Keyword", syntax.keywords("initial|inputs|outputs|weight|except|not") },
  { "Keyword", [[(^\s+)@32<=]] .. log_options },
  { "Operator", syntax.arrow .. [[|\|\>|▷|\@]] },
  { "Special", "[*⋆?~^]" },
  { "String", syntax.string },
  { "Comment", syntax.comment },
})
