"""The local platform: a strict stand-in for the UnitedRhino cloud."""
