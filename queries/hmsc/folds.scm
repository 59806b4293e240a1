[(chart) (forbid)] @fold
