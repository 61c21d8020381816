"""Finds the programs that the virtual board and the local platform run on, or installs them."""

import asyncio
import os
import platform
import shutil
import sys
import tarfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from panelctl import paths, terminal
from panelctl.errors import PanelError

# Its installers do not add these to the PATH.
_MOSQUITTO_HOMES = ("/opt/homebrew/sbin", "/usr/local/sbin", r"C:\Program Files\mosquitto")
_UMQTT_PROJECT = "micropython-umqtt.simple"
_UMQTT_VERSION = "1.3.4"
_UMQTT_SHA256 = "b6a2520239e3992c63a7de9370ee9b3d9d27819a90359c521f1c0f7ccab8d12f"


def micropython() -> Path:
    return _override("PANELCTL_MICROPYTHON") or conda_program("micropython", "1.29.0")


def mosquitto() -> Path:
    """On Linux a known version, if it can be had. Otherwise the one that the user has installed."""
    if chosen := _override("PANELCTL_MOSQUITTO"):
        return chosen
    own = shutil.which("mosquitto", path=os.pathsep.join([*os.get_exec_path(), *_MOSQUITTO_HOMES]))
    if platform.system() == "Linux":
        try:
            return conda_program("mosquitto", "2.0.20", "sbin")
        except PanelError:
            if not own:
                raise
    if not own:
        raise PanelError(
            "The local platform needs Mosquitto 2 on the PATH. On a Mac: brew install mosquitto. "
            "On Windows: winget install EclipseFoundation.Mosquitto"
        )
    return Path(own).absolute()


def umqtt() -> Path:
    """The file umqtt/simple.py, which a real board has frozen in."""
    folder = os.environ.get("PANELCTL_UMQTT")
    if folder:
        source = Path(folder, "umqtt", "simple.py").resolve()
        if not source.is_file():
            raise PanelError(f"PANELCTL_UMQTT must name a folder that holds umqtt/: no {source}")
        return source
    return _installed(f"umqtt.simple-{_UMQTT_VERSION}", _download_umqtt) / "simple.py"


def conda_program(name: str, version: str, folder: str = "bin") -> Path:
    """A program from conda-forge, installed into the user's cache."""

    async def create(prefix: Path) -> None:
        import rattler

        virtual_packages = rattler.VirtualPackage.detect()
        records = await rattler.solve(
            ["conda-forge"], [f"{name}=={version}"], virtual_packages=virtual_packages
        )
        await rattler.install(records, prefix, show_progress=sys.stderr.isatty())

    prefix = _installed(f"{name}-{version}", lambda prefix: asyncio.run(create(prefix)))
    return prefix / folder / name


def _override(variable: str) -> Path | None:
    value = os.environ.get(variable)
    if not value:
        return None
    program = shutil.which(value)
    if not program:
        raise PanelError(f"{variable} is {value}, which is no program. Correct it or unset it.")
    return Path(program).absolute()


def _installed(name: str, install: Callable[[Path], None]) -> Path:
    folder = paths.cache() / name
    done = folder / ".complete"
    with FileLock(paths.cache() / f"{name}.lock"):
        if not done.exists():
            terminal.note(f"Installing {name} into {folder} ...")
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            try:
                install(folder)
            except Exception as error:
                raise PanelError(
                    f"Could not install {name}: {error}\nCheck the network, or point "
                    "PANELCTL_MICROPYTHON, PANELCTL_MOSQUITTO or PANELCTL_UMQTT at your own copy."
                ) from error
            done.touch()
    return folder


def _download_umqtt(folder: Path) -> None:
    """It is no package that pip can install."""
    from pypi_simple import PyPISimple

    archive = folder / "source.tar.gz"
    with PyPISimple() as index:
        packages = index.get_project_page(_UMQTT_PROJECT, timeout=60).packages
        package = next(each for each in packages if each.version == _UMQTT_VERSION)
        package.digests = {"sha256": _UMQTT_SHA256}
        index.download_package(package, archive, timeout=60)
    with tarfile.open(archive) as files:
        source = files.extractfile(f"{_UMQTT_PROJECT}-{_UMQTT_VERSION}/umqtt/simple.py")
        assert source
        (folder / "simple.py").write_bytes(source.read())
