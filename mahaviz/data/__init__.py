"""Tables: generated, bundled or read from a file."""
