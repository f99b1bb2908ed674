"""A gate: whether a candidate is as good as its baseline, from as few jobs as will decide it."""
