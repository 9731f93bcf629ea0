"""Tables: generated, bundled or read from a file, and written back.

A file goes through each of these once: bytes (read/), grid (grid.py), layout (layout/) and typed
columns with their roles (schema/). build.py takes the steps in turn.
"""
