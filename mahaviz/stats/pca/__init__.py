"""Robust principal components, for tables with too few rows for a full covariance.

A row has a score distance within the components and an orthogonal distance from them (Hubert,
Rousseeuw and Vanden Branden 2005, doi:10.1198/004017004000000563). A table with more columns than
rows is never turned into a matrix of columns by columns.
"""
