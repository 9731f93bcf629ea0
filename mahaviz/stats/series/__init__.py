"""Statistics of readings in time order. Each function takes one series, earliest row first."""
