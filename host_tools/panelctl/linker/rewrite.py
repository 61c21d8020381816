"""Rewrites one module for its place in a unit: constants inlined, names short, imports flat."""

import ast
import pickle
from dataclasses import dataclass, field

from panelctl.linker.names import Names
from panelctl.linker.plan import Unit
from panelctl.linker.source import (
    Binding,
    Constant,
    External,
    Firmware,
    Module,
    Reference,
    bound_names,
)

_LOAD = "_load"  # from onboard/part_loader.py
_NOT_INSTALLED = "this board's firmware was installed without %s: run panelctl flash"
# A built-in is looked for among the globals first, and a miss in a large table is slow.
_COMMON_BUILTINS = {"abs", "bool", "int", "isinstance", "len", "max", "min", "range", "str", "type"}
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass
class Needs:
    """What a unit must import at its top."""

    externals: dict[str, External] = field(default_factory=dict)  # by the name that is bound
    builtins: set[str] = field(default_factory=set)
    from_units: dict[str, set[str]] = field(default_factory=dict)


class Rewriter(ast.NodeTransformer):
    def __init__(self, firmware: Firmware, names: Names, unit: Unit, module: Module) -> None:
        self._firmware = firmware
        self._names = names
        self._unit = unit
        self._module = module
        self._needs = Needs()
        self._scopes: list[dict[str, str]] = []  # each local name, and what it becomes
        self._class: tuple[str, set[str]] | None = None  # its name and members, while in its body

    def statements(self, needs: Needs) -> list[ast.stmt]:
        self._needs = needs
        tree = pickle.loads(pickle.dumps(self._module.tree))  # a deep copy, and far quicker
        self.generic_visit(tree)
        return list(tree.body)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        binding = self._binding_of(node)
        if binding:
            return self._use(binding, node)
        if not self._local(node.id) and node.id in _COMMON_BUILTINS:
            self._needs.builtins.add(node.id)
        node.id = self._local(node.id) or node.id
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        owner = self._binding_of(node.value)
        if isinstance(owner, Reference) and not owner.name:
            return self._use(Reference(owner.module, node.attr), node)
        if not isinstance(owner, External):
            node.attr = self._names.of_attribute(self._module, node.attr)
        node.value = self.visit(node.value)
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> list[ast.stmt]:
        node.bases = [self.visit(base) for base in node.bases]
        short = self._defined(node.name)
        outer, self._class = self._class, (node.name, set(bound_names(node.body)))
        node.body = [self.visit(member) for member in node.body]
        self._class = outer
        if node.name.endswith("Error"):  # a traceback prints this name
            return [node, ast.copy_location(ast.parse(f"{short} = {node.name}").body[0], node)]
        node.name = short
        return [node]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        node.name = self._defined(node.name)
        # The compiler knows `micropython.viper` and its kin by their spelling alone.
        node.decorator_list = [
            each if ast.unparse(each).startswith("micropython.") else self.visit(each)
            for each in node.decorator_list
        ]
        shared = {
            name
            for each in node.body
            if isinstance(each, ast.Global | ast.Nonlocal)
            for name in each.names
        }
        scope = self._scope_of(node.args) | {
            name: name for name in set(bound_names(node.body)) - shared - _argument_names(node.args)
        }
        self._inside(scope, node)
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        self._inside(self._scope_of(node.args), node)
        return node

    def visit_ListComp(self, node: _Comprehension) -> ast.expr:
        targets = bound_names([generator.target for generator in node.generators])
        self._scopes.append({name: self._local(name) or name for name in targets})
        self.generic_visit(node)
        self._scopes.pop()
        return node

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp  # noqa: N815

    def visit_Global(self, node: ast.Global) -> ast.stmt:
        node.names = [
            self._names.of_global(Reference(self._module.name, n), self._unit) for n in node.names
        ]
        return node

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.stmt:
        node.names = [self._local(name) or name for name in node.names]
        return node

    def visit_alias(self, node: ast.alias) -> ast.alias:
        """What an import from outside binds, inside a function or a `try`."""
        name = self._defined(node.asname or node.name)
        return ast.alias(node.name, None if name == node.name else name)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt] | ast.stmt:
        """An import inside a function."""
        if not node.level:
            node.names = [self.visit_alias(alias) for alias in node.names]
            return node
        lines = []
        late: dict[str, list[tuple[str, str]]] = {}
        for name, reference in self._firmware.imported(self._module, node):
            binding = self._firmware.resolve(reference)
            if isinstance(binding, Constant):
                lines.append(f"{name} = {binding.value!r}")
                continue
            if not isinstance(binding, Reference) or not binding.name:
                raise self._module.error(node, f"inside a function, import names from {name}")
            home = self._unit.home_of(binding.module) or self._unit.home_of(reference.module)
            if not home:
                lines.append(f"raise ImportError({_NOT_INSTALLED % reference.module!r})")
            elif home is self._unit:
                lines.append(f"{name} = {self._names.of_global(binding, home)}")
            elif home in self._unit.providers:
                linked = self._names.of_global(binding, home)
                lines.append(f"from {spelling(home.name)} import {linked} as {name}")
            else:
                late.setdefault(home.name, []).append((name, self._names.of_global(binding, home)))
        for unit, pairs in late.items():
            lines += self._load(unit, pairs)
        statements = ast.parse("\n".join(lines)).body
        return [ast.copy_location(statement, node) for statement in statements]

    def _load(self, unit: str, pairs: list[tuple[str, str]]) -> list[str]:
        """`pairs` are a local name, and the name that the unit has for it."""
        self._needs.from_units.setdefault("base", set()).add(_LOAD)
        holder = pairs[-1][0]
        return [f"{holder} = {_LOAD}({unit})", *(f"{a} = {holder}.{b}" for a, b in pairs)]

    def _scope_of(self, arguments: ast.arguments) -> dict[str, str]:
        arguments.defaults = [self.visit(default) for default in arguments.defaults]
        arguments.kw_defaults = [each and self.visit(each) for each in arguments.kw_defaults]
        scope = {name: name for name in _argument_names(arguments)}
        if not self._scopes:  # an inner function must not hide the arguments of the outer one
            owner = self._class[0] if self._class else ""
            scope |= self._names.of_arguments(self._module, owner, arguments)
        return scope

    def _inside(self, scope: dict[str, str], node: ast.FunctionDef | ast.Lambda) -> None:
        for argument in node.args.args:
            argument.arg = scope[argument.arg]
        outer, self._class = self._class, None
        self._scopes.append(scope)
        if isinstance(node, ast.Lambda):
            node.body = self.visit(node.body)
        else:
            body = ast.Module(node.body, [])
            self.generic_visit(body)
            node.body = body.body
        self._scopes.pop()
        self._class = outer

    def _local(self, name: str) -> str | None:
        if self._class and name in self._class[1]:
            return self._names.of_attribute(self._module, name)
        return next((scope[name] for scope in reversed(self._scopes) if name in scope), None)

    def _defined(self, name: str) -> str:
        """The new name of a function or class, where it is defined."""
        if self._class:
            return self._names.of_attribute(self._module, name)
        return self._local(name) or self._names.of_global(
            Reference(self._module.name, name), self._unit
        )

    def _binding_of(self, node: ast.expr) -> Binding | None:
        if not isinstance(node, ast.Name) or self._local(node.id):
            return None
        binding = self._module.bindings.get(node.id)
        return binding and self._firmware.resolve(binding)

    def _use(self, binding: Binding, node: ast.Name | ast.Attribute) -> ast.expr:
        binding = self._firmware.resolve(binding)
        if isinstance(binding, Constant):
            return ast.parse(repr(binding.value), mode="eval").body  # keeps a minus sign apart
        if isinstance(binding, External):
            name = binding.name or binding.module
            if self._needs.externals.setdefault(name, binding) != binding:
                raise self._module.error(node, f"another module imports something else as {name}")
            return ast.Name(name, node.ctx)
        if not binding.name:
            raise self._module.error(node, "a module cannot be used as a value")
        if self._class:  # a member of the class could have the same short name
            raise self._module.error(node, "a class's body can use constants only")
        home = self._unit.home_of(binding.module)
        if not home:
            raise self._module.error(node, f"{binding.module} is not installed with this module")
        name = self._names.of_global(binding, home)
        if home is not self._unit:
            self._needs.from_units.setdefault(home.name, set()).add(name)
        return ast.Name(name, node.ctx)


def spelling(unit: str) -> str:
    """How one unit names another in an import."""
    return "rhinopanel" if unit == "__init__" else f"rhinopanel.{unit}"


def _argument_names(arguments: ast.arguments) -> set[str]:
    return {node.arg for node in ast.walk(arguments) if isinstance(node, ast.arg)}
