"""What several pages use: a request's view, stored files, controls and panels."""
