"""Moves the methods that only an open reply can reach into a part, which a turn loads meanwhile."""

import ast
from itertools import groupby

from panelctl.linker.plan import Plan
from panelctl.linker.reach import Function
from panelctl.linker.source import Firmware, Module, Reference
from panelctl.linker.syntax import deleting, holding, placed_at

_SWITCH = "paging_reply_code"
_LOADER = f"""
def load_reply_code():
    from .{_SWITCH} import detach
    return detach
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
    """A module with these methods, which lends them to their class as it loads."""
    module, names = moved[0].module, [each.node.name for each in moved]
    holder = holding(owner, "Held", [each.node for each in moved])
    attributes = [f"{owner.name}.{each}" for each in names]
    codes = [
        *(f"{owner.name}.{each} = Held.{each}" for each in names),
        "Held = None",
        f"def take_back(): {deleting(attributes)}",
    ]
    tree = ast.Module([holder, *(placed_at(owner, code) for code in codes)], [])
    own = {each: Reference(name, each) for each in ("Held", "take_back")}
    return Module(name, module.path, tree, module.bindings | own, family=module.family)


def _switch(holders: list[Module]) -> Module:
    bindings = {each.name: Reference(each.name) for each in holders}
    code = "def detach(): " + "".join(f"{name}.take_back(); " for name in bindings) + "pass"
    own = {"detach": Reference(_SWITCH, "detach")}
    return Module(_SWITCH, "paging.py", ast.parse(code), {**bindings, **own}, family=_SWITCH)
