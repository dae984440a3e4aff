name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The frozen app needs a glibc at least as new as the one that it was built on.
          - { os: ubuntu-latest, container: "buildpack-deps:bookworm" }
          - { os: windows-latest }
          - { os: macos-15 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      SIGN_MACOS: ${{ github.ref_type == 'tag' && secrets.MACOS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        if: runner.os != 'Linux' # in the container, uv fetches Python
        with:
          python-version-file: .python-version
      - uses: astral-sh/setup-uv@v7

      - name: Check and test
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test
        if: runner.os != 'Linux'
        run: uv run --locked pytest

      - name: Install X
        if: runner.os == 'Linux'
        run: apt-get install -y xvfb xauth
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress

      - name: Take the macOS certificate
        if: runner.os == 'macOS' && env.SIGN_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_PASSWORD }}
          IDENTITY: ${{ secrets.MACOS_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM: ${{ secrets.APPLE_TEAM }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
        run: |
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" build.keychain
          security default-keychain -s build.keychain
          security set-keychain-settings build.keychain
          security unlock-keychain -p "$PASSWORD" build.keychain
          security import "$RUNNER_TEMP/certificate.p12" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -s -k "$PASSWORD" build.keychain >/dev/null
          xcrun notarytool store-credentials inlier --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM" --password "$APPLE_PASSWORD"
          printf 'INLIER_MACOS_IDENTITY=%s\nINLIER_MACOS_NOTARY_PROFILE=inlier\n' "$IDENTITY" >>"$GITHUB_ENV"

      - name: Build and self-check
        env:
          INLIER_WINDOWS_SIGN: ${{ github.ref_type == 'tag' && runner.os == 'Windows' && secrets.WINDOWS_SIGN || '' }}
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} uv run --locked --group packaging python packaging/build.py
      - uses: actions/upload-artifact@v7
        with:
          name: inlier-${{ runner.os }}
          path: dist/*.*
          if-no-files-found: error
