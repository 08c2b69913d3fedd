# ---- Going on where it stopped, consent and waiting ----

namespace=openshift-machine-api
poll=${CAPVGEN_POLL:-10}
limit=${CAPVGEN_WAIT:-3600}
has_consent=false
done_by_hand=' '
step_number=0
blocker=
review_again='Save the cluster, and make the steps anew with capvgen diff --cluster.'

stop() {
  printf '\nStopped: %s\n' "$1" >&2
  printf '%s\n' "${@:2}" 'Once that is put right, run this script again: it goes on where it stopped.' >&2
  exit 1
}

read_arguments() {
  while (($#)); do
    case $1 in
      --yes) has_consent=true ;;
      --done=*) done_by_hand+="${1#*=} " ;;
      --done) done_by_hand+="${2?--done needs the number of a step} " && shift ;;
      *) echo "Usage: $0 [--yes] [--done N]..." >&2 && exit 2 ;;
    esac
    shift
  done
  done_by_hand=${done_by_hand//,/ }
  [[ $limit =~ ^[0-9]+$ ]] || stop 'CAPVGEN_WAIT must be a number of seconds.'
  [[ -f ${BASH_SOURCE[0]-} ]] || stop 'This script keeps its progress beside itself. Save it to a file, and run that.'
  command -v oc >/dev/null || stop 'oc is not installed.'
}

# Reads or changes an object. The limit keeps a dead connection from outlasting a wait.
api() {
  oc --namespace "$namespace" --request-timeout=60s "$@"
}

# This is asked before each step, since another terminal may switch the kubeconfig's context.
check_cluster() {
  local found
  wait_for 'the API server' read_cluster
  [[ ${found% *} == "$infra_id" ]] ||
    stop "This is the cluster ${found% *}, and the steps are for $infra_id." 'Log in to that cluster.'
  progress=${BASH_SOURCE[0]}.$steps_id-${found##*[ -]}.state
}

read_cluster() {
  found=$(api get infrastructure cluster -o 'jsonpath={.status.infrastructureName} {.metadata.uid}') ||
    { ((step_number)) || stop 'The Infrastructure could not be read.' 'Log in to the cluster.'; return 1; }
}

remember() {
  printf '%s\n' "$*" >>"$progress"
}

# Prints the rest of each remembered line that starts with these words.
recall() {
  [[ ! -f $progress ]] || start="$* " awk 'index($0 " ", ENVIRON["start"]) == 1 {
    print substr($0, length(ENVIRON["start"]) + 1)
  }' "$progress"
}

is_remembered() {
  [[ -f $progress ]] && grep -qxF -- "$*" "$progress"
}

# Only a first run that passes every check leaves a record, and it leaves the whole of it at once.
check_and_record() {
  is_first_run=false
  [[ -f $progress ]] || is_first_run=true
  recorded=$'started\n'
  check_objects
  if $is_first_run; then
    printf '%s' "$recorded" >"$progress.new"
    mv "$progress.new" "$progress"
  fi
}

# Begins a step, and fails if an earlier run finished it.
step() {
  ((step_number == 0)) || is_remembered finished "$step_number" || remember finished "$step_number"
  step_number=$1
  if is_remembered finished "$1"; then
    printf 'Step %s is done: %s\n' "$1" "$2"
    return 1
  fi
  printf '\nStep %s: %s\n' "$1" "$2"
  step_title=$2
  check_cluster
}

is_done_by_hand() {
  [[ $done_by_hand != *" $step_number "* ]] || remember manual "$step_number"
  is_remembered manual "$step_number"
}

# The arguments say how the step is taken.
leave_to_a_person() {
  {
    printf '\nStep %s is manual: %s\n' "$step_number" "$step_title"
    printf '    %s\n' "$@"
    printf 'When it is done, run this script again with --done %s.\n' "$step_number"
  } >&2
  exit 3
}

# A later run checks each step anew, and still deletes no machine but those that were recorded.
finish() {
  grep -v '^\(finished\|replicas\|cordoned\) ' "$progress" >"$progress.new"
  mv "$progress.new" "$progress"
  printf '\nAll steps are done.\n'
}

confirm() {
  local answer
  ! $has_consent || return 0
  printf '%s Type yes to go on: ' "$1" >&2
  read -r answer || answer=
  [[ $answer == yes || $answer == y ]] || stop 'There is no consent to delete a VM.' 'Answer yes, or pass --yes.'
  check_cluster
}

# Runs a command until it succeeds. One that fails may leave the reason in `blocker`.
wait_for() {
  local deadline=$((SECONDS + limit)) said=
  until blocker= && "${@:2}"; do
    blocker=${blocker:-the cluster does not answer}
    ((SECONDS < deadline)) || stop "The wait for $1 ran out after $limit seconds: $blocker."
    [[ $blocker == "$said" ]] || printf '  Waiting for %s: %s.\n' "$1" "$blocker"
    said=$blocker
    sleep "$poll"
  done
}

blocked() {
  blocker=$1
  return 1
}
