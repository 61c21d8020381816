"""Small tools for syntax trees."""

import ast


def placed_at(place: ast.stmt, code: str) -> ast.stmt:
    """A new statement, which a traceback puts at another's line."""
    (statement,) = ast.parse(code).body
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def deleting(attributes: list[str]) -> str:
    """A line that frees their values too. MicroPython's `del` leaves those where it finds them."""
    return f"{' = '.join(attributes)} = None; del {', '.join(attributes)}"
