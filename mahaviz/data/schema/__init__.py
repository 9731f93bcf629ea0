"""What a cell says: a number, a duration, a rating, a bound, or nothing."""
