"""The pytest plugin and the conformance suite."""
