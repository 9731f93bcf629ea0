"""Repeated fits: error curves, stability and the comparison of detectors."""
