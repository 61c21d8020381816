# Runs the device tests on a board that is plugged into a self-hosted runner labelled esp32.
# It is skipped until these repository variables are set:
#
#   HIL_PORT    the board's serial port, such as /dev/ttyUSB0
#   HIL_BOARD   its name from `panelctl boards`; if unset, what it was last flashed as
#   HIL_CONFIG  the absolute path of a device.toml on the runner, whose mqtt.host is the runner
#
# No pull request starts it, because a job here runs code on your machine and your network.
# A fork's pull request can still bring a workflow of its own. In the repository's Actions
# settings, require approval for all outside contributors.
name: Real board

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

# There is one board, and a run is left to finish with it.
concurrency:
  group: hardware
  cancel-in-progress: false

jobs:
  hil:
    if: vars.HIL_PORT != ''
    runs-on: [self-hosted, linux, esp32]
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Flash the board and test it
        env:
          PORT: ${{ vars.HIL_PORT }}
          BOARD: ${{ vars.HIL_BOARD }}
          CONFIG: ${{ vars.HIL_CONFIG }}
        run: make hil PORT="$PORT" BOARD="$BOARD" CONFIG="$CONFIG"
      - name: Keep the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: hil
          path: build/hil/
