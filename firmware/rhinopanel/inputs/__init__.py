"""How people reach the agent: the serial console, buttons and touch."""
