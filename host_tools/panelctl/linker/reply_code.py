"""Moves the methods that only an open reply can reach into a part, which a turn loads meanwhile."""

import ast
from itertools import groupby

from panelctl.linker.plan import Plan
from panelctl.linker.reach import Function
from panelctl.linker.source import Firmware, Module, Reference
from panelctl.linker.syntax import deleting, placed_at

_SWITCH = "paging_reply_code"
_LOADER = f"""
def load_reply_code():
    from .{_SWITCH} import attach
    return attach()
"""


def move_out(firmware: Firmware, plan: Plan, methods: list[Function]) -> None:
    modules = []
    for index, (owner, group) in enumerate(groupby(methods, lambda method: method.owner)):
        moved = list(group)
        assert owner
        modules.append(_holder(f"{_SWITCH}_{index}", owner, moved))
        owner.body = [node for node in owner.body if all(node is not each.node for each in moved)]
        owner.body = owner.body or [placed_at(owner, "pass")]
    modules.append(_switch(modules))
    firmware.add(modules)
    plan.add_part(_SWITCH, modules)

    paging = firmware.modules["paging"].tree
    paging.body = [placed_at(paging.body[-1], _LOADER)]


def _holder(name: str, owner: ast.ClassDef, moved: list[Function]) -> Module:
    """A module with these methods, which it can lend to their class and take back."""
    module, names = moved[0].module, [each.node.name for each in moved]
    holder = placed_at(owner, "class Held: pass")
    assert isinstance(holder, ast.ClassDef)
    holder.body = [each.node for each in moved]
    for each in moved:
        each.node.decorator_list = []
    lend = "; ".join(f"{owner.name}.{each} = Held.{each}" for each in names)
    take_back = deleting([f"{owner.name}.{each}" for each in names])
    functions = [f"def lend(): {lend}", f"def take_back(): {take_back}"]
    tree = ast.Module([holder, *(placed_at(owner, code) for code in functions)], [])
    own = {each: Reference(name, each) for each in ("Held", "lend", "take_back")}
    return Module(name, module.path, tree, module.bindings | own, family=module.family)


def _switch(holders: list[Module]) -> Module:
    """`attach` returns `detach`."""
    bindings = {each.name: Reference(each.name) for each in holders}
    calls = "".join(f"    {name}.{{0}}()\n" for name in bindings)
    code = f"def attach():\n{calls.format('lend')}    return detach\n"
    code += f"def detach():\n{calls.format('take_back')}    pass\n"
    own = {each: Reference(_SWITCH, each) for each in ("attach", "detach")}
    return Module(_SWITCH, "paging.py", ast.parse(code), {**bindings, **own}, family=_SWITCH)
