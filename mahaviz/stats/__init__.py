"""Arrays in, frozen records out: estimates, distances, the MCD search and cut-offs."""
