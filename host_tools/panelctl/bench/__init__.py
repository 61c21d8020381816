"""The benchmarks: this agent beside the usual way, on one interpreter in one run."""
