[(chart) (forbid)] @indent.begin

"}" @indent.branch @indent.end
