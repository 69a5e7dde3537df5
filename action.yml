name: faultrank
description: Comments on a pull request with what to review first in its Java and C++, and what to check there.

inputs:
  path:
    description: The source tree. Check it out with fetch-depth 0.
    default: .
  coverage:
    description: Reports of JaCoCo, lcov or Cobertura, one to a line.
    default: ""
  comment:
    description: Whether to comment. It needs the permission pull-requests write.
    default: "true"
  sarif:
    description: Whether to upload the findings to code scanning. It needs security-events write and actions read.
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
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Without -I, Python would import from the checkout.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/faultrank"
        "$RUNNER_TEMP/faultrank/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    # A pull request can read the caches of its base branch, so a run on each push there spares it most of the work.
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/faultrank-cache
        key: faultrank-${{ runner.os }}-${{ inputs.path }}-${{ github.sha }}
        restore-keys: |
          faultrank-${{ runner.os }}-${{ inputs.path }}-${{ github.event.pull_request.base.sha }}
          faultrank-${{ runner.os }}-${{ inputs.path }}-

    - name: Review
      shell: bash
      env:
        TREE: ${{ inputs.path }}
        COVERAGE: ${{ inputs.coverage }}
        SARIF: ${{ inputs.sarif }}
      run: |
        export FAULTRANK_CACHE="$RUNNER_TEMP/faultrank-cache"
        # A push is compared with itself. That fills the cache, and gives code scanning a base with no findings.
        since=${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}
        review=("$RUNNER_TEMP/faultrank/bin/faultrank" diff --since "${since:-HEAD}")
        while IFS= read -r report; do
          if [[ $report ]]; then review+=(--coverage "$report"); fi
        done <<< "$COVERAGE"
        "${review[@]}" -o "$RUNNER_TEMP/faultrank.md" -- "$TREE"
        if [[ $SARIF == true ]]; then "${review[@]}" -o "$RUNNER_TEMP/faultrank.sarif" -- "$TREE"; fi
        if [[ $since ]]; then cat "$RUNNER_TEMP/faultrank.md" >> "$GITHUB_STEP_SUMMARY"; fi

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

    - if: inputs.sarif == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/faultrank.sarif
        category: faultrank-${{ inputs.path }}
