"""Moves each class's `@rarely` methods into a module of their own, which `__getattr__` loads.

Such calls nest, each with its module on the heap. So a module keeps only the method that was asked
for, and its `Helpers`: those that another of its methods calls.
"""

import ast
from collections.abc import Iterator

from panelctl.linker.syntax import holding, placed_at

_FINDER = """
def find(self, name):
    global Rare
    method, Rare = getattr(Rare, name), None
    return lambda *arguments: method(self, *arguments)
"""
_FALLBACK = """
def __getattr__(self, name):
    from .{module} import find
    return find(self, name)
"""
NAMES = ("Helpers", "Rare", "find")  # what such a module defines


def split(tree: ast.Module, stem: str) -> Iterator[tuple[str, ast.Module]]:
    """Takes them out of a module's tree. Yields the name and the tree of each new module."""
    for owner in [node for node in tree.body if isinstance(node, ast.ClassDef)]:
        rare = [node for node in owner.body if isinstance(node, ast.FunctionDef) and _is_rare(node)]
        if not rare:
            continue
        name = f"{stem}_rare_{owner.name.strip('_').lower()}"
        fallback = placed_at(owner, _FALLBACK.format(module=name))
        owner.body = [node for node in owner.body if node not in rare] + [fallback]
        yield name, ast.Module([*_holders(owner, rare), placed_at(owner, _FINDER)], [])


def _is_rare(method: ast.FunctionDef) -> bool:
    return "rarely" in map(ast.unparse, method.decorator_list)


def _holders(owner: ast.ClassDef, methods: list[ast.FunctionDef]) -> list[ast.ClassDef]:
    called = _call_directly(methods)
    helpers = [method for method in methods if method.name in called]
    if not helpers:
        return [holding(owner, "Rare", methods)]
    others = [method for method in methods if method not in helpers]
    return [holding(owner, "Helpers", helpers), holding(owner, "Rare(Helpers)", others)]


def _call_directly(methods: list[ast.FunctionDef]) -> set[str]:
    """From one of them to another, `self.name()` would load them all a second time.

    Returns the names that are called so.
    """
    names, called = {method.name for method in methods}, set()
    for node in [node for method in methods for node in ast.walk(method)]:
        match node:
            case ast.Call(ast.Attribute(ast.Name("self") as instance, name) as callee):
                if name in names:
                    callee.value = ast.copy_location(ast.Name("Helpers", ast.Load()), instance)
                    node.args.insert(0, instance)
                    called.add(name)
    return called
