"""Write a table as a new file, or make changes in the file that it came from."""
