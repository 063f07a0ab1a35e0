"""One trainer and one export path for every architecture. All of it needs torch."""
