local syntax = require("tacit.syntax")

syntax.define("mscgen", {
  { "Identifier", [[<\k+\ze\s*\=[^>=]@=]] },
  { "Keyword", [[\c<(msc|xu|[ar]?box|note|alt|else|opt|loop|par|break|exc|seq|strict|neg|critical)>]] },
  { "Keyword", [[\c<(ignore|consider|assert|ref)>]] },
  { "Operator", [[-x|x-|[-<=>:.|]{2,5}]] },
  { "String", [["(\_[^"\\]|\\\_.)*"]] },
  { "Comment", [[(#|//).*|/\*\_.{-}\*/]] },
})
vim.cmd("syntax sync minlines=100")
