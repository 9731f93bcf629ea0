"""Components: the ellipses that measure rows, and the checks beside them."""
