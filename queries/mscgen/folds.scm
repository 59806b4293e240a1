[(chart) (body)] @fold
