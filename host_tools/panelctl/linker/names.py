"""Chooses new names. A board keeps each distinct name on its heap, unless it is in ROM already.

So the firmware's own names give way to those that MicroPython has and the firmware does not use,
and each of them serves many times: as a global, as an attribute, and in every module as a private
attribute. Names that the port or a product can see stay as they are.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator

from panelctl.linker import port_names
from panelctl.linker.plan import PUBLIC_MODULES, Plan, Unit
from panelctl.linker.source import Firmware, Module, Reference, bound_names

_PUBLIC_CLASSES = ("Action", "Arguments")  # products are handed these
_DISPLAY_MEMBERS = ("proof", "set_theme", "show", "set_brightness")  # of a product's own display
_MOST_ARGUMENTS = 12


class Names:
    def __init__(self, firmware: Firmware, plan: Plan) -> None:
        modules = firmware.modules.values()
        nodes = [node for module in modules for node in ast.walk(module.tree)]
        self._keywords = {node.arg for node in nodes if isinstance(node, ast.keyword)}
        used = {name for node in nodes for name in identifiers(node)}
        used.update(name for module in modules for name in module.bindings)
        spare = [name for name in port_names.IN_ROM if name not in used]
        self._for_arguments, self._spare = spare[:_MOST_ARGUMENTS], spare[_MOST_ARGUMENTS:]

        # Private attributes take the first names, so that no public one is the same.
        self._private: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for module in modules:
            known = self._private[module.family]
            for name in filter(is_private, _members(module.tree)):
                known.setdefault(name, len(known))
        self._most_private = max(map(len, self._private.values()))
        self._own = {name for module in modules for name in _members(module.tree)} - fixed_names(
            firmware
        )
        self._attributes: dict[str, int] = {}
        # A part's own globals need differ only from those of the units that stay loaded.
        staying = [module for unit in plan.units if plan.stays(unit) for module in unit.modules]
        self._shared = {reference: n for n, reference in enumerate(_globals_of(staying))}
        self._globals = {
            unit: {ref: n for n, ref in enumerate(_globals_of(unit.modules), len(self._shared))}
            for unit in plan.units
            if not plan.stays(unit)
        }

    def of_global(self, reference: Reference, home: Unit) -> str:
        assert reference.name
        if reference.module in PUBLIC_MODULES and not is_private(reference.name):
            return reference.name
        return self._name(self._globals.get(home, self._shared)[reference])

    def of_attribute(self, module: Module, name: str) -> str:
        """A private name is known in its own module alone, and in those that inherit from it."""
        if name in self._private[module.family]:
            number = self._private[module.family][name]
            # A product's subclass must be free to use any ordinary word.
            return f"_{number}" if module.name in PUBLIC_MODULES else self._name(number)
        if name not in self._own or name.startswith("_"):
            return name
        number = self._attributes.setdefault(name, len(self._attributes))
        return self._name(self._most_private + number)

    def of_arguments(self, module: Module, owner: str, arguments: ast.arguments) -> dict[str, str]:
        """`owner` is the function's class. Whatever might be passed by keyword keeps its name."""
        if module.name in PUBLIC_MODULES or owner in _PUBLIC_CLASSES:
            return {}
        return {
            argument.arg: self._for_arguments[index]
            for index, argument in enumerate(arguments.args)
            if argument.arg != "self" and argument.arg not in self._keywords
        }

    def _name(self, number: int) -> str:
        return self._spare[number] if number < len(self._spare) else f"_{number}"


def _globals_of(modules: list[Module]) -> list[Reference]:
    return [
        binding
        for module in modules
        for name, binding in module.bindings.items()
        if binding == Reference(module.name, name)
    ]


def fixed_names(firmware: Firmware) -> set[str]:
    """The attributes that the port, a product or a `getattr` may know by name."""
    modules = firmware.modules.values()
    nodes = [node for module in modules for node in ast.walk(module.tree)]
    return {
        *port_names.IN_ROM,
        *port_names.OTHERS,
        *_DISPLAY_MEMBERS,
        *(name for module in modules for name in _public_members(module)),
        *(word for node in nodes for word in _names_in_text(node)),
    }


def called_from_outside(firmware: Firmware) -> set[str]:
    """Of the attributes, those that a product may call."""
    return {name for module in firmware.modules.values() for name in _public_members(module)}


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def identifiers(node: ast.AST) -> Iterator[str]:
    """The names that one node mentions, in whatever role."""
    for role in ("id", "attr", "name", "asname", "arg"):
        if isinstance(name := getattr(node, role, None), str):
            yield name
    yield from _names_in_text(node)


def _names_in_text(node: ast.AST) -> list[str]:
    """A string may be for `getattr`, or hold the fields of a named tuple."""
    match node:
        case ast.Constant(str(text)) if text.isidentifier():
            return [text]
        case ast.Call(ast.Name("namedtuple"), [_, ast.Constant(str(fields))]):
            return fields.split()
    return []


def _members(tree: ast.AST) -> Iterator[str]:
    """The attributes that this code defines."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            yield from sorted(bound_names(node.body))
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr


def _public_members(module: Module) -> Iterator[str]:
    for node in module.tree.body:
        is_public = module.name in PUBLIC_MODULES or getattr(node, "name", "") in _PUBLIC_CLASSES
        if is_public:
            yield from _members(node)
