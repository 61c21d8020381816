"""Names that exist only inside `@micropython.viper` functions.

The viper compiler checks their use itself. To it, `object` means any Python object.
"""

from typing import Any

def __getattr__(name: str) -> Any: ...
