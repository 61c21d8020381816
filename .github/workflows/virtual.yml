name: Virtual board

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: virtual-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  suite:
    runs-on: ubuntu-24.04 # the virtual board needs Linux on x86-64
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11" # the oldest that panelctl supports
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Run the checks and the tests
        run: bash .ci/run
      - name: Keep the reports and screenshots
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: virtual
          path: |
            build/**/*.xml
            build/**/*.png
            build/hil/
          if-no-files-found: ignore
