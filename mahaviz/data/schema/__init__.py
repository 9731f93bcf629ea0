"""How each column is read. infer.py decides it once, and apply.py only follows it.

records.py holds the result, which a model saves. The other modules each know one kind of cell.
"""
