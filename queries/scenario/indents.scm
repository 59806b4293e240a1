[(definition) (group) (set)] @indent.begin

[")" "}"] @indent.branch @indent.end
