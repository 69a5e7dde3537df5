name: faultrank
description: Comments on a pull request with what to review first in its Java and C++, and what to check there.

inputs:
  path:
    description: The source tree. Check it out with fetch-depth 0.
    default: .
  coverage:
    description: Reports of JaCoCo, lcov or Cobertura, with one path or glob to a line.
    default: ""
  comment:
    description: Whether to comment. It needs the permission pull-requests write.
    default: "true"
  sarif:
    description: Whether to upload the findings to code scanning. It needs security-events write and actions read.
    default: "false"
  fail-on-hazards:
    description: Whether to fail if the change brought in a hazard. The comment and SARIF are published first.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Without -I, Python would import from the checkout.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/faultrank"
        python="$RUNNER_TEMP/faultrank/bin/python"
        if [[ $RUNNER_OS == Windows ]]; then python="$RUNNER_TEMP/faultrank/Scripts/python.exe"; fi
        "$python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    # A pull request can read the caches of its base branch, so a run on each push there spares it most of the work.
    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/faultrank-cache
        key: faultrank-${{ runner.os }}-${{ inputs.path }}-${{ github.sha }}
        restore-keys: |
          faultrank-${{ runner.os }}-${{ inputs.path }}-${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
          faultrank-${{ runner.os }}-${{ inputs.path }}-

    - name: Review
      id: review
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        FAULTRANK_CACHE: ${{ runner.temp }}/faultrank-cache
        TREE: ${{ inputs.path }}
        COVERAGE: ${{ inputs.coverage }}
        SARIF: ${{ inputs.sarif }}
        FAIL_ON_HAZARDS: ${{ inputs.fail-on-hazards }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        "$PYTHON" -I "$GITHUB_ACTION_PATH/tools/action_review.py"

    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        MARKER: <!-- faultrank ${{ inputs.path }} -->
      run: |
        # Every workflow comments as the same user, so only the marker tells which comment is this one's.
        issues="repos/$GITHUB_REPOSITORY/issues"
        ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id'
        { echo "$MARKER"; echo; cat "$RUNNER_TEMP/faultrank.md"; } > "$RUNNER_TEMP/faultrank-comment.md"
        post() {
          ids=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours") || return
          target=(--method POST "$issues/$NUMBER/comments")
          if [[ $ids ]]; then target=(--method PATCH "$issues/comments/${ids%%$'\n'*}"); fi
          gh api "${target[@]}" --field "body=@$RUNNER_TEMP/faultrank-comment.md" --silent
        }
        post || echo "::warning::faultrank could not comment, so its review is in the job's summary only." \
          "It needs pull-requests: write, which a fork's pull request never has."

    # A merge queue deletes its branch, and an upload for a branch that is gone fails.
    - if: inputs.sarif == 'true' && !startsWith(github.ref, 'refs/heads/gh-readonly-queue/')
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/faultrank.sarif
        category: faultrank-${{ inputs.path }}

    - name: Fail on new hazards
      if: steps.review.outputs.new-hazards == 'true'
      shell: bash
      run: |
        echo "::error::This change brought in a hazard, which the log above lists." \
          "Fix it, or silence it with the comment: // faultrank: ignore RULE reason"
        exit 1
