[(observations) (rule)] @fold
