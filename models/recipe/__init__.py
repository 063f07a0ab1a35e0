"""How the shipped models are made: a transformer learns the labels, then teaches the CNN."""
