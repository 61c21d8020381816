"""Writes each unit as Python, with the place in the source of each of its lines."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from panelctl.linker.boot_code import boot_only_methods
from panelctl.linker.names import Names
from panelctl.linker.plan import PUBLIC_MODULES, WIRING, Plan, Unit
from panelctl.linker.rewrite import LOAD, Needs, Rewriter, spelling
from panelctl.linker.source import Constant, Firmware, Reference

Place = tuple[str, int]  # a source file, and a line of it

_LINKER = ("(linker)", 0)
# With the usual path, each import of `time` or `json` would first search the flash six times.
_LOADER = f"""
import sys
def _forget(name):
    unit = sys.modules.pop("rhinopanel." + name, None)
    if unit:
        delattr(sys.modules["rhinopanel"], name)
    return unit
def {LOAD}(name):
    usual = sys.path[:]
    sys.path[:] = [".frozen"]
    try:
        __import__("rhinopanel." + name)
    finally:
        sys.path[:] = usual
    return _forget(name)
""".strip().splitlines()


@dataclass(frozen=True)
class Linked:
    name: str
    code: str
    places: list[Place]  # one for each line of the code


def link(sources: Mapping[str, str], left_out: frozenset[str]) -> list[Linked]:
    """`sources` is each file's text by its path, and `left_out` the modules not to install."""
    firmware = Firmware(sources)
    names = Names(firmware)
    plan = Plan(firmware, left_out)
    return [_emit(firmware, names, plan, unit) for unit in plan.units]


def _emit(firmware: Firmware, names: Names, plan: Plan, unit: Unit) -> Linked:
    needs = Needs()
    lines: list[tuple[str, Place]] = []  # the code, and its place in the source
    for module in unit.modules:
        if module.name in PUBLIC_MODULES:  # products import these constants by name
            lines += [
                (f"{name} = {binding.value!r}", _LINKER)
                for name, binding in module.bindings.items()
                if isinstance(binding, Constant) and name[0] != "_" and name != "TYPE_CHECKING"
            ]
        statements = Rewriter(firmware, names, unit, module).statements(needs)
        lines += _placed(ast.Module(statements, []), module.path)
    head = _LOADER if unit.name == "base" else []
    if any(module.name == WIRING for module in unit.modules):
        lines += [(line, _LINKER) for line in _forget_boot_code(names, plan, needs)]
        head = [
            "from .base import _forget",
            "_forget('core')",
        ]  # an earlier Agent's lacks its constructors
    needs.from_units.pop(unit.name, None)
    lines = [(line, _LINKER) for line in head + _imports(needs)] + lines
    return Linked(unit.name, "".join(f"{code}\n" for code, _ in lines), [at for _, at in lines])


def _forget_boot_code(names: Names, plan: Plan, needs: Needs) -> list[str]:
    """A body for the wiring's empty function of this name."""
    lines = [f"def {names.of_global(Reference(WIRING, '_forget_boot_code'))}():"]
    for module, owner, method in boot_only_methods(plan, names.fixed):
        linked = names.of_global(Reference(module.name, owner))
        needs.from_units.setdefault("core", set()).add(linked)
        lines.append(f"    del {linked}.{names.of_attribute(module, method)}")
    return lines


def _imports(needs: Needs) -> list[str]:
    outer = [
        f"from {each.module} import {each.name}" if each.name else f"import {each.module}"
        for each in needs.externals.values()
    ]
    inner = [
        f"from {spelling(unit)} import {', '.join(sorted(names))}"
        for unit, names in needs.from_units.items()
    ]
    return sorted(outer) + inner + [f"{name} = {name}" for name in sorted(needs.builtins)]


def _placed(tree: ast.Module, path: str) -> list[tuple[str, Place]]:
    """Unparsing puts each statement on one line, and parsing that again tells which."""
    code = ast.unparse(tree)
    lines, numbers = code.split("\n"), {}
    for old, new in zip(_statements(tree), _statements(ast.parse(code)), strict=True):
        numbers[new.lineno] = old.lineno
        match new:
            case ast.Assign([ast.Tuple()], ast.Tuple()):  # in brackets, it would be allocated
                lines[new.lineno - 1] = lines[new.lineno - 1].replace(" = (", " = ", 1)[:-1]
    placed, number = [], 1
    for index, line in enumerate(lines, 1):
        number = numbers.get(index, number)
        if line:
            placed.append((line, (path, number)))
    return placed


def _statements(tree: ast.Module) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
