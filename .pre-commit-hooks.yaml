# Each hook looks at every cluster that git tracks, on every commit: a pool or context file bears on
# a cluster too, even when it is only deleted, and two clusters can clash.
- id: capvgen-validate
  name: capvgen validate
  description: Point at every mistake in each install-config.
  entry: sh -c 'git ls-files -z ":(glob)**/capvgen.yaml" ":(glob)**/install-config.yaml" | xargs -0 -r capvgen validate "$@"' --
  language: rust
  always_run: true
  pass_filenames: false
- id: capvgen-generate
  name: capvgen generate
  description: Bring the committed manifests up to date.
  entry: >-
    sh -c 'git ls-files -z ":(glob)**/capvgen.yaml" ":(glob)**/install-config.yaml" | xargs -0 -r capvgen "$0" "$@" &&
    ! git ls-files --others --exclude-standard ":(glob)**/.capvgen.lock" ":(glob)**/cluster-api/**/[01]*_*.yaml"
    ":(glob)**/openshift/99_openshift-*.yaml" ":(glob)**/gitops/machine*.yaml" ":(glob)**/gitops/kustomization.yaml"
    | sed "s/^/Generated, and not tracked; git add it: /" | grep .' generate
  language: rust
  always_run: true
  pass_filenames: false
- id: capvgen-diff
  name: capvgen diff
  description: Fail if the committed manifests are stale.
  entry: >-
    sh -c 'git ls-files -z ":(glob)**/capvgen.yaml" ":(glob)**/install-config.yaml" | xargs -0 -r capvgen "$0" "$@" &&
    ! git ls-files --others --exclude-standard ":(glob)**/.capvgen.lock" ":(glob)**/cluster-api/**/[01]*_*.yaml"
    ":(glob)**/openshift/99_openshift-*.yaml" ":(glob)**/gitops/machine*.yaml" ":(glob)**/gitops/kustomization.yaml"
    | sed "s/^/Generated, and not tracked; git add it: /" | grep .' diff
  language: rust
  always_run: true
  pass_filenames: false
