"""Word vectors: trained on archives by `moodvane embed`, and read by `moodvane train`."""
