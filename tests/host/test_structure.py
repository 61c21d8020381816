"""The host tool has no import circles, not even for types, and shares no private names."""

import ast
import graphlib
from importlib.util import resolve_name

import pytest

from support import ROOT

HOST_TOOLS = ROOT / "host_tools"
NAMED_TUPLE_API = {"_asdict", "_fields", "_make", "_replace"}  # public, despite the look


def module_name(path):
    return ".".join(path.relative_to(HOST_TOOLS).with_suffix("").parts)


@pytest.fixture(scope="module")
def modules():
    paths = (HOST_TOOLS / "panelctl").rglob("*.py")
    return {module_name(path): ast.parse(path.read_bytes()) for path in paths}


def imports(name, modules):
    """Wherever they stand: at the top, in a function, or under TYPE_CHECKING."""
    for node in ast.walk(modules[name]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
            for alias in node.names:
                candidates = (f"{source}.{alias.name}", f"{source}.__init__")
                yield next((each for each in candidates if each in modules), source)


def find_circle(modules):
    graph = {name: set(imports(name, modules)) for name in modules}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in NAMED_TUPLE_API


def own_names(tree):
    for node in ast.walk(tree):
        match node:
            case (
                ast.FunctionDef(name)
                | ast.AsyncFunctionDef(name)
                | ast.ClassDef(name)
                | ast.Name(name, ast.Store())
                | ast.Attribute(ast.Name("self"), name, ast.Store())
            ):
                yield name


def borrowed_names(tree):
    """Private names that a module imports, or uses without defining: a base class's count too."""
    own = set(own_names(tree))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names if is_private(alias.name))
        elif isinstance(node, ast.Attribute) and is_private(node.attr) and node.attr not in own:
            yield ast.unparse(node)


def test_there_is_no_import_circle(modules):
    assert "panelctl.cli.serve" in modules
    assert find_circle(modules) is None


def test_no_module_uses_a_private_name_of_another(modules):
    found = [f"{name}: {each}" for name, tree in modules.items() for each in borrowed_names(tree)]
    assert not found, "\n".join(found)


def test_a_circle_for_types_alone_is_found():
    sources = {"p.a": "from p import b", "p.b": "if TYPE_CHECKING:\n  from .a import A"}
    circle = find_circle({name: ast.parse(source) for name, source in sources.items()})
    assert set(circle) == {"p.a", "p.b"}


@pytest.mark.parametrize("source", ["from a import _b", "a._b()", "a._b = 1", "print(self._b)"])
def test_each_way_to_borrow_a_name_is_found(source):
    assert list(borrowed_names(ast.parse(source)))
