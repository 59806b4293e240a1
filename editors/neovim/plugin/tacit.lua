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
    scenario = "scenario",
    ["tacit-rules"] = "tacit-rules",
    eventb = "eventb",
    bumx = "eventb",
    bucx = "eventb",
    -- A type of their own keeps the server out of other XML.
    bum = "rodin",
    buc = "rodin",
  },
})

-- The checkout's `queries` folder is shared with other editors.
vim.opt.runtimepath:append(require("tacit.paths").checkout)

vim.api.nvim_create_user_command("Tacit", function(call)
  local commands = require("tacit.commands")
  local run = commands[call.fargs[1] or "suggest"]
  if not run then
    local known = table.concat(vim.fn.sort(vim.tbl_keys(commands)), ", ")
    return vim.notify(("Tacit: expected one of %s"):format(known), vim.log.levels.ERROR)
  end
  run(call.fargs[2])
end, {
  nargs = "*",
  desc = "Pick a suggestion, show a witness or a picture, or explain a finding",
  complete = function(typed)
    return vim.tbl_filter(function(name)
      return vim.startswith(name, typed)
    end, vim.fn.sort(vim.tbl_keys(require("tacit.commands"))))
  end,
})

vim.lsp.enable("tacit")
