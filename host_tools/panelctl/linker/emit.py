"""Writes each unit as Python, with the place in the source of each of its lines."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from keyword import iskeyword

from panelctl import paths
from panelctl.linker import reply_code
from panelctl.linker.names import Names, called_from_outside, identifiers
from panelctl.linker.plan import PUBLIC_MODULES, STAGES, Plan, Unit
from panelctl.linker.reach import Function, Reach
from panelctl.linker.rewrite import Needs, Rewriter, spelling
from panelctl.linker.source import Constant, Firmware, Module, Reference, bound_names, stripped
from panelctl.linker.syntax import deleting

Place = tuple[str, int]  # a source file, and a line of it

PART_LOADER = paths.ONBOARD / "part_loader.py"
_LINKER = ("(linker)", 0)
_LONGEST_INTERNED = 10  # by the compiler, of its own accord
_ONE_BYTE_NAMES = 125
_FIRST_STAGE, *_, _LAST_STAGE = STAGES
_FORGET_CORES = ["import sys"] + [  # an earlier Agent has left them without their constructors
    f"if sys.modules.pop('rhinopanel.{name}', None): sys.modules['rhinopanel'].{name} = None"
    for name in STAGES.values()
]


@dataclass(frozen=True)
class Linked:
    name: str  # a number, for a part
    code: str
    places: list[Place]  # one for each line of the code
    is_agents: bool  # and not an errand's or a library's
    first_line: int = 1  # that the first of `places` is for

    @property
    def is_part(self) -> bool:
        return self.name.isdigit()


def link(sources: Mapping[str, str], left_out: frozenset[str]) -> list[Linked]:
    """`sources` is each file's text by its path, and `left_out` the modules not to install."""
    firmware = Firmware(sources)
    plan = Plan(firmware, left_out)
    reach = Reach(plan, called_from_outside(firmware))
    reply_code.move_out(firmware, plan, reach.in_replies_alone)
    names = Names(firmware, plan)
    boot = reach.at_boot_alone
    units = sorted(plan.units, key=plan.is_agents, reverse=True)  # they get the names in ROM
    return list(_number_parts_as_one(_emit(firmware, names, plan, unit, boot) for unit in units))


def _number_parts_as_one(units: Iterable[Linked]) -> Iterator[Linked]:
    """So that a traceback needs one name for all of them: each name stays on the heap for good."""
    first_line = 1
    for unit in units:
        if unit.is_part:
            yield replace(unit, code="\n" * (first_line - 1) + unit.code, first_line=first_line)
            first_line += len(unit.places)
        else:
            yield unit


def _emit(
    firmware: Firmware, names: Names, plan: Plan, unit: Unit, boot_code: list[Function]
) -> Linked:
    needs = Needs()
    body: list[tuple[str, Place]] = []
    head, tail = [], []
    for module in unit.modules:
        tail += _public_constants(module)
        statements = Rewriter(firmware, names, unit, module).statements(needs)
        body += _placed(ast.Module(statements, []), module.path)
    if unit.root == _FIRST_STAGE:
        head += _FORGET_CORES
    if unit.root == _LAST_STAGE:
        tail += _forget_boot_code(names, boot_code, needs, unit)
    if unit.name == "base":
        loader = stripped(PART_LOADER.read_text(encoding="utf-8"))
        head += [code for code, _ in _placed(loader, "")]
    if unit in plan.cores:
        head.append(_commonest_names_first("\n".join(code for code, _ in body)))
    needs.from_units.pop(unit.name, None)
    before, after = ([(code, _LINKER) for code in own] for own in (head + _imports(needs), tail))
    codes, places = zip(*before, *body, *after, strict=True)
    return Linked(unit.name, "\n".join(codes) + "\n", list(places), plan.is_agents(unit))


def _public_constants(module: Module) -> list[str]:
    """Products import these by name."""
    return [
        f"{name} = {binding.value!r}"
        for name, binding in module.bindings.items()
        if module.name in PUBLIC_MODULES and isinstance(binding, Constant)
        if not name.startswith(("_", "TYPE_CHECKING"))
    ]


def _commonest_names_first(code: str) -> str:
    """Bytecode numbers the names as it meets them, and the first numbers take one byte, not two."""
    counts: Counter[str] = Counter()
    for function in ast.walk(ast.parse(code)):
        if isinstance(function, ast.FunctionDef):
            local = {*bound_names(function.body), *(each.arg for each in function.args.args)}
            for node in ast.walk(function):
                if not (isinstance(node, ast.Name) and node.id in local):
                    counts.update(identifiers(node))
    names = [name for name, _ in counts.most_common(_ONE_BYTE_NAMES)]
    # A string that is a known name is kept as one, which takes half as much as a long string.
    names += [name for name in counts if len(name) > _LONGEST_INTERNED]
    uses = "; ".join(f"_.{name}" for name in names if not iskeyword(name))
    return f"if not __name__: {uses}"  # compiled, and never run


def _forget_boot_code(
    names: Names, methods: list[Function], needs: Needs, stage: Unit
) -> list[str]:
    """A body for the last stage's empty function of this name."""
    lines = [f"def {names.of_global(Reference(stage.root, '_forget_boot_code'), stage)}():"]
    for method in methods:
        core = stage.home_of(method.module.name)
        assert core
        assert method.owner
        linked = names.of_global(Reference(method.module.name, method.owner.name), core)
        needs.from_units.setdefault(core.name, set()).add(linked)
        attribute = names.of_attribute(method.module, method.node.name)
        lines.append("    " + deleting([f"{linked}.{attribute}"]))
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
