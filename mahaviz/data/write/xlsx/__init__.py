"""Change some cells and rows of an xlsx workbook, and keep everything else in it.

The workbook's XML is edited where it must be, and all its other parts are copied. openpyxl would
drop shapes and the saved results of formulas, and moves no reference when it deletes a row.
Excelize points a reference to a deleted cell at its neighbour, and keeps outdated results.
"""
