"""Tests any device against the protocol, over MQTT alone. `suite.run` is the way in."""
