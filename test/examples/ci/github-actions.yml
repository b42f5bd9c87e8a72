# Save as .github/workflows/mpilint.yml. It expects mpilint's package in ci/.
name: mpilint
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: |
          apt-get update
          apt-get install -y build-essential cmake libopenmpi-dev ./ci/mpilint_*.deb
      - name: Check
        run: |
          cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
          mpilint check -p build --format=github
