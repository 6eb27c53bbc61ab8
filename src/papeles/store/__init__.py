"""An archive as one SQLite file: each document's analysis, the rows derived from it, and users' corrections."""
