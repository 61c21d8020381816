"""Compiles every firmware file for the architectures of real boards."""

from pathlib import Path

from panelctl import paths
from panelctl.device import package

EXAMPLES = Path(__file__).parents[1] / "examples"

for architecture in ("xtensawin", "rv32imc"):
    sources = [
        path for root in (paths.FIRMWARE, EXAMPLES, paths.ONBOARD) for path in root.rglob("*.py")
    ]
    size = sum(len(package.compile_file(source, architecture)) for source in sources)
    print(f"{architecture}: {len(sources)} files, {size:,} bytes")
