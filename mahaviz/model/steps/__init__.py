"""Steps: fitted changes of the values, each taken only where the table gives evidence for it."""
