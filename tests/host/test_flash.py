"""panelctl flash, against virtual boards and ports that misbehave."""

import os
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from panelctl.cloud.broker import free_port
from panelctl.device import boards, bundle, config, deploy, image, package, ports, repl
from panelctl.device.console import BoardConsole
from panelctl.device.repl import Repl
from panelctl.errors import PanelError
from panelctl.virtual.board import VirtualBoard
from support import eventually

OLED = boards.load("devkit-ssd1306")  # its glyphs are the quickest to upload
NO_BROKER = free_port()


def data(**changes):
    return bundle.data(OLED, config.for_loopback(NO_BROKER, device_secret="AAAA", **changes))


@contextmanager
def board_in(folder, *, blank=False, **options):
    settings = None if blank else config.for_loopback(NO_BROKER, device_secret="AAAA")
    with VirtualBoard(folder, OLED, settings, **options) as virtual:
        yield virtual


def read_files(port, *names):
    with Repl(port) as board:
        return [board.call("(lambda name: open(name).read())", name) for name in names]


def test_users_files_are_kept_and_a_second_flash_uploads_nothing(tmp_path):
    files = {
        "main.py": b"print('mine')",
        "main.saved-1.py": b"older",
        "boot.py": b"x = 1",
        "lib/mine.py": b"y = 2",
    }
    with board_in(tmp_path, blank=True, files=files) as virtual:
        first = deploy.install(virtual.port, OLED, data())
        assert (first.unchanged, first.saved_main) == (0, "/main.saved-2.py")
        assert deploy.wait_for_agent(virtual.port)["proof"] == "registers"
        second = deploy.install(virtual.port, OLED, data())
        assert (second.uploaded, second.saved_main) == (0, None)
        kept = read_files(
            virtual.port, "main.saved-2.py", "main.saved-1.py", "boot.py", "lib/mine.py"
        )
        assert kept == [content.decode() for content in files.values()]


def test_keep_main_leaves_a_products_own_main(tmp_path):
    main = bundle.main_script() + b"# mine\n"
    with board_in(tmp_path, files={"main.py": main}) as virtual:
        assert deploy.install(virtual.port, OLED, data(), keep_main=True).saved_main is None
        assert read_files(virtual.port, "main.py") == [main.decode()]


def test_wifi_names_and_passwords_may_hold_any_character(tmp_path):
    wifi = {"ssid": ' 网"\\%s😊 ', "password": "'\"\\\n\x03\x7f😊{}"}
    with board_in(tmp_path) as virtual:
        assert deploy.install(virtual.port, OLED, data(wifi=wifi)).uploaded == 1
        eventually(lambda: virtual.radio.joins[-1:] == [(wifi["ssid"], wifi["password"])])


@pytest.fixture
def release(monkeypatch, tmp_path):
    """Makes `install` upload a release whose first and last files both carry its version."""
    build = package.build

    def release(version):
        source = tmp_path / "marked.py"
        source.write_text(f"{package.sources()[0].read_text()}__version__ = {version!r}")

        def marked(architecture, settings):
            compiled = package.compile_file(source, architecture)
            return {
                **build(architecture, settings),
                "__init__.mpy": compiled,
                "wire/__init__.mpy": compiled,
            }

        monkeypatch.setattr(package, "build", marked)

    return release


def running_version(virtual):
    version = deploy.wait_for_agent(virtual.port)["version"]
    with Repl(virtual.port) as board:
        assert board.run("import rhinopanel.wire as w; print(w.__version__)").strip() == version
    return version


def test_an_upload_that_is_cut_off_leaves_the_old_version_and_can_be_redone(
    tmp_path, release, monkeypatch
):
    release("old")
    with board_in(tmp_path / "board") as virtual:
        release("new")
        write = repl.SerialTransport.exec_raw

        for survivors in (1, 3, 5, 6, 7, 8, 12, 40):  # commands that get through whole
            commands = iter(range(survivors))

            def cut(transport, code, commands=commands, **options):
                if next(commands, None) is not None:
                    return write(transport, code, **options)
                transport.serial.write(b"add(b'QUJ")
                virtual.cut_power()
                raise OSError("unplugged")

            with monkeypatch.context() as patch:
                patch.setattr(repl.SerialTransport, "exec_raw", cut)
                patch.setattr(Repl, "restart", lambda _: None)
                with pytest.raises(PanelError, match="stopped answering"):
                    deploy.install(virtual.port, OLED, data())
            assert running_version(virtual) == "old"
        deploy.install(virtual.port, OLED, data())
        assert running_version(virtual) == "new"


