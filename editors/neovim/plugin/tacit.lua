if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Tacit needs Neovim 0.11 or later.", vim.log.levels.WARN)
  return
end

--- mscgen and Z.120 share `.msc`, which Neovim would take for Xmath.
---@param _ string
---@param buffer? integer
---@return string
local function msc_filetype(_, buffer)
  local lines = buffer and vim.api.nvim_buf_get_lines(buffer, 0, 200, false) or {}
  local code = table.concat(lines, "\n"):gsub("/%*.-%*/", " "):lower()
  return (code:find("^%s*mscdocument") or code:find("^%s*msc%s+[%w_]")) and "z120" or "mscgen"
end

vim.filetype.add({
  extension = {
    tfsm = "tfsm",
    hmsc = "hmsc",
    msc = msc_filetype,
    mscin = "mscgen",
    mscgen = "mscgen",
    xu = "mscgen",
    mpr = "z120",
    puml = "plantuml",
    plantuml = "plantuml",
    pu = "plantuml",
    wsd = "plantuml",
    mdx = "mdx",
  },
})

vim.lsp.enable("tacit")
