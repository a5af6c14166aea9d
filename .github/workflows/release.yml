name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: release/version "$GITHUB_REF_NAME"
      - run: rustup default 1.95
      - run: pipx run --spec 'maturin>=1.9,<2' maturin sdist --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: sdist
          path: dist

  build:
    needs: source
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup default 1.95 && rustup target add ${{ matrix.target }}
      - run: pip install 'maturin>=1.9,<2' wheel
      - run: release/build ${{ matrix.target }}
      - name: Install the wheel and run it
        # The runner's Python is for Apple's own processors.
        if: matrix.target != 'x86_64-apple-darwin'
        run: |
          pip install dist/*.whl
          cd "$RUNNER_TEMP"
          famfile spawn a "Try the wheel"
          famfile close a "It runs"
          famfile check --strict
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  github:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v8
        with:
          path: built
      - name: Pack the programs, and add checksums
        run: |
          mv built/sdist dist
          cd dist
          ../release/pack ../built "$(git rev-parse HEAD)"
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  # The last two jobs are off until the owner has taken the steps in CONTRIBUTING.md.
  pypi:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1

  crates-io:
    if: vars.PUBLISH_TO_CRATES_IO == 'true'
    needs: github
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - id: auth
        uses: rust-lang/crates-io-auth-action@v1
      - run: cargo publish --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ steps.auth.outputs.token }}
