-- The main job in a Neovim whose `init.lua` is the manual's. `SERVER` is the binary that it must find.

local PATIENCE_MS = 45000

local is_ok, problem = pcall(function()
  vim.cmd.edit("boiler/analysis.msc")
  local is_checked = vim.wait(PATIENCE_MS, function()
    return #vim.diagnostic.get(0) > 0
  end, 10)
  assert(is_checked, "gave up waiting for a diagnostic")
  local code = vim.diagnostic.get(0)[1].code
  assert(code == "implied-scenario", "found " .. code)
  local server = vim.fn.exepath(vim.lsp.get_clients({ name = "tacit" })[1].config.cmd[1])
  assert(server == vim.env.SERVER, "the server is " .. server)
end)
io.stdout:write(("Neovim with %s ... %s\n"):format(vim.env.SERVER, is_ok and "ok" or "FAILED\n" .. problem))
vim.cmd(is_ok and "qall!" or "cquit!")
