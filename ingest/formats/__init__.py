"""The JSON formats, and how ids, times and text are spelt in any format."""
