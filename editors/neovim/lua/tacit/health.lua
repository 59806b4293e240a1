--- `:checkhealth tacit`.
local parsers, paths = require("tacit.parsers"), require("tacit.paths")

local M = {}

local function check_server()
  vim.health.start("Server")
  local server = paths.server()
  if vim.fn.executable(server) == 0 then
    local advice = ("Run `cargo build --release` in %s, or put `tacit` on PATH."):format(paths.checkout)
    return vim.health.error(("`%s` was not found"):format(server), advice)
  end
  local result = vim.system({ server, "--version" }, { text = true }):wait()
  if result.code ~= 0 then
    return vim.health.error(("`%s` does not run: %s"):format(server, result.stderr))
  end
  vim.health.ok(("%s, at %s"):format(vim.trim(result.stdout), vim.fn.exepath(server)))
  for _, client in ipairs(vim.lsp.get_clients({ name = "tacit" })) do
    vim.health.ok(("Running for %s"):format(client.root_dir or "single files"))
  end
end

local function check_parsers()
  vim.health.start("Tree-sitter parsers")
  for language, folder in vim.spairs(paths.grammars()) do
    if vim.g.tacit_parsers == false then
      vim.health.info(language .. ": switched off by vim.g.tacit_parsers")
    elseif vim.uv.fs_stat(parsers.library(language, folder)) then
      vim.health.ok(language .. ": compiled")
    elseif parsers.failures[language] then
      vim.health.warn(language .. ": could not be compiled, so patterns highlight it", parsers.failures[language])
    elseif parsers.compiler() then
      vim.health.info(language .. ": will be compiled when a file of it is opened")
    else
      vim.health.warn(language .. ": patterns highlight it", "Install a C compiler for its parser.")
    end
  end
end

function M.check()
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Tacit needs Neovim 0.11 or later.")
  end
  check_server()
  check_parsers()
end

return M
