name: Model gate

on:
  pull_request:
    paths: ["evals/**"]
  schedule:
    - cron: "17 3 * * 1"   # every Monday
  workflow_dispatch:

permissions:
  contents: read

# One run at a time for a branch, so that no reply is paid for twice.
concurrency:
  group: model-gate-${{ github.ref }}

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # requirements-evals.txt names gin-eval by its git URL or its wheel.
      - run: pip install -r requirements-evals.txt

      - name: Restore recordings
        uses: actions/cache/restore@v4
        with:
          path: cassettes
          key: cassettes-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: cassettes-
      - name: Put committed recordings back over cached ones
        run: git checkout -- .

      - name: Play
        # With exec, a cancellation reaches pytest. The limit leaves time to save what was bought.
        run: exec pytest "$GATE" -n 8 --junitxml=reports/junit.xml
        timeout-minutes: 330
        env:
          # A pull request gets the quick gate. The gate on games takes hours, and has the last word.
          GATE: ${{ github.event_name == 'pull_request' && 'evals/quick-gate.yaml' || 'evals/gate.yaml' }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      # always() keeps cassettes and journals after a failure or a cancellation too.
      - name: Save recordings
        if: always()
        uses: actions/cache/save@v4
        with:
          path: cassettes
          key: cassettes-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Keep recordings and report
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: gin-eval-${{ github.run_attempt }}
          path: |
            cassettes
            reports
      - name: Show the verdict
        if: always() && hashFiles('reports/summary.md') != ''
        run: cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
