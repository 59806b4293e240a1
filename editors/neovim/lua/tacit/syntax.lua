--- Highlighting by patterns, which needs no compiled parser.
local M = {}

---@alias tacit.Rule [string, string] A highlight group and a very magic pattern.

--- Where two rules match at one place, the later wins.
---@param language string
---@param rules tacit.Rule[]
function M.define(language, rules)
  for _, rule in ipairs(rules) do
    local group, pattern = unpack(rule)
    vim.cmd(("syntax match %s%s `\\v%s`"):format(language, group, pattern))
    vim.api.nvim_set_hl(0, language .. group, { link = group, default = true })
  end
  vim.b.current_syntax = language
end

--- Words that are keywords unless what follows shows them to be names.
---@param words string Alternatives, separated by `|`.
---@return string
function M.keywords(words)
  return ([[<(%s)>(\s*(-\>|↦|[/,:@}]))@!]]):format(words)
end

M.arrow = [[-\>|↦]]
M.string = [["([^"\\]|\\.)*"]]
M.comment = [[#.*]]

return M
