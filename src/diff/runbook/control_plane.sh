# ---- The control plane, under its ControlPlaneMachineSet ----

confirm_roll() {
  local name uid master names=
  for master; do
    if find_recorded "$master"; then names+=" $name"; fi
  done
  [[ -z $names ]] || confirm "The operator will replace these, one at a time, and delete their VMs:$names."
}

# Sees one control-plane machine replaced. The operator starts by itself if the Machine differs from
# what the set now says, unless its strategy is OnDelete.
replace_master() {
  local name uid strategy all
  if find_recorded "$1" && ! is_being_deleted "$name"; then
    strategy=$(field controlplanemachineset/cluster '{.spec.strategy.type}')
    all=$(machines_of "$1")
    if [[ $all != *$'\n'* ]] && { [[ $strategy == OnDelete ]] || { [[ ${2-} == by-deleting ]] && is_new "$1" "machine/$name"; }; }; then
      wait_for 'the other control-plane machines' other_masters_are_running "$name"
      await_health "$1"
      await_etcd
      confirm "This deletes the control-plane Machine $name and its VM."
      if find_recorded "$1"; then api delete machines.machine.openshift.io "$name" --wait=false; fi
    fi
  fi
  wait_for "the replacement of $1" is_replaced "$1"
  await_etcd
}

other_masters_are_running() {
  local others
  others=$(masters | awk -v own="$1" '$1 != own && $3 != "Running" { printf " %s (%s)", $1, $3 }') || return
  [[ -z $others ]] || blocked "not running:$others"
}

is_replaced() {
  local all old
  bind_master_claims || return
  all=$(machines_of "$1") || return
  old=$(recall old "$1")
  if [[ $old && $all == "$old "* ]]; then
    other_masters_are_running "${old% *}" || return
    machine_is_gone "${old% *}" "${old#* }" || return
  fi
  are_running "$1" 1 || return
  is_new "$1" "$1" || blocked 'the Machine does not have the new values'
}

# The operator chooses the order, so whichever new Machine waits for an address gets it, once the cluster is well.
bind_master_claims() {
  local all name phase
  all=$(masters) || return
  while read -r name _ phase _; do
    [[ $phase == Provisioning ]] || continue
    is_new "master/${name##*-}" "machine/$name" || continue
    other_nodes_are_ready "master/${name##*-}" && etcd_is_well && bind_claims "master/${name##*-}" "$name" || return
  done <<<"$all"
}

# The argument is active, on-delete, inactive or none.
control_plane_set_is() {
  local found
  found=$(field controlplanemachineset/cluster '{.spec.state} {.spec.strategy.type}') || return
  case $1 in
    active) [[ $found == Active* && $found != *OnDelete ]] ;;
    on-delete) [[ $found == 'Active OnDelete' ]] ;;
    *) [[ $found != Active* ]] ;;
  esac
}
