# A tag such as v1.2.0 publishes the binaries and the image. Started by hand, it builds and tries them, and publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu on offer, since a binary needs the glibc that it was built with.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          # A designer's machine may lack the Visual C++ runtime.
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v5
      - name: Build
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
          cargo install --locked --path . --target "$TARGET" --root out
      - name: Make a world, test it and play in it
        run: |
          out/bin/dormouse new farm
          out/bin/dormouse test farm
          out/bin/dormouse serve farm --database farm.db &
          trap 'kill $!' EXIT
          curl --fail --silent --retry 30 --retry-delay 1 --retry-all-errors http://127.0.0.1:8080/healthz
          out/bin/dormouse bots http://127.0.0.1:8080 --count 5 --seconds 3
      - name: Pack
        run: |
          mkdir dist
          cp LICENSE README.md out/bin
          cd out/bin
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "../../dist/dormouse-$TARGET.zip" ./*
          else
            tar -czf "../../dist/dormouse-$TARGET.tar.gz" ./*
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*

  image:
    needs: binary
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
      - name: Build, and play through the compose file's proxy
        run: |
          docker compose up --build --wait
          curl --fail --silent --retry 30 --retry-delay 1 --retry-all-errors http://127.0.0.1:8080/healthz
          docker compose exec -T dormouse dormouse bots http://proxy:8080 --count 5 --seconds 3
          docker compose exec -T dormouse git --version
      - name: Publish
        if: github.event_name == 'push'
        env:
          TOKEN: ${{ github.token }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for tag in "${GITHUB_REF_NAME#v}" latest; do
            docker tag dormouse-dormouse "$image:$tag"
            docker push "$image:$tag"
          done

  release:
    if: github.event_name == 'push'
    needs: [binary, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum dormouse-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" dormouse-* SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
