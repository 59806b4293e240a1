[(block) (items)] @indent.begin

"}" @indent.branch @indent.end
