from live_rig import rig

__all__ = ["rig"]
