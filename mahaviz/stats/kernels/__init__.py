"""The compiled loops. They check no bounds, so only their callers in stats/ may use them.

They work on *design rows*: a row of the table in standard units, after a leading 1 unless the
centre is taken to be 0. The moment matrix of h design rows has the determinant of their
covariance times a constant, and a row's leverage against it rises with the row's distance. So one
set of loops serves both cases.
"""
