--- The subcommands of `:Tacit`.
local paths = require("tacit.paths")

---@type table<string, fun(argument?: string)>
local M = {}

---@param text string
local function tell(text)
  vim.notify("Tacit: " .. text)
end

--- Asks about the cursor's place in the current buffer.
---@param method string
---@param use fun(answer: any, client: vim.lsp.Client, buffer: integer)
local function ask(method, use)
  local buffer = vim.api.nvim_get_current_buf()
  local client = vim.lsp.get_clients({ name = "tacit", bufnr = buffer })[1]
  if not client then
    return tell("the server is not attached to this buffer; see :checkhealth tacit")
  end
  client:request(method, vim.lsp.util.make_position_params(0, client.offset_encoding), function(failure, answer)
    if failure then
      return tell(failure.message)
    end
    use(answer, client, buffer)
  end, buffer)
end

---@param use fun(picture: { title: string, svg: string, text: string })
local function with_picture(use)
  ask("tacit/picture", function(picture)
    if not picture then
      return tell("this buffer has no machine, chart or scenario to draw")
    end
    use(picture)
  end)
end

--- In a window below, which `q` closes.
---@param text string
---@param filetype string
local function show(text, filetype)
  local lines, buffer = vim.split(text, "\n", { trimempty = true }), vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  local height = math.max(1, math.min(#lines, math.floor(vim.o.lines / 2)))
  local window = vim.api.nvim_open_win(buffer, true, { split = "below", height = height, style = "minimal" })
  vim.wo[window].wrap = false
  vim.bo[buffer].modifiable, vim.bo[buffer].bufhidden, vim.bo[buffer].filetype = false, "wipe", filetype
  vim.keymap.set("n", "q", "<C-w>c", { buffer = buffer })
end

function M.suggest()
  ask("tacit/suggestions", function(subjects, client, buffer)
    local items = {}
    for _, subject in ipairs(subjects or {}) do
      for _, item in ipairs(subject.items) do
        local about = #subjects > 1 and subject.subject .. ": " or ""
        item.line = ("%+5.1f%% → %5.1f%%  %s%s"):format(item.gain * 100, item.coverage * 100, about, item.statement)
        table.insert(items, item)
      end
    end
    if #items == 0 then
      return tell("there is nothing to suggest here")
    end
    local options = { prompt = "Insert (gain → running coverage)", format_item = function(item) return item.line end }
    vim.ui.select(items, options, function(item)
      if item then
        client:exec_cmd(item.command, { bufnr = buffer })
      end
    end)
  end)
end

function M.witness()
  with_picture(function(picture)
    show(picture.text, "text")
  end)
end

function M.picture()
  with_picture(function(picture)
    local path = vim.fn.tempname() .. ".svg"
    vim.fn.writefile(vim.split(picture.svg, "\n"), path)
    local _, failure = vim.ui.open(path)
    if failure then
      tell(("the picture is in %s, but nothing opens it: %s"):format(path, failure))
    end
  end)
end

---@param code? string By default, that of the gravest finding on the cursor's line.
function M.explain(code)
  local found = vim.iter(vim.diagnostic.get(0, { lnum = vim.fn.line(".") - 1 })):filter(function(it)
    return it.source == "tacit"
  end):totable()
  table.sort(found, function(a, b) return a.severity < b.severity end)
  code = code or found[1] and tostring(found[1].code)
  vim.system({ paths.server(), "explain", "--", code }, { text = true }, vim.schedule_wrap(function(result)
    if result.code ~= 0 then
      return tell(result.stderr)
    end
    show(result.stdout, code and "markdown" or "text")
  end))
end

return M
