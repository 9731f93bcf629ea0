"""Exact fits: linear relations and ties that make the MCD singular, and distances around them."""
