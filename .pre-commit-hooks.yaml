# Each hook looks at every cluster that git tracks, whichever file changed: a pool or context file
# bears on a cluster too, and two clusters can clash.
- id: capvgen-validate
  name: capvgen validate
  description: Point at every mistake in each install-config.
  entry: sh -c 'git ls-files -z ":(glob)**/capvgen.yaml" ":(glob)**/install-config.yaml" | xargs -0 -r capvgen validate "$@"' --
  language: rust
  files: \.(ya?ml|json|lock)$
  pass_filenames: false
- id: capvgen-generate
  name: capvgen generate
  description: Bring the committed manifests up to date.
  entry: sh -c 'git ls-files -z ":(glob)**/capvgen.yaml" ":(glob)**/install-config.yaml" | xargs -0 -r capvgen generate "$@"' --
  language: rust
  files: \.(ya?ml|json|lock)$
  pass_filenames: false
- id: capvgen-diff
  name: capvgen diff
  description: Fail if the committed manifests are stale.
  entry: sh -c 'git ls-files -z ":(glob)**/capvgen.yaml" ":(glob)**/install-config.yaml" | xargs -0 -r capvgen diff "$@"' --
  language: rust
  files: \.(ya?ml|json|lock)$
  pass_filenames: false
