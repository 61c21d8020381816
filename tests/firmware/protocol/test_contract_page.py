import re

from support import ROOT


def test_every_test_that_the_contract_names_exists():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "docs" / "contract.md").read_text()))
    sources = "\n".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    assert named
    assert not named - set(re.findall(r"^def (test_\w+)\(", sources, re.MULTILINE))