def test_a_power_cut_at_each_step_of_the_switch_leaves_one_whole_version(
    tmp_path, release, monkeypatch
):
    # The real commit runs, and the board loses power just after its nth rename.
    sabotage = """
import machine
class Failing:
    left = %d
    def __getattr__(self, name):
        return getattr(sys.modules["os"], name)
    def rename(self, old, new):
        sys.modules["os"].rename(old, new)
        self.left -= 1
        if not self.left:
            machine.reset()
os = Failing()
"""
    call = Repl.call
    release("0")
    with board_in(tmp_path / "board") as virtual:
        for renames in (1, 2, 3, 4):

            def call_and_fail(board, function, *arguments, renames=renames):
                if function != "commit":
                    return call(board, function, *arguments)
                board.run(sabotage % renames)
                resets = len(virtual.resets)
                board.start(f"commit(*{arguments!r})")
                eventually(lambda: len(virtual.resets) > resets)
                return None

            release(str(renames))
            with monkeypatch.context() as patch:
                patch.setattr(Repl, "call", call_and_fail)
                patch.setattr(Repl, "restart", lambda _: None)
                deploy.install(virtual.port, OLED, data(device_name=f"dev-{renames}"))
            assert running_version(virtual) == str(renames)


def test_ctrl_c_in_the_middle_of_a_command_leaves_the_agent_running(tmp_path, monkeypatch):
    def stop_half_way(board, *_):
        board._transport.serial.write(b"\x05A\x01add(b'QUJ")
        raise KeyboardInterrupt

    with board_in(tmp_path) as virtual:
        monkeypatch.setattr(Repl, "call", stop_half_way)
        with pytest.raises(KeyboardInterrupt):
            deploy.install(virtual.port, OLED, data())
        assert deploy.wait_for_agent(virtual.port)["board"] == OLED.name


def test_a_full_board_is_left_as_it_was(tmp_path):
    with board_in(tmp_path, blank=True, files={"big.bin": bytes(1_800_000)}) as virtual:
        with pytest.raises(PanelError, match="KB free"):
            deploy.install(virtual.port, OLED, data())
        with Repl(virtual.port) as board:
            assert "main.py" not in board.run("import os; print(os.listdir())")


def test_the_wrong_chip_is_named_and_the_agent_runs_on(tmp_path):
    with board_in(tmp_path) as virtual:
        with pytest.raises(PanelError, match="is an esp32, but heltec-v3 has an esp32s3"):
            deploy.install(virtual.port, boards.load("heltec-v3"), data())
        assert deploy.wait_for_agent(virtual.port)["board"] == OLED.name


def test_a_board_that_ignores_ctrl_c_at_first_is_tried_again(tmp_path, monkeypatch):
    monkeypatch.setattr(repl, "_ATTEMPT_SECONDS", 1)
    stubborn = b"import time\ntry: print('started'); time.sleep(60)\nexcept: time.sleep(60)"
    with board_in(tmp_path, blank=True, files={"main.py": stubborn}) as virtual:
        eventually(lambda: b"started" in virtual.uart.last_output)
        with Repl(virtual.port) as board:
            assert board.run("print(1 + 1)").strip() == "2"


@pytest.fixture
def silent_port():
    near, far = os.openpty()
    yield os.ttyname(far)
    os.close(near)
    os.close(far)


