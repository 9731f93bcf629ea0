"""The application: its routes, its table of pages, and the servers that run it."""
