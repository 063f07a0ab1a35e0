"""The recipe of the network that labels a post toward a target."""
