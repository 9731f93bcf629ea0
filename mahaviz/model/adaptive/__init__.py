"""The adaptive model: it allows for skew, heavy tails, gaps, and columns that measure nothing."""
