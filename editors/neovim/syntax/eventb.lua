local keywords = "context|machine|extends|refines|sees|sets|constants|axioms|variables|invariants"
  .. "|theorems?|variant|events?|convergent|anticipated|any|where|when|with|witness|then|begin|end|skip"

require("tacit.syntax").define("eventb", {
  { "Keyword", ([[\c<(%s)>]]):format(keywords) },
  { "Function", [[\c(<(context|machine|event)\s+)@32<=\k+]] },
  { "Number", [[<\d+>]] },
  { "Type", [[[ℕℤℙ]1?|<(BOOL|INT|NAT1?|POW1?)>]] },
  { "Boolean", [[<(TRUE|FALSE)>]] },
  { "Operator", [[≔|:[=:∈∣|]|<(bool|card|dom|finite|inter|max|min|mod|partition|ran|union)>]] },
  { "Label", [[\@\S+]] },
  { "Comment", [[//.*|/\*\_.{-}\*/]] },
})
