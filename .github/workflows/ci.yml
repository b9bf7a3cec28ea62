name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      # A default container denies perf events, tracing and namespaces, whose tests would be skipped.
      options: --privileged --init
    steps:
      # Without git, the checkout is a plain download, and scripts/lint cannot list its files.
      - name: Install git
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - run: .ci/run
      - run: scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/packages
          if-no-files-found: error
