# The virtual board needs Linux, so here the tests that need one skip. What is left is the host's
# own work: the commands, the local platform, lists of identities and images.
name: Windows and macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  host:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: macos-latest
            mosquitto: brew install mosquitto
          - system: windows-latest
            mosquitto: choco install mosquitto --yes
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install Mosquitto
        run: ${{ matrix.mosquitto }}
      - name: Install panelctl
        run: python -m pip install -c constraints.txt -e .
      - name: Run the tests that need no virtual board
        run: python -m pytest tests/host/test_computers.py tests/host/test_identities.py tests/host/test_factory_image.py
