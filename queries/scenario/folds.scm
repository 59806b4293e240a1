[(definition) (group)] @fold