def test_a_board_without_micropython_gets_the_image_and_the_command(silent_port, monkeypatch):
    for limit in ("_ATTEMPT_SECONDS", "_READ_SECONDS"):
        monkeypatch.setattr(repl, limit, 0.1)
    with pytest.raises(PanelError) as raised:
        deploy.install(silent_port, boards.load("s3-box-3"), data())
    for advice in (
        "Ctrl-C",
        "ESP32_GENERIC_S3-SPIRAM_OCT-DATE-v1.29.0.bin",
        "--image FILE",
        "erase-flash",
    ):
        assert advice in str(raised.value)


def test_a_silent_agent_ends_the_wait(silent_port):
    with BoardConsole(silent_port) as console, pytest.raises(PanelError, match="No agent answers"):
        console.status(timeout=0.1)


SURVEY = {
    "version": (1, 29, 0),
    "mpy": 0x2B06,
    "build": "ESP32_GENERIC",
    "machine": "Generic ESP32 module with ESP32",
}


@pytest.mark.parametrize(
    ("name", "changes", "advice"),
    [
        ("cyd", {"version": (1, 24, 1)}, "runs MicroPython 1.24.1"),
        ("cyd", {"mpy": 0x2A06}, "needs MicroPython 1.29"),
        ("cyd", {"machine": "ESP32C3 module with ESP32C3"}, "is an esp32c3"),
        ("t-display", {"build": "ESP32_GENERIC-SPIRAM"}, "wrong image"),
    ],
)
def test_an_image_that_will_not_do_is_named(name, changes, advice):
    image.check(boards.load(name), "PORT", SURVEY)
    with pytest.raises(PanelError, match=advice):
        image.check(boards.load(name), "PORT", SURVEY | changes)


@pytest.mark.parametrize(
    ("mpy", "architecture"), [(0x2B06, "xtensawin"), (0x2F06, "rv32imc"), (0x12F06, "rv32imc")]
)
def test_the_board_names_its_architecture(mpy, architecture):
    assert package.architecture(mpy) == architecture


@pytest.mark.parametrize(
    ("name", "chip", "offset"), [("cyd", "esp32", "0x1000"), ("heltec-v3", "esp32s3", "0x0")]
)
def test_an_image_is_written_at_its_chips_offset(tmp_path, monkeypatch, name, chip, offset):
    commands = []
    monkeypatch.setattr(
        image.subprocess,
        "run",
        lambda command: commands.append(command) or SimpleNamespace(returncode=0),
    )
    (tmp_path / "image.bin").touch()
    image.write(boards.load(name), "PORT", tmp_path / "image.bin")
    arguments = ["--chip", chip, "--port", "PORT", "write-flash", offset, tmp_path / "image.bin"]
    assert commands == [[sys.executable, "-m", "esptool", *arguments]]


def test_esptool_takes_the_command_and_its_failure_is_explained(tmp_path, capfd):
    (tmp_path / "image.bin").write_bytes(b"image")
    with pytest.raises(PanelError, match="BOOT button"):
        image.write(boards.load("cyd"), str(tmp_path / "no-port"), tmp_path / "image.bin")
    assert "could not open" in "".join(capfd.readouterr()).lower()


@pytest.mark.parametrize(
    ("makers", "outcome"),
    [([], "No board found"), ([None, 0x1A86], "/dev/tty1"), ([0x10C4, 0x303A], "tty0, /dev/tty1")],
)
def test_the_only_usb_bridge_is_chosen(monkeypatch, makers, outcome):
    found = [SimpleNamespace(device=f"/dev/tty{n}", vid=maker) for n, maker in enumerate(makers)]
    monkeypatch.setattr(ports.list_ports, "comports", lambda: found)
    try:
        answer = ports.choose(None)
    except PanelError as error:
        answer = str(error)
    assert outcome in answer


def test_a_port_that_is_missing_busy_or_forbidden_is_explained(silent_port, tmp_path, monkeypatch):
    with pytest.raises(PanelError, match="does not exist"):
        ports.open_port(str(tmp_path / "none"))
    with ports.open_port(silent_port), pytest.raises(PanelError, match="busy"):
        ports.open_port(silent_port)

    def forbid(*_):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", forbid)
        with pytest.raises(PanelError, match="usermod -aG"):
            ports.open_port(silent_port)
