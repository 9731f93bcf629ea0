"""What the user should know about a result that was produced all the same.

Each kind of notice is a class here: its code, its parameters as fields, and its wording. Code
elsewhere gives and reads parameters, never sentences.
"""

from mahaviz.notices.adaptation import Adaptation
from mahaviz.notices.notice import Notice, Remedy, RowList

__all__ = ["Adaptation", "Notice", "Remedy", "RowList"]
