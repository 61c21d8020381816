"""Buses, panel controllers and touch chips. A board has only its own installed."""
