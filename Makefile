PYTHON ?= python3
BOARD ?= cyd
PORT ?=
CONFIG ?= $(wildcard device.toml)

BIN := .venv/bin
INSTALLED := .venv/.installed
STUBS := .venv/micropython-stubs

.PHONY: setup demo test test-slow check flash hil bench soak pictures clean

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	@echo "Installing panelctl into .venv, which takes about a minute ..."
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@

# They replace the standard library's types, so they are kept off the host's path.
$(STUBS): $(INSTALLED)
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt --upgrade --target $@ micropython-esp32-stubs
	@touch $@

demo: setup
	$(BIN)/panelctl demo --board '$(BOARD)'

# Tests spend most of their time waiting for a board, so there are more workers than cores.
test: setup
	$(BIN)/pytest -n 4 -m 'not slow'

test-slow: setup
	$(BIN)/pytest -n 4 -m slow

check: $(STUBS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --config-file firmware/mypy.ini
	$(BIN)/python scripts/cross_compile.py
	$(BIN)/python scripts/check_workflows.py

flash: setup
	$(BIN)/panelctl flash --board '$(BOARD)' $(if $(PORT),--port '$(PORT)') $(if $(CONFIG),--config '$(CONFIG)')

hil: setup
	@test -n '$(PORT)' || { echo 'Name the board: make hil PORT=/dev/ttyUSB0 BOARD=cyd'; exit 2; }
	rm -rf build/hil
	$(BIN)/pytest tests/device --panel-port='$(PORT)' --panel-board='$(BOARD)' \
		$(if $(CONFIG),--panel-config='$(CONFIG)') --panel-report=build/hil --junitxml=build/hil/junit.xml

bench: setup
	$(BIN)/panelctl bench

soak: setup
	$(BIN)/python scripts/soak.py

pictures: setup
	$(BIN)/python scripts/draw_screens.py
	$(BIN)/python scripts/draw_page.py

clean:
	rm -rf .venv build
