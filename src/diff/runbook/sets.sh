# ---- MachineSets ----

replicas_of() {
  local count
  count=$(field "$1" '{.spec.replicas}') || return
  echo "${count:-0}"
}

# While its bounds are equal, an autoscaler can do nothing. A later line of the step gives it its own.
suspend_autoscaler() {
  [[ -z $1 ]] || patch_if_present "autoscaler/$1" "{\"spec\":{\"minReplicas\":$2,\"maxReplicas\":$2}}"
}

# The arguments are the set, the count, and its autoscaler if it has one.
scale() {
  [[ $2 =~ ^[0-9]+$ ]] || stop "$1 cannot be scaled to '$2'."
  suspend_autoscaler "${3-}" "$2"
  patch_object "$1" "{\"spec\":{\"replicas\":$2}}"
}

# A set that was applied with `replicas` falls back to one machine when it is applied without.
forget_replicas() {
  local applied
  applied=$(field "$1" '{.metadata.annotations.kubectl\.kubernetes\.io/last-applied-configuration}')
  [[ -z $applied ]] || manifest "$1" | api apply set-last-applied -f -
}

grow_set() {
  local count
  count=$(replicas_of "$1")
  ((count >= $2)) || scale "$1" "$2" "${3-}"
  wait_for "the machines of $1" has_its_machines "$1"
}

has_its_machines() {
  local count
  count=$(field "$1" '{.spec.replicas}') && are_running "$1" "${count:-0}"
}

is_marked() {
  local mark
  mark=$(field "machine/$1" '{.metadata.annotations.machine\.openshift\.io/delete-machine}')
  [[ $mark ]]
}

# Scales a set down to $3, and has it delete the Machine $2 and no other.
take_from_set() {
  local uid all other phase
  uid=$(field "machine/$2" '{.metadata.uid}')
  [[ $uid ]] || stop "The Machine $2 has gone meanwhile, so $1 would delete another."
  if ! is_marked "$2"; then
    all=$(machines_of "$1")
    while read -r other _ phase _; do
      [[ $phase == Deleting ]] || ! is_marked "$other" ||
        stop "The Machine $other is marked for deletion, and the set might take it in the place of $2." \
          'Take its annotation machine.openshift.io/delete-machine off.'
    done <<<"$all"
    api annotate machines.machine.openshift.io "$2" --overwrite machine.openshift.io/delete-machine=true
  fi
  scale "$1" "$3" "${4-}"
  wait_for "the Machine $2 to go" machine_is_gone "$2" "$uid"
}

# Records the Machines of a set that is to shrink. It loses no others.
record_members() {
  local all name uid
  $is_first_run || return 0
  all=$(machines_of "$1")
  while read -r name uid _; do
    [[ -z $name ]] || recorded+="member $uid"$'\n'
  done <<<"$all"
}

# Sets `name` to the recorded Machine that a smaller set loses: one that is marked, or is not running,
# or else as its policy says.
choose_machine() {
  local all policy other uid phase unwell=''
  all=$(machines_of "$1")
  policy=$(field "$1" '{.spec.deletePolicy}')
  name=''
  while read -r other uid phase _; do
    is_remembered member "$uid" || continue
    if is_marked "$other"; then name=$other && return; fi
    [[ $phase == Running ]] || unwell=$other
    [[ $name && $policy == Oldest ]] || name=$other
  done <<<"$all"
  name=${unwell:-$name}
  [[ $name || -z $all ]] || stop "$1 is still too large, and has no Machine left that the first run recorded." "$review_again"
}

has_no_surplus() {
  local all count
  all=$(machines_of "$1") && count=$(field "$1" '{.spec.replicas}') || return
  [[ $all != *' Deleting '* && $(printf '%s' "$all" | grep -c .) -le ${count:-0} ]] || blocked 'it is deleting a Machine'
}

has_at_most() {
  local count
  count=$(replicas_of "$1") && ((count <= $2))
}

shrink_set() {
  local count name
  exists "$1" || return 0
  while true; do
    wait_for "$1" has_no_surplus "$1"
    count=$(replicas_of "$1")
    ((count > $2)) || return 0
    suspend_autoscaler "${3-}" "$count"
    choose_machine "$1"
    if [[ $name ]]; then
      await_health "machine/$name"
      confirm "This deletes the Machine $name and its VM."
      take_from_set "$1" "$name" $((count - 1)) "${3-}"
    else
      scale "$1" "$2" "${3-}"
    fi
  done
}

# Deleting a set would take all its machines at once.
delete_empty_set() {
  has_at_most "$1" 0 || stop "$1 has been given machines again."
  delete_object "$1"
}

# Replaces the recorded Machines of $2, which is the set $1 or one of its Machines. The new one comes first.
replace_in_set() {
  local name uid count
  count=$(recall replicas "$step_number")
  if [[ -z $count ]]; then
    find_recorded "$2" || return 0
    count=$(replicas_of "$1")
    remember replicas "$step_number" "$count"
  fi
  while find_recorded "$2"; do
    # A run that got as far as scaling down must not scale up again for the same Machine.
    if ! is_remembered surged "$uid"; then
      await_health "machine/$name"
      confirm "This replaces the Machine $name, and deletes its VM."
      scale "$1" $((count + 1)) "${3-}"
      wait_for "the new machine of $1" are_running "$1" $((count + 1))
      await_health "machine/$name"
      remember surged "$uid"
    fi
    take_from_set "$1" "$name" "$count" "${3-}"
  done
  has_at_most "$1" "$count" || stop "An old Machine of $1 went by other hands, so the set has one too many." "Scale it to $count."
}
