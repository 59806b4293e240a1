-- The main job in a real Neovim, on a copy of the examples.
-- Run with the plugin on the runtime path, `tacit` on PATH, and the copy as the current folder.

local PATIENCE_MS = 45000

local function wait_for(what, condition)
  local result
  local is_met = vim.wait(PATIENCE_MS, function()
    result = condition()
    return result and true or false
  end, 10)
  assert(is_met, ("gave up waiting for %s; diagnostics: %s"):format(what, vim.inspect(vim.diagnostic.get())))
  return result
end

local function expect_equal(actual, expected)
  assert(vim.deep_equal(actual, expected), ("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)))
end

local function only_diagnostic(buffer, code)
  return wait_for(code, function()
    local found = vim.diagnostic.get(buffer)
    return #found == 1 and found[1].code == code and found[1]
  end)
end

local function text_of(found)
  return table.concat(vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {}), "\n")
end

local function is_underlined(line, column)
  local marks = vim.inspect_pos(0, line, column).extmarks
  return vim.iter(marks):any(function(mark)
    return vim.inspect(mark.opts.hl_group):find("DiagnosticUnderline")
  end)
end

local function group_at(text)
  local line, column = unpack(vim.fn.searchpos("\\V" .. text, "cnw"))
  return vim.fn.synIDattr(vim.fn.synID(line, column, 1), "name")
end

local function shown_coverage()
  local is_new = vim.lsp.codelens.enable ~= nil
  for _, entry in ipairs(vim.lsp.codelens.get(is_new and { bufnr = 0 } or 0)) do
    local percent = (entry.lens or entry).command.title:match("^Coverage (%d+)%%")
    if percent then
      return tonumber(percent)
    end
  end
end

local function wait_for_coverage_above(percent)
  return wait_for("coverage above " .. percent, function()
    return (shown_coverage() or -1) > percent and shown_coverage()
  end)
end

--- Answers the next menu with its first entry that begins so.
local function choose(title)
  vim.ui.select = function(items, options, on_choice)
    on_choice(vim.iter(items):find(function(item)
      return vim.startswith(options.format_item(item), title)
    end))
  end
end

local tests = {}

function tests.a_wrong_invariant_is_underlined_and_its_fix_mends_it()
  vim.cmd.edit("cash-machine.tfsm")
  vim.api.nvim_buf_set_lines(0, -1, -1, true, { 'invariant "wröng 🙂": card/prompt, pin -> {accepted}' })
  local found = only_diagnostic(0, "invariant-violated")
  expect_equal(text_of(found), "{accepted}")
  assert(is_underlined(found.lnum, found.col), "the diagnostic is not underlined")

  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  choose("Add `eject`")
  vim.lsp.buf.code_action()
  wait_for("the error to go", function()
    return #vim.diagnostic.get(0) == 0
  end)
  assert(vim.endswith(vim.fn.getline("$"), "{accepted, eject}"), vim.fn.getline("$"))
end

function tests.one_action_inserts_an_invariant_and_coverage_rises()
  vim.cmd.edit("upload.tfsm")
  local before, lines = wait_for_coverage_above(0), vim.fn.line("$")
  choose("Insert ")
  vim.lsp.buf.code_action({ context = { only = { "refactor" }, diagnostics = {} } })
  local after = wait_for_coverage_above(before)

  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  vim.lsp.codelens.run()
  wait_for_coverage_above(after)
  expect_equal({ vim.fn.line("$"), vim.diagnostic.get(0) }, { lines + 2, {} })
end

function tests.the_boilers_warnings_are_on_the_right_lines()
  for file, label in pairs({ ["analysis.msc"] = "query", ["terminate.msc"] = "off" }) do
    vim.cmd.edit("boiler/" .. file)
    local found = only_diagnostic(0, "implied-scenario")
    expect_equal(found.severity, vim.diagnostic.severity.WARN)
    assert(vim.fn.getline(found.lnum + 1):find('label="' .. label .. '"', 1, true), file)
  end
end

function tests.a_chart_in_markdown_is_checked_and_repaired()
  vim.cmd.edit("booking.md")
  local found = wait_for("a warning", function()
    return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.WARN })[1]
  end)
  expect_equal({ vim.bo.filetype, found.code }, { "markdown", "implied-scenario" })
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  local lines = vim.fn.line("$")
  choose("Repair")
  vim.lsp.buf.code_action()
  wait_for("the warnings to go", function()
    return vim.fn.line("$") == lines + 1 and #vim.diagnostic.get(0, { severity = vim.diagnostic.severity.WARN }) == 0
  end)
