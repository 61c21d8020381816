"""The words that people read. A board has one language installed."""
