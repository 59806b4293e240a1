-- Rodin's files are XML.
vim.cmd.runtime("syntax/xml.vim")
