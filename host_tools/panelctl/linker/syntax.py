"""Small tools for syntax trees."""

import ast


def placed_at(place: ast.stmt, code: str) -> ast.stmt:
    """A new statement, which a traceback puts at another's line."""
    (statement,) = ast.parse(code).body
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def holding(place: ast.stmt, heading: str, methods: list[ast.FunctionDef]) -> ast.ClassDef:
    """A new class for methods that have left their own, without the marks that moved them."""
    holder = placed_at(place, f"class {heading}: pass")
    assert isinstance(holder, ast.ClassDef)
    for method in methods:
        method.decorator_list = []
    holder.body = [*methods] or holder.body
    return holder


def deleting(attributes: list[str]) -> str:
    """A line that frees their values too. MicroPython's `del` leaves those where it finds them."""
    return f"{' = '.join(attributes)} = None; del {', '.join(attributes)}"
