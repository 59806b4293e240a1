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
  cmd = { require("tacit.paths").default_server(), "lsp" },
  filetypes = {
    "tfsm", "hmsc", "mscgen", "z120", "scenario", "eventb", "rodin", "tacit-rules",
    "dot", "mermaid", "plantuml", "markdown", "mdx", "asciidoc",
  },
  root_markers = { "tacit.toml", ".git" },
  capabilities = { experimental = { commands = { "tacit.showPicture" } } },
  -- Pushed diagnostics come sooner, and the server stops pushing to a client that pulls.
  on_init = function(client)
    client.server_capabilities.diagnosticProvider = nil
  end,
  on_attach = show_lenses,
  commands = {
    -- The lens that shows coverage has no command.
    [""] = function() end,
    ["tacit.showPicture"] = function()
      require("tacit.commands").witness()
    end,
  },
}
