local syntax = require("tacit.syntax")

syntax.define("z120", {
  { "Function", [[\c(<(msc|mscdocument|reference)\s+)@32<=[[:keyword:].-]+]] },
  { "Keyword", [[\c<((end)?(msc|mscdocument|instance|concurrent)|inst|msg|gate|reference|initial|connect|final)>]] },
  { "Keyword", [[\c<(alt|opt|par|seq|exc|loop|begin|end|shared|expr|condition|label|before|after|comment)>]] },
  { "Keyword", [[\c<(in|out|from|to|via|call|receive|replyin|replyout|action|create|stop)>]] },
  { "Keyword", [[\c<((start|stop)timer|timeout|set|reset)>]] },
  { "Special", [[\c<(env|all|lost|found|inf|empty)>]] },
  { "String", [['\_[^']*']] },
  { "Comment", [[/\*\_.{-}\*/]] },
})
vim.cmd("syntax sync minlines=100")
