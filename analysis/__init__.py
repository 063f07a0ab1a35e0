"""Questions put to a workspace. Every interface asks them here."""