end

function tests.each_notation_has_its_filetype_and_its_server()
  for file, case in pairs({
    ["a.msc"] = { "z120", "/* old */ MSC m; out;" },
    ["b.puml"] = { "plantuml", "@startuml", "A -> B: x", "end", "@enduml" },
    ["c.mmd"] = { "mermaid", "sequenceDiagram", "end" },
    ["d.mdx"] = { "mdx", "```mermaid", "sequenceDiagram", "end", "```" },
    ["e.adoc"] = { "asciidoc", "[mermaid]", "----", "sequenceDiagram", "end", "----" },
  }) do
    vim.fn.writefile(vim.list_slice(case, 2), file)
    vim.cmd.edit(file)
    expect_equal(vim.bo.filetype, case[1])
    only_diagnostic(0, "syntax")
  end
end

function tests.a_change_on_disk_reaches_the_spec()
  vim.fn.writefile({ 'machine M from "disk.dot"', "invariant i: a -> {x}" }, "disk.tfsm")
  vim.cmd.edit("disk.tfsm")
  only_diagnostic(0, "broken-import")
  vim.fn.writefile({ 'digraph { s -> s [label="a/x"] s -> s [label="b/y"] s -> t [label="a/y"] }' }, "disk.dot")
  wait_for("a verdict", function()
    return vim.iter(vim.diagnostic.get(0)):any(function(found)
      return found.code == "invariant-violated"
    end)
  end)
end

--- Runs a command, and gives the text of the window that it opens.
local function shown_by(command)
  local source = vim.api.nvim_get_current_buf()
  vim.cmd(command)
  wait_for("a window for " .. command, function()
    return vim.api.nvim_get_current_buf() ~= source
  end)
  local text = table.concat(vim.fn.getline(1, "$"), "\n")
  vim.cmd("normal q")
  expect_equal(vim.api.nvim_get_current_buf(), source)
  return text
end

function tests.the_picker_inserts_the_suggestion_that_is_chosen()
  vim.cmd.edit("upload.tfsm")
  local before, offered = wait_for_coverage_above(0), nil
  vim.ui.select = function(items, options, on_choice)
    offered = options.format_item(items[2])
    on_choice(items[2])
  end
  vim.cmd("Tacit suggest")
  wait_for_coverage_above(before)
  local statement = assert(offered:match("^ *%+[%d.]+%% → +[%d.]+%%  (.+)"), offered)
  assert(vim.endswith(vim.fn.getline("$"), ": " .. statement), vim.fn.getline("$"))
end

function tests.a_warning_is_drawn_and_explained()
  vim.cmd.edit("boiler/terminate.msc")
  local found = only_diagnostic(0, "implied-scenario")
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  choose("Show it as a diagram")
  local diagram = shown_by("lua vim.lsp.buf.code_action()")
  expect_equal(shown_by("Tacit witness"), diagram)
  assert(diagram:find("─") and diagram:find("off"), diagram)
  assert(vim.startswith(shown_by("Tacit explain"), "# implied-scenario"))

  local opened
  vim.ui.open = function(path)
    opened = path
  end
  vim.cmd("Tacit picture")
  local svg = table.concat(vim.fn.readfile(wait_for("a picture", function()
    return opened
  end)))
  assert(svg:find("<svg") and svg:find(">off<"), svg)
end

function tests.a_name_is_followed_renamed_and_formatted_across_files()
  vim.fn.writefile({ 'machine M  from "names.dot"', "invariant i:go->{x}" }, "names.tfsm")
  vim.fn.writefile({ "digraph {", '  s -> s [label="go/x"]', "}" }, "names.dot")
  vim.cmd.edit("names.tfsm")
  wait_for("a formatter", function()
    return vim.lsp.get_clients({ bufnr = 0, method = "textDocument/formatting" })[1]
  end)
  vim.lsp.buf.format({ timeout_ms = PATIENCE_MS })
  vim.fn.search("go")
  vim.lsp.buf.rename("run")
  wait_for("the new name", function()
    return vim.deep_equal(vim.fn.getline(1, "$"), { 'machine M from "names.dot"', "invariant i: run -> {x}" })
  end)
  vim.lsp.buf.definition()
  wait_for("the machine", function()
    return vim.fn.getline(".") == '  s -> s [label="run/x"]'
  end)
