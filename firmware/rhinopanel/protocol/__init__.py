"""The UnitedRhino conversation, with no I/O and no clock of its own."""
