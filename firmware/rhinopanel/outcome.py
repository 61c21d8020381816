"""How a tool call ends, in the platform's words."""

SUCCEEDED = "succeeded"
FAILED = "failed"  # nothing was changed
UNKNOWN = "unknown"  # something may have changed

PROOFS = ("none", "ack", "registers", "pixels")  # of a success, weakest first