end

function tests.scenarios_are_checked_against_their_model()
  vim.cmd.edit("hotel/booking.scenario")
  vim.api.nvim_buf_set_lines(0, -1, -1, true, { "Early = Paying" })
  expect_equal(text_of(only_diagnostic(0, "scenario-infeasible")), "InputForPay")
end

function tests.a_rule_that_the_data_does_not_bear_out_is_stale()
  vim.cmd.edit("bots/users.tacit-rules")
  vim.api.nvim_buf_set_lines(0, -1, -1, true, { "expect {agreeable=no, extrovert=no} => {network=high} weight 1" })
  expect_equal(only_diagnostic(0, "rule-stale").lnum, vim.fn.line("$") - 1)
end

function tests.the_health_check_and_the_help_are_there()
  vim.cmd("silent checkhealth tacit")
  local report = wait_for("a report", function()
    local text = table.concat(vim.fn.getline(1, "$"), "\n")
    return text:find("tfsm: ") and text
  end)
  assert(report:find("OK tacit %d") and not report:find("ERROR"), report)
  vim.cmd.help(":Tacit")
  assert(vim.fn.getline("."):find("*:Tacit*", 1, true))
end

function tests.parsers_are_compiled_and_take_their_queries()
  for file, captures in pairs({
    ["cash-machine.tfsm"] = { ["machine Cash"] = "keyword", ["AskPin:"] = "type", ["600"] = "number" },
    ["boiler/boiler.hmsc"] = { ["chart Reg"] = "keyword", ["start ->"] = "keyword" },
    ["payment.xu"] = { ["alt bank"] = "keyword", label = "property" },
    ["hotel/booking.scenario"] = { ["model Book"] = "keyword" },
    ["bots/users.tacit-rules"] = { ["observations Users"] = "keyword" },
  }) do
    vim.cmd.edit(file)
    local highlighter = wait_for("a parser", function()
      return vim.treesitter.highlighter.active[vim.api.nvim_get_current_buf()]
    end)
    highlighter.tree:parse(true)
    for text, capture in pairs(captures) do
      local line, column = unpack(vim.fn.searchpos("\\V" .. text, "cnw"))
      expect_equal(vim.iter(vim.treesitter.get_captures_at_pos(0, line - 1, column - 1)):last().capture, capture)
    end
    for _, name in ipairs({ "folds", "indents", "injections" }) do
      assert(vim.treesitter.query.get(highlighter.tree:lang(), name), name)
    end
  end
end

function tests.every_language_is_highlighted_without_a_parser()
  vim.g.tacit_parsers = false
  for file, groups in pairs({
    ["cash-machine.tfsm"] = { ["machine Cash"] = "Keyword", CashMachine = "Function", ["600"] = "Number" },
    ["boiler/boiler.hmsc"] = { ["chart Reg"] = "Keyword", ['"reg'] = "String", ["# A"] = "Comment" },
    ["registration.mpr"] = { ["msc Reg"] = "Keyword", ["Registration;"] = "Function", ["/* A"] = "Comment" },
    ["payment.xu"] = { ["alt bank"] = "Keyword", label = "Identifier", ['"paid'] = "String", [">>"] = "Operator" },
  }) do
    vim.cmd.edit(file)
    for text, group in pairs(groups) do
      expect_equal(group_at(text), vim.bo.filetype .. group)
    end
  end
end

local passed, failed = 0, 0
for name, test in vim.spairs(tests) do
  local is_ok, problem = pcall(test)
  vim.cmd("%bwipeout!")
  vim.g.tacit_parsers = nil
  io.stdout:write(("%s ... %s\n"):format(name, is_ok and "ok" or "FAILED\n" .. problem))
  passed, failed = passed + (is_ok and 1 or 0), failed + (is_ok and 0 or 1)
end
io.stdout:write(("neovim: %d passed, %d failed\n"):format(passed, failed))
vim.cmd(failed == 0 and "qall!" or "cquit!")
