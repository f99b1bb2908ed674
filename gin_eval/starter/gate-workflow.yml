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
        run: exec pytest "$GATE" -n 8 --gin-grade --junitxml=reports/junit.xml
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
      - name: Keep the summary
        if: always() && hashFiles('reports/summary.md') != ''
        uses: actions/upload-artifact@v4
        with:
          name: summary
          path: reports/summary.md
          overwrite: true
      - name: Show the verdict
        if: always() && hashFiles('reports/summary.md') != ''
        run: cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"

  # A job of its own, so that the pull request's code never runs with the right to write.
  comment:
    needs: gate
    # A fork's pull request may not comment. It has the verdict in the job's summary.
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        continue-on-error: true
        with:
          name: summary
      - name: Post the verdict, or update the last one
        continue-on-error: true   # The gate alone decides the check.
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          RUN: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        run: |
          test -f summary.md || echo "The gate gave no verdict. See the run's log." > summary.md
          { echo "<!-- gin-eval -->"; cat summary.md; echo; echo "[The run and its reports]($RUN)"; } > comment.md
          ours='.[] | select(.user.type == "Bot" and (.body | startswith("<!-- gin-eval -->"))) | .id'
          id=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$ISSUES/comments/$id" --field body=@comment.md
          else
            gh api --silent "$ISSUES/$NUMBER/comments" --field body=@comment.md
          fi
