# A tag such as v0.3.0 makes a draft release. Nothing is sent to PyPI, crates.io or a registry.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, packages: archive wheel image crate}
          - {runner: ubuntu-24.04-arm, packages: archive wheel image}
          - {runner: macos-15, packages: archive wheel}
          - {runner: macos-15-intel, packages: archive wheel}
          - {runner: windows-2025, packages: archive wheel}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Hold the tag to the version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Install valgrind, by which the link puts the code in order
        if: matrix.runner == 'ubuntu-24.04'
        run: sudo apt-get update && sudo apt-get install --yes valgrind
      - name: Build
        run: |
          pipx install 'maturin>=1.9,<2'
          packaging/build ${{ matrix.packages }}
      - name: Run the main job from the archive
        run: |
          mkdir unpacked
          tar -xzf dist/*.tar.gz --strip-components 1 -C unpacked
          unpacked/capvgen generate unpacked/examples/demo --infra-id demo-x7k2p --stdout > written.yaml
          awk '/^# Source:/ { keep = /machines\/10_/; if (keep) print "---" } keep && !/^---$/' \
            fixtures/reference/static-ipv4/4.21-4.22.yaml | diff - written.yaml
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist
  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md dist/*
