--- Where the checkout that holds this plugin keeps things.
local M = {}

M.checkout = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h:h")

--- The server on PATH, or else the one built in the checkout.
---@return string
function M.default_server()
  local built = vim.fn.exepath(vim.fs.joinpath(M.checkout, "target", "release", "tacit"))
  return (vim.fn.executable("tacit") == 0 and built ~= "") and built or "tacit"
end

--- The one that is configured.
---@return string
function M.server()
  local command = vim.lsp.config.tacit.cmd
  return type(command) == "table" and command[1] or M.default_server()
end

--- The folder of each grammar's C sources, by its language.
---@return table<string, string>
function M.grammars()
  local found, plugins = {}, vim.fs.joinpath(M.checkout, "server", "plugins")
  for plugin in vim.fs.dir(plugins) do
    for language in vim.fs.dir(vim.fs.joinpath(plugins, plugin, "grammars")) do
      found[language] = vim.fs.joinpath(plugins, plugin, "grammars", language, "src")
    end
  end
  return found
end

return M
