"""Moves each class's `@rarely` methods into a module of their own, which `__getattr__` loads."""

import ast
from collections.abc import Iterator

from panelctl.linker.syntax import placed_at

_FINDER = """
def find(self, name):
    method = getattr(Rare, name)
    return lambda *arguments: method(self, *arguments)
"""
_FALLBACK = """
def __getattr__(self, name):
    from .{module} import find
    return find(self, name)
"""
NAMES = ("Rare", "find")  # what such a module defines


def split(tree: ast.Module, stem: str) -> Iterator[tuple[str, ast.Module]]:
    """Takes them out of a module's tree. Yields the name and the tree of each new module."""
    for owner in [node for node in tree.body if isinstance(node, ast.ClassDef)]:
        rare = [node for node in owner.body if _is_rare(node)]
        if not rare:
            continue
        name = f"{stem}_rare_{owner.name.strip('_').lower()}"
        fallback = placed_at(owner, _FALLBACK.format(module=name))
        owner.body = [node for node in owner.body if node not in rare] + [fallback]
        holder = placed_at(owner, "class Rare: pass")
        assert isinstance(holder, ast.ClassDef)
        holder.body = rare
        _call_directly(holder)
        yield name, ast.Module([holder, placed_at(owner, _FINDER)], [])


def _is_rare(node: ast.stmt) -> bool:
    return "rarely" in map(ast.unparse, getattr(node, "decorator_list", []))


def _call_directly(holder: ast.ClassDef) -> None:
    """From one of these methods to another, `self.name()` would load them all a second time."""
    methods = {node.name: node for node in holder.body if isinstance(node, ast.FunctionDef)}
    for method in methods.values():
        method.decorator_list = []
    for node in ast.walk(holder):
        match node:
            case ast.Call(ast.Attribute(ast.Name("self") as instance, name) as callee):
                if name in methods:
                    callee.value = ast.copy_location(ast.Name("Rare", ast.Load()), instance)
                    node.args.insert(0, instance)
