# ---- Going on where it stopped, consent and waiting ----

namespace=openshift-machine-api
poll=${CAPVGEN_POLL:-10}
limit=${CAPVGEN_WAIT:-3600}
has_consent=false
done_by_hand=' '
step_number=0
blocker=
review_again='Save the cluster, and make the steps anew with capvgen diff --cluster.'
is_waiting=false

# A subshell cannot end the script or set its variables, so it sends a signal.
trap 'exit 1' USR1
trap 'has_read_failed=true' USR2

stop() {
  printf '\nStopped: %s\n' "$1" >&2
  printf '%s\n' "${@:2}" 'Once that is put right, run this script again: it goes on where it stopped.' >&2
  kill -s USR1 $$
  exit 1
}

# Runs a command that only reads. Its failure is never taken for an answer: it stops the script, or
# makes a wait look again.
ask() {
  "$@" && return
  $is_waiting || stop "The cluster or vCenter could not be read, with: ${*:1:4}"
  kill -s USR2 $$
  return 1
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

get() {
  ask api get "$@"
}

# This is asked before each step, since another terminal may switch the kubeconfig's context.
check_cluster() {
  local found
  if ((step_number)); then wait_for 'the API server' read_cluster; else read_cluster; fi
  [[ ${found% *} == "$infra_id" ]] ||
    stop "This is the cluster ${found% *}, and the steps are for $infra_id." 'Log in to that cluster.'
  progress=${BASH_SOURCE[0]}.$steps_id-${found##*[ -]}.state
}

read_cluster() {
  found=$(get infrastructures.config.openshift.io cluster -o 'jsonpath={.status.infrastructureName} {.metadata.uid}')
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
  is_first_run=false is_complete=false recorded=$'started\n'
  [[ -f $progress ]] || is_first_run=true
  ! is_remembered complete || is_complete=true
  check_objects
  if $is_first_run; then
    printf '%s' "$recorded" >"$progress.new"
    mv "$progress.new" "$progress"
  elif $is_complete; then
    printf 'An earlier run has done all the steps. To make the same change anew, remove %s.\n' "$progress"
    exit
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

finish() {
  remember complete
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
  local deadline=$((SECONDS + limit)) said='' is_waiting=true
  until blocker='' has_read_failed=false && "${@:2}" && ! $has_read_failed; do
    if [[ -z $blocker ]] || $has_read_failed; then blocker='a call failed'; fi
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
