- id: holdfast-check
  name: Holdfast records still match the code
  description: Follows code that moved, and fails when this commit casts doubt on a record.
  entry: holdfast check --since HEAD --fix --fail-on doubted
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
