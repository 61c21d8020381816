"""Finds the methods of core that only a boot runs, such as most constructors."""

import ast
from collections.abc import Iterator

from panelctl.linker.names import identifiers
from panelctl.linker.plan import Plan
from panelctl.linker.source import Module


def boot_only_methods(plan: Plan, fixed: set[str]) -> Iterator[tuple[Module, str, str]]:
    """Each as its module, class and name. The port or a product may call any of `fixed`.

    A function counts as used if code that runs later mentions its name, and a constructor if
    that code mentions its class.
    """
    used = set(fixed)
    for unit in plan.units:
        if unit is not plan.core and plan.runs_beside_core(unit):
            used.update(*(_mentions(module, module.tree) for module in unit.modules))

    unused: list[tuple[Module, ast.ClassDef | None, ast.FunctionDef]] = []
    bases: dict[str, set[str]] = {}
    for module in plan.core.modules:
        for node in module.tree.body:
            owner = node if isinstance(node, ast.ClassDef) else None
            if owner:
                bases[owner.name] = set().union(*(_mentions(module, each) for each in owner.bases))
            for member in owner.body if owner else [node]:
                if isinstance(member, ast.FunctionDef):
                    unused.append((module, owner, member))
                else:
                    used |= _mentions(module, member)

    known = 0
    while len(used) > known:
        known = len(used)
        used.update(*(parents for name, parents in bases.items() if name in used))
        for module, owner, function in list(unused):
            is_constructor = owner and function.name == "__init__"
            name = owner.name if owner and is_constructor else function.name
            if name in used or name.startswith("__"):
                unused.remove((module, owner, function))
                used |= _mentions(module, function)
    return ((module, owner.name, function.name) for module, owner, function in unused if owner)


def _mentions(module: Module, tree: ast.AST) -> set[str]:
    nodes = list(ast.walk(tree))
    # `Link._write` does not make a link.
    qualifiers = {
        node.value
        for node in nodes
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
    }
    names = {name for node in nodes if node not in qualifiers for name in identifiers(node)}
    originals = {getattr(module.bindings.get(name), "name", None) for name in names}
    return names | {name for name in originals if name}
