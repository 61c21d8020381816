"""Writes package.json, the list of files for `mpremote mip install`, from the firmware's tree.

Run it after adding or removing a firmware file, or changing the version.
"""

import json
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FIRMWARE = ROOT / "firmware"
PACKAGE = FIRMWARE / "rhinopanel"

(version,) = re.findall(r'__version__ = "(.*)"', (PACKAGE / "__init__.py").read_text())
pairs = [
    json.dumps([source.relative_to(base).as_posix() for base in (FIRMWARE, ROOT)])
    for source in sorted(PACKAGE.rglob("*.py"))
]
lines = ",\n    ".join(pairs)  # one file a line, for the sake of diffs
(ROOT / "package.json").write_text(
    f'{{\n  "version": {json.dumps(version)},\n  "urls": [\n    {lines}\n  ]\n}}\n'
)
print(f"package.json: {len(pairs)} files")
