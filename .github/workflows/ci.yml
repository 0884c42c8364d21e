# This workflow has not been run: see docs/reference/tested.md.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: Every check, on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20, cache: npm }
      - uses: mamba-org/setup-micromamba@v2
      - name: Let bubblewrap create namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - name: The in-host suite, in desktop VS Code
        run: xvfb-run --auto-servernum npm run test:electron

  other:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        node: [20, 22]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: "${{ matrix.node }}", cache: npm }
      - run: npm ci
      - run: npm start -- demo
      - run: npm start -- stop
      - name: The in-host suite, in desktop VS Code
        run: npm run test:electron
      # Windows runs only the fast tests: the others need signals, Bash or a sandbox.
      - run: npm run ${{ runner.os == 'Windows' && 'test:fast' || 'test' }}
      - if: runner.os != 'Windows'
        run: npm run test:slow
