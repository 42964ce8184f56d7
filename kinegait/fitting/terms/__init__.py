"""The residual terms: a file for each kind of evidence or expectation. See `solver.Term`."""
