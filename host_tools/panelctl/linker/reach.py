"""Finds out when each method of core can run: at any time, in an open reply alone, or at boot.

It goes by names, and so errs on the safe side. A function can run if code that can run mentions
its name, and a constructor if that code mentions its class.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass

from panelctl.linker.names import identifiers, is_private
from panelctl.linker.plan import Plan
from panelctl.linker.source import Module


@dataclass(frozen=True)
class Function:
    module: Module
    owner: ast.ClassDef | None
    node: ast.FunctionDef

    @property
    def name(self) -> str:
        is_constructor = self.owner and self.node.name == "__init__"
        return self.owner.name if self.owner and is_constructor else self.node.name

    def is_marked(self, decorator: str) -> bool:
        return decorator in map(ast.unparse, self.node.decorator_list)


class Reach:
    def __init__(self, plan: Plan, fixed: set[str]) -> None:
        """The port or a product may call any of `fixed`."""
        self._functions: list[Function] = []
        self._bases: dict[str, set[str]] = {}
        later, at_boot = set(fixed), set[str]()
        modules = [module for core in plan.cores for module in core.modules]
        for module in modules:
            later |= self._take_apart(module)
        for unit in plan.units:
            if unit not in plan.cores and plan.is_agents(unit):
                names = (self._mentions(module, module.tree) for module in unit.modules)
                (later if plan.runs_after_boot(unit) else at_boot).update(*names)
                later.update(*map(self._stored, unit.modules))
        later.update(*map(self._stored, modules))

        entries = [each for each in self._functions if each.is_marked("while_replying")]
        after_boot = self._closure(later, [])
        outside_replies = self._closure(later | at_boot, entries)
        methods = [each for each in self._functions if each.owner]
        self.at_boot_alone = [each for each in methods if each not in after_boot]
        self.in_replies_alone = [
            each
            for each in methods
            if each in after_boot and each not in outside_replies
            if each in entries or not (each.node.decorator_list or each.node.name == "__init__")
        ]

    def _take_apart(self, module: Module) -> set[str]:
        """Notes its functions and classes, and returns what the rest of it mentions."""
        mentioned: set[str] = set()
        for node in module.tree.body:
            owner = node if isinstance(node, ast.ClassDef) else None
            if owner:
                parents = (self._mentions(module, base) for base in owner.bases)
                self._bases[owner.name] = set().union(*parents)
            for member in owner.body if owner else [node]:
                if isinstance(member, ast.FunctionDef):
                    self._functions.append(Function(module, owner, member))
                else:
                    mentioned |= self._mentions(module, member)
        return mentioned

    def _closure(self, roots: Iterable[str], barred: list[Function]) -> set[Function]:
        used, reached, known = set(roots), set[Function](), 0
        while len(used) > known:
            known = len(used)
            used.update(*(parents for name, parents in self._bases.items() if name in used))
            for each in self._functions:
                is_used = self._key(each.module, each.name) in used or each.name.startswith("__")
                if is_used and each not in reached and each not in barred:
                    reached.add(each)
                    used |= self._mentions(each.module, each.node)
        return reached

    def _mentions(self, module: Module, tree: ast.AST) -> set[str]:
        nodes = list(ast.walk(tree))
        # `Link._write` does not make a link, and a local variable is not the method of its name.
        qualifiers = {node.value for node in nodes if isinstance(node, ast.Attribute)}
        names = set()
        for node in nodes:
            if isinstance(node, ast.Name) and node.id in module.bindings:
                if node not in qualifiers:
                    names |= {node.id, getattr(module.bindings[node.id], "name", None) or node.id}
            elif isinstance(node, ast.Attribute | ast.Constant | ast.alias):
                names.update(identifiers(node))
            elif isinstance(node, ast.Name) and isinstance(tree, ast.Assign):
                names.add(node.id)  # such as `serve = tick`, in a class
        return {self._key(module, name) for name in names}

    def _stored(self, module: Module) -> set[str]:
        """The attributes that it takes without calling. Whoever gets such a method may call it."""
        nodes = list(ast.walk(module.tree))
        used = {node.func for node in nodes if isinstance(node, ast.Call)}
        used |= {node.value for node in nodes if isinstance(node, ast.Attribute)}
        return {
            self._key(module, node.attr)
            for node in nodes
            if isinstance(node, ast.Attribute)
            and isinstance(node.ctx, ast.Load)
            and node not in used
        }

    def _key(self, module: Module, name: str) -> str:
        return f"{module.family}.{name}" if is_private(name) else name
