"""Tests any device against the protocol, over MQTT alone. `run.examine` is the way in."""
