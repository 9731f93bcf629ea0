"""The two formats that a table is written in."""
