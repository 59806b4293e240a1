if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Tacit needs Neovim 0.11 or later.", vim.log.levels.WARN)
  return
end

vim.filetype.add({
  extension = {
    tfsm = "tfsm",
    hmsc = "hmsc",
    -- Neovim would take `.msc` for Xmath.
    msc = "mscgen",
    mscin = "mscgen",
    mscgen = "mscgen",
    xu = "mscgen",
  },
})

vim.lsp.enable("tacit")
