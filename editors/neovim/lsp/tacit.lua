--- The server on PATH, or else the one built in the checkout that holds this plugin.
---@return string
local function server_path()
  local checkout = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h")
  local built = vim.fn.exepath(vim.fs.joinpath(checkout, "target", "release", "tacit"))
  return (vim.fn.executable("tacit") == 0 and built ~= "") and built or "tacit"
end

---@param _ vim.lsp.Client
---@param buffer integer
local function show_lenses(_, buffer)
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    return
  end
  -- Neovim 0.11 asks for lenses only when it is told to.
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ "BufEnter", "DiagnosticChanged", "InsertLeave", "TextChanged" }, {
    group = vim.api.nvim_create_augroup("tacit.lenses." .. buffer, {}),
    buffer = buffer,
    callback = refresh,
  })
  refresh()
end

---@type vim.lsp.Config
return {
  cmd = { server_path(), "lsp" },
  filetypes = { "tfsm", "hmsc", "mscgen", "z120", "dot", "mermaid", "plantuml", "markdown", "mdx", "asciidoc" },
  root_markers = { "tacit.toml", ".git" },
  on_attach = show_lenses,
  -- The lens that shows coverage has no command.
  commands = { [""] = function() end },
}
