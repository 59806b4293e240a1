vim.bo.commentstring = "# %s"
vim.b.undo_ftplugin = "setlocal commentstring<"
vim.treesitter.language.register("tacit_rules", "tacit-rules")
require("tacit.parsers").start("tacit_rules")
