--- Tree-sitter parsers, compiled in the background when one is first needed.
local paths = require("tacit.paths")

local M = {}

--- The buffers that wait for each parser that is being compiled.
---@type table<string, integer[]>
local waiting = {}

--- What the compiler said of each parser that it could not build.
---@type table<string, string>
M.failures = {}

---@return string?
function M.compiler()
  return vim.iter({ "cc", "gcc", "clang" }):find(function(name)
    return vim.fn.executable(name) == 1
  end)
end

--- Named by its grammar's contents, so that an old parser never meets new queries.
---@param language string
---@param folder string
---@return string
function M.library(language, folder)
  local version = vim.fn.sha256(table.concat(vim.fn.readfile(vim.fs.joinpath(folder, "grammar.json")))):sub(1, 12)
  return vim.fs.joinpath(vim.fn.stdpath("cache"), "tacit", ("%s-%s.so"):format(language, version))
end

---@param language string
---@param library string
---@param buffer integer
local function highlight(language, library, buffer)
  if vim.api.nvim_buf_is_loaded(buffer) and vim.treesitter.language.get_lang(vim.bo[buffer].filetype) == language then
    vim.treesitter.language.add(language, { path = library })
    vim.treesitter.start(buffer, language)
  end
end

---@param language string
---@param folder string
---@param library string
local function compile(language, folder, library)
  local unfinished = ("%s.%d"):format(library, vim.fn.getpid())
  local sources = vim.fs.find({ "parser.c", "scanner.c" }, { path = folder, limit = 2 })
  local command = vim.list_extend({ M.compiler(), "-shared", "-fPIC", "-O1", "-I", folder, "-o", unfinished }, sources)
  vim.fn.mkdir(vim.fs.dirname(library), "p")
  vim.system(command, {}, vim.schedule_wrap(function(result)
    if result.code ~= 0 or not vim.uv.fs_rename(unfinished, library) then
      M.failures[language] = result.stderr
      return
    end
    for _, buffer in ipairs(waiting[language]) do
      highlight(language, library, buffer)
    end
    waiting[language] = nil
  end))
end

--- Until its parser is there, or with no compiler, a buffer is highlighted by patterns.
---@param language string
function M.start(language)
  local folder, buffer = paths.grammars()[language], vim.api.nvim_get_current_buf()
  if not folder or vim.g.tacit_parsers == false then
    return
  end
  local library = M.library(language, folder)
  if vim.uv.fs_stat(library) then
    highlight(language, library, buffer)
  elseif waiting[language] then
    table.insert(waiting[language], buffer)
  elseif M.compiler() then
    waiting[language] = { buffer }
    compile(language, folder, library)
  end
end

return M
