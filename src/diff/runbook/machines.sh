# ---- Machines ----

# Records the UIDs of the Machines that are to be deleted. No others ever are.
# `always` takes any; `unless-new` spares one with the new values; a word such as cpus=8 spares one
# with the new values whose Node shows that word. A third argument names a replacement, which is spared too.
record() {
  local all name uid node
  $is_first_run || return 0
  all=$(machines_of "$1")
  # Of two control-plane Machines with one index, the younger is the replacement.
  [[ $1 != master/* ]] || all=${all%%$'\n'*}
  while read -r name uid _ node _; do
    [[ $name && $name != "${3-}" ]] || continue
    if [[ $2 != always ]] && is_new "$1" "machine/$name"; then
      if [[ $2 == unless-new ]] || node_shows "$node" "$2"; then continue; fi
    fi
    recorded+="old $1 $name $uid"$'\n'
  done <<<"$all"
}

# Sets `name` and `uid` to the first recorded Machine of a reference that still exists, and fails if none does.
find_recorded() {
  local found
  while read -r name uid; do
    [[ $name ]] || continue
    found=$(field "machine/$name" '{.metadata.uid}') || return
    [[ $found != "$uid" ]] || return 0
  done <<<"$(recall old "$1")"
  return 1
}

# Stops if a Machine has been given a value with which the Machine API would not destroy its VM.
check_not_stranded() {
  local old new claims found key name uid
  ! $is_complete || return 0
  if $is_first_run; then [[ $recorded == *$'\n'"old $1 "* ]]; else find_recorded "$1"; fi || return 0
  sides "$1"
  found=$(describe "$1")
  for key in "${@:2}"; do
    has "$found" "$key=$(value_of "$key" "${old[@]}")" ||
      stop "$1 has its new $key already. If its VM is the old one, deleting it would strand that VM." \
        "Put the old value back into the Machine: $(value_of "$key" "${old[@]}")" \
        "If the VM was replaced already, leave it: $review_again"
  done
}

is_being_deleted() {
  local since
  since=$(field "machine/$1" '{.metadata.deletionTimestamp}')
  [[ $since ]]
}

# The Machine API drains the Node and destroys the VM. Nothing here forces that, or removes a hook.
delete_machine() {
  local name uid
  if find_recorded "$1"; then
    if ! is_being_deleted "$name"; then
      confirm "This deletes the Machine $name and its VM."
      if find_recorded "$1"; then api delete machines.machine.openshift.io "$name" --wait=false; fi
    fi
    wait_for "the Machine $name to go" machine_is_gone "$name" "$uid"
  elif [[ ${2-} == for-good ]] && exists "$1"; then
    stop "$1 is not the Machine that the first run recorded, and is left alone." "To start afresh, remove $progress."
  fi
}

machine_is_gone() {
  local found
  found=$(field "machine/$1" '{.metadata.uid} {.spec.lifecycleHooks} {range .status.conditions[?(@.status=="False")]}{.type}: {.reason}. {end}{.status.providerStatus.conditions[?(@.status=="False")].reason}') || return
  [[ $found == "$2 "* ]] || return 0
  read -r _ found <<<"${found/ \{\}/}"
  blocked "it is still there${found:+, with these hooks and unmet conditions: ${found%.}}"
}

# An IPAddress of the installer's outlives its Machine, and nothing else would delete it.
release_addresses() {
  local name uid all address pools
  while read -r name uid; do
    [[ $name ]] || continue
    all=$(api get ipaddresses.ipam.cluster.x-k8s.io -o 'jsonpath={.items[?(@.spec.poolRef.apiGroup=="installer.openshift.io")].metadata.name}') || return 0
    for address in $all; do
      [[ $address == "$name"-claim-* ]] || continue
      pools=$(field "machine/$name" '{.spec.providerSpec.value.network.devices[*].addressesFromPools}')
      [[ -z $pools ]] || continue
      api delete ipaddresses.ipam.cluster.x-k8s.io "$address" --ignore-not-found --wait=false
    done
  done <<<"$(recall old "$1")"
}

# The arguments after the Machine are its addresses.
add_machine() {
  if ! exists "$1"; then
    wait_for 'its addresses' addresses_are_free "${@:2}"
    apply_object "$1"
  elif ! is_new "$1" "$1"; then
    stop "$1 is not as planned, and is not the Machine that the first run recorded." "To start afresh, remove $progress."
  fi
  wait_for "the Machine ${1#*/}" has_started "$1"
}

has_started() {
  bind_claims "$1" "${1#*/}" && are_running "$1" 1
}

# Succeeds if a reference has this many Machines, each Running and with a Ready Node. Failed is final.
# A Machine that is recorded for deletion need not be well.
are_running() {
  local all states name uid phase node count=0
  all=$(machines_of "$1") && states=$'\n'$(nodes) || return
  while read -r name uid phase node _; do
    [[ $name ]] || continue
    count=$((count + 1))
    if [[ $1 == machineset/* && $phase != Deleting ]] && grep -q "^old .* $uid\$" "$progress"; then
      continue
    elif [[ $phase == Failed ]]; then
      stop "The Machine $name has failed, which is final: $(field "machine/$name" '{.status.errorReason}')" \
        "See why with: oc -n $namespace describe machines.machine.openshift.io $name" 'Then delete it.'
    fi
    [[ $phase == Running ]] || blocked "the Machine $name is $phase, and not Running yet" || return
    [[ $states == *$'\n'"$node ready=True"* ]] || blocked "the Node $node is not Ready" || return
  done <<<"$all"
  ((count == $2)) || blocked "there are $count Machines, and not $2"
}

# A Machine that has waited long is tried again only after many minutes, or when it changes. It changes once:
# a second edit could come while the controller records its clone, which would leave it Provisioning for ever.
nudge() {
  api annotate machines.machine.openshift.io "$1" --overwrite capvgen/claims=bound >/dev/null
}

# Binds the claims of the Machine $2 to the addresses that `sides` has for $1. No controller serves the installer's pool.
bind_claims() {
  local old new claims index claim found address gateway has_bound=false
  sides "$1"
  for ((index = 0; index < ${#claims[@]}; index++)); do
    claim=$2-claim-0-$index
    read -r address gateway <<<"${claims[index]}"
    found=$(get ipaddressclaims.ipam.cluster.x-k8s.io "$claim" --ignore-not-found -o 'jsonpath={.spec.poolRef} {.status.addressRef.name}') || return
    [[ $found == ?*' ' ]] || continue
    addresses_are_free "${address%/*}" || return
    [[ -z $gateway ]] || gateway="gateway: '$gateway', "
    api apply -f - <<EOF || return
apiVersion: $ipam_api_version
kind: IPAddress
metadata: {name: "$claim"}
spec: {address: "${address%/*}", prefix: ${address#*/}, ${gateway}claimRef: {name: "$claim"}, poolRef: $found}
EOF
    api patch ipaddressclaims.ipam.cluster.x-k8s.io "$claim" --subresource=status --type=merge \
      --patch "{\"status\":{\"addressRef\":{\"name\":\"$claim\"}}}" || return
    has_bound=true
  done
  ! $has_bound || nudge "$2"
}

patch_machines() {
  local all name
  all=$(machines_of "$1")
  while read -r name _; do
    [[ -z $name ]] || patch_object "machine/$name" "$2"
  done <<<"$all"
}
