name: proxy
on: [push, pull_request]
permissions:
  contents: read
jobs:
  manifests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: npm run synth
      - run: npm run check
      # The base is synthesized with its own packages, so that an upgrade which changes the output shows too.
      # To fail on a change that replaces nodes or does not reach them, add --fail-on not-delivered.
      - name: Show which nodes the change replaces
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" "$BASE"
          if [ -f "$RUNNER_TEMP/base/package-lock.json" ]; then
            (cd "$RUNNER_TEMP/base" && npm ci && npm run synth)
            npx cdk8s-noproxy diff "$RUNNER_TEMP/base/dist" dist --format markdown >> "$GITHUB_STEP_SUMMARY"
          fi
