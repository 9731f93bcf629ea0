"""One plot a file: a record in, a Chart out.

Figures are plain dictionaries in plotly's schema. Graph objects would validate them at every frame
of a drag; the tests validate them once instead.
"""
