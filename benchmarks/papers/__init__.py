"""The five papers' comparisons, repeated on our data. docs/papers.md reads the results."""
