local syntax = require("tacit.syntax")

local keywords = "observations|expect|inputs|outputs|ignore|keep|session|cut|window|format|method"
  .. "|support|confidence|leverage|vote|threshold"

-- The name of a highlight group can have no hyphen in older versions.
syntax.define("tacitRules", {
  { "Number", [[\s@1<=-?[0-9.]+\%?\ze\s*(#|$)]] },
  { "Keyword", [[^\s*(]] .. keywords .. [[)>(\s*[=,}])@!]] },
  { "Keyword", [[<from>\ze\s*"|<not>\ze\s*\{|<(at|weight)>\ze\s+-?[0-9.]+]] },
  { "Constant", [[\=@1<=(\k|[.%+-])+]] },
  { "Operator", [[\=\>|⇒|¬]] },
  { "String", syntax.string },
  { "Comment", syntax.comment },
})
vim.b.current_syntax = "tacit-rules"
