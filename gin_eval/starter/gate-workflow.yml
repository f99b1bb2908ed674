# Gates each pull request against its base branch. Make the job `gate` a required check.
#
# What it costs, in answers to positions. No run spends more than the eval file's budget_usd.
#   A pull request that leaves the player as it is    nothing
#   One that changes it                               about 1,100 to 2,500, or fewer if it fails
#   A push that changes it                            the rest of the file's `count`, once
#   Monday's check for drift                          about 1,100 to 2,500
# `pytest evals/production.yaml --gin-no-gate --gin-estimate` prices the whole `count`.
name: Model gate

on:
  pull_request:   # With a filter on paths, a required check would wait for ever.
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * 1"   # Monday: ask the model afresh, in case it has changed behind its name.
    - cron: "17 3 * * 4"   # Thursday: buy nothing, but use the cache, which lasts for seven days.
  workflow_dispatch:

permissions:
  actions: read
  contents: read
  pull-requests: read

# One run at a time for a branch, so that no reply is paid for twice.
concurrency:
  group: model-gate-${{ github.ref }}

env:
  EVAL_FILE: evals/production.yaml

jobs:
  gate:
    runs-on: ubuntu-latest
    env:
      # Every run can read main's cache, but only a pull request can read its own.
      SCOPE: ${{ github.event_name == 'pull_request' && 'pull' || 'main' }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0   # The baseline is read from the base branch.
          persist-credentials: false

      - name: Restore main's recordings
        uses: actions/cache/restore@v6
        with:
          path: cassettes
          key: cassettes-main-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: cassettes-main-
      - name: Restore the pull request's recordings
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v6
        with:
          path: cassettes
          key: cassettes-pull-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: cassettes-pull-
      - name: Take over the recordings of the pull request that was merged
        if: github.event_name == 'push'
        continue-on-error: true   # Without them, those answers are bought again.
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          ours='.[] | select(.head.repo.id == .base.repo.id) | .head.sha'
          head=$(gh api "repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA/pulls" --jq "$ours" | head -n 1)
          test -n "$head" || exit 0
          run=$(gh run list --workflow "$GITHUB_WORKFLOW" --event pull_request --commit "$head" --json databaseId --jq '.[0].databaseId')
          gh run download "$run" --name recordings --dir "$RUNNER_TEMP/merged"
          mkdir -p cassettes
          cp -R "$RUNNER_TEMP/merged/." cassettes
      - name: Put committed recordings back over cached ones
        run: git checkout -- .

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # requirements-evals.txt names gin-eval by its git URL or its wheel.
      - name: Install
        run: pip install -r requirements-evals.txt

      - name: Play
        id: play
        timeout-minutes: 330   # This leaves time to save what was bought.
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          CHECK_FOR_DRIFT: ${{ github.event.schedule == '17 3 * * 1' || github.event_name == 'workflow_dispatch' }}
        # With exec, a cancellation reaches pytest.
        run: |
          if [ "$SCOPE" = pull ]; then
            exec pytest "$EVAL_FILE" -n 8 --gin-baseline-ref "origin/$GITHUB_BASE_REF"
          elif [ "$CHECK_FOR_DRIFT" = true ]; then
            exec pytest "$EVAL_FILE" -n 8 --gin-baseline-run default --gin-run "week-$(date -u +%G-%V)"
          else
            # This is the baseline of every later pull request.
            exec pytest "$EVAL_FILE" -n 8 --gin-no-gate
          fi

      # A save after a restore that never ran would hide every earlier recording.
      - name: Save recordings
        if: always() && steps.play.outcome != 'skipped' && hashFiles('cassettes/**') != ''
        uses: actions/cache/save@v6
        with:
          path: cassettes
          key: cassettes-${{ env.SCOPE }}-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Keep recordings
        if: always() && steps.play.outcome != 'skipped' && hashFiles('cassettes/**') != ''
        uses: actions/upload-artifact@v7
        with:
          name: recordings
          path: cassettes
          overwrite: true
      - name: Show the verdict
        if: always()
        env:
          IS_FORK: ${{ github.event.pull_request.head.repo.fork && github.event.pull_request.head.repo.full_name != github.repository }}
          OUTCOME: ${{ steps.play.outcome }}
        run: |
          mkdir -p reports
          cat reports/summary.md reports/*/summary.md > reports/verdict.md 2> /dev/null || true
          if [ ! -s reports/verdict.md ] && [ "$IS_FORK" = true ] && [ "$OUTCOME" = failure ]; then
            why="A fork gets no API keys, so a change to the player cannot be judged here. A maintainer can review this pull request and then push it to a branch of this repository."
            echo "::error::$why"
            echo "$why" > reports/verdict.md
          fi
          test -s reports/verdict.md || echo "The gate gave no verdict. See the run's log." > reports/verdict.md
          cat reports/verdict.md >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the report
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: reports
          overwrite: true

  # A job of its own, so that the pull request's code never runs with the right to write.
  comment:
    needs: gate
    # A fork's pull request may not comment. It has the verdict in the job's summary.
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: report
      - name: Post the verdict, or update the last one
        continue-on-error: true   # The gate alone decides the check.
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          RUN: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        run: |
          { echo "<!-- gin-eval -->"; cat verdict.md; echo; echo "[The run and its reports]($RUN)"; } > comment.md
          ours='.[] | select(.user.type == "Bot" and (.body | startswith("<!-- gin-eval -->"))) | .id'
          id=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$ISSUES/comments/$id" --field body=@comment.md
          else
            gh api --silent "$ISSUES/$NUMBER/comments" --field body=@comment.md
          fi
