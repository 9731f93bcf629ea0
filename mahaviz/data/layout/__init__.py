"""Find the table in a grid: its names, its rows and its columns, and what lies around them.

The header is found from the first rows alone. Each cell below it is then parsed once, since notes
and totals are known by their numbers. Whatever is left out goes on record.
"""

from mahaviz.data.layout.body import Layout, find_body
from mahaviz.data.layout.top import Top, find_top

__all__ = ["Layout", "Top", "find_body", "find_top"]
