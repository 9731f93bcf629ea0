"""The ways to look for the h rows of least determinant. Each returns a `Found`."""
