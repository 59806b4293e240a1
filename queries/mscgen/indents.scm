[(chart) (body) (attributes)] @indent.begin

["}" "]"] @indent.branch @indent.end
