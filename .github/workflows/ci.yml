name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: 10.0.x
      - run: dotnet format --verify-no-changes
      # Tests that need a program that the runner lacks are skipped, each with its reason.
      - if: runner.os == 'Windows'
        run: |
          sqllocaldb start MSSQLLocalDB
          echo 'ASYNCBENCH_SQL_SERVER=Server=(localdb)\MSSQLLocalDB' >> "$GITHUB_ENV"
      - run: dotnet test
      - run: bash .ci/install-check
