"""Groups of controls and results that several pages show."""
