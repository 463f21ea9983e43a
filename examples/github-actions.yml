# Copy to .github/workflows/accsim.yml, and set the repository variable ACCSIM_GIT to the URL of accsim's repository.
name: accsim
on: [push, pull_request]

jobs:
  accsim:
    runs-on: ubuntu-latest
    # The image needs Rust, and a Debian release that packages flang-22.
    container: rust:bookworm
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v7
      - run: apt-get update && apt-get install --yes flang-22
      - run: cargo install --locked --git "$ACCSIM_GIT" accsim
        env:
          ACCSIM_GIT: ${{ vars.ACCSIM_GIT }}
      - run: accsim test tests --sarif accsim.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: accsim.sarif
