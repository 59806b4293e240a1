local syntax = require("tacit.syntax")

local keywords = "observations|expect|inputs|outputs|ignore|keep|session|cut|window|format|method"
  .. "|support|confidence|leverage|vote|threshold"

syntax.define("tacit-rules", {
  { "Number", [[\s@1<=-?[0-9.]+\%?\ze\s*(#|$)]] },
  { "Keyword", [[^\s*(]] .. keywords .. [[)>(\s*[=,}])@!]] },
  { "Keyword", [[<from>\ze\s*"|<not>\ze\s*\{|<(at|weight)>\ze\s+-?[0-9.]+]] },
  { "Constant", [[\=@1<=(\k|[.%+-])+]] },
  { "Operator", [[\=\>|⇒|¬]] },
  { "String", syntax.string },
  { "Comment", syntax.comment },
})
