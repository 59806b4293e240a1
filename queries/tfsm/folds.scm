[(machine) (user) (log) (invariant)] @fold
