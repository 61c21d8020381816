"""Buses, panel controllers, backlights and touch chips. A board gets only those that it has."""
