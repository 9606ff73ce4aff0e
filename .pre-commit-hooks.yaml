- id: holdfast-check
  name: Holdfast records still match the code
  description: Follows code that moved, and fails when this commit changes or removes code that a record is anchored to.
  entry: holdfast check --since HEAD --fix --strict
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
