# ---- Machines that the user makes ----

given_url=${GOVC_URL-}
given_url=${given_url#*://}
given_username=${GOVC_USERNAME-}
given_password=${GOVC_PASSWORD-}

# Sets `vm` and `vm_node`, and points govc at the VM's vCenter. The arguments are the Node's name, the VM's
# path, its datacenter, and its vCenter with any port. The login is found as in the govc export.
use_vm() {
  local host=${given_url##*@} suffix username password login
  command -v govc >/dev/null || stop 'govc is not installed.'
  login=${given_url%"$host"} host=${host%%/*}
  [[ $host == "$4":* ]] || host=$4
  suffix=$(printf '%s' "${4%:*}" | tr '[:lower:]' '[:upper:]' | tr -c '[:alnum:]' _)
  username=GOVC_USERNAME_$suffix password=GOVC_PASSWORD_$suffix
  export GOVC_URL=$login$host GOVC_USERNAME=${!username-$given_username} GOVC_PASSWORD=${!password-$given_password}
  # govc reads each part of a path as a glob.
  GOVC_DATACENTER=$(printf '%s\n' "$3" | sed 's/[][*?\\]/\\&/g')
  export GOVC_DATACENTER
  vm=$(printf '%s\n' "$2" | sed 's/[][*?\\]/\\&/g')
  vm_node=$1
}

vm_property() {
  ask govc object.collect -s "$vm" "$1"
}

# Prints the VM's UUID, or nothing if there is no such VM.
vm_uuid() {
  local found
  found=$(ask govc vm.info "$vm") || return
  printf '%s\n' "$found" | awk '$1 == "UUID:" { print tolower($2) }'
}

vm_exists() {
  local uuid
  uuid=$(vm_uuid)
  [[ $uuid ]]
}

# Stops unless the VM is that of its Node, and records it if it is to be deleted.
check_vm() {
  local uuid provider node
  $is_first_run || return 0
  uuid=$(vm_uuid)
  provider=$(field "node/$vm_node" '{.spec.providerID}' | tr '[:upper:]' '[:lower:]')
  if [[ -z $uuid ]]; then
    [[ ${1-} && -z $(node_named "$vm_node") ]] || stop "There is no VM $vm." 'Correct the folder or the name in the files, or move the VM.'
    return
  fi
  node=$(node_named "$vm_node")
  [[ $node ]] || is_off ||
    stop "The VM $vm runs, and no Node is named $vm_node, so nothing could be drained." \
      'If its Node has another name, make the steps with --cluster. If it has none, shut the VM down.'
  [[ -z $provider || $provider == *"$uuid" ]] || stop "The VM $vm is not that of the Node $vm_node."
  if [[ ${1-} == always ]] || { [[ ${1-} ]] && ! vm_shows "$1"; }; then
    recorded+="vm $vm_node $uuid"$'\n'
  fi
}

vm_shows() {
  local devices mac
  [[ $1 == macs=* ]] || { node_shows "$vm_node" "$1"; return; }
  devices=$(ask govc device.info -vm "$vm")
  for mac in ${1#*=}; do [[ $devices == *"$mac"* ]] || return; done
}

# The arguments are the CPUs and the memory on the old side, and on the new.
expect_size() {
  local size
  ! $is_complete || set -- "$2" "$2"
  size="$(vm_property config.hardware.numCPU) $(vm_property config.hardware.memoryMB)"
  [[ $size == "$1" || $size == "$2" ]] ||
    stop "The VM $vm matches neither side: its CPUs and memory are $size, and the review expected $1." "$review_again"
}

# A pod that its budget protects, or that no controller would make again, stops the drain.
drain_node() {
  local node
  node=$(node_named "$vm_node")
  [[ $node ]] || return 0
  [[ $(field "node/$node" '{.spec.unschedulable}') == true ]] || remember cordoned "$vm_node"
  oc adm drain "$node" --ignore-daemonsets --delete-emptydir-data --timeout="${limit}s" ||
    stop "The Node $node could not be drained; the lines above name the pods that block."
}

is_off() {
  local power
  power=$(vm_property runtime.powerState) || return
  [[ $power == poweredOff ]] || blocked "it is $power"
}

shut_down() {
  is_off || govc vm.power -s "$vm"
  wait_for "the VM $vm to shut down" is_off
}

# The arguments are the CPUs, the memory in MiB, and the cores per socket if they change.
resize_vm() {
  local size boot cores=()
  size="$(vm_property config.hardware.numCPU) $(vm_property config.hardware.memoryMB)"
  [[ -z ${3-} ]] || size='' cores=(-e "cpuid.coresPerSocket=$3")
  if [[ $size != "$1 $2" ]] && ! is_remembered resized "$vm_node"; then
    if ! is_remembered stopped "$step_number"; then
      drain_node
      boot=$(boot_of_node)
      remember boot "$vm_node" "$boot"
      remember stopped "$step_number"
    fi
    shut_down
    govc vm.change -vm "$vm" -c "$1" -m "$2" ${cores[@]+"${cores[@]}"}
    remember resized "$vm_node"
  fi
  if is_off; then govc vm.power -on "$vm"; fi
  wait_for "the Node $vm_node" node_shows "$vm_node" "cpus=$1"
  wait_for "the Node $vm_node" node_shows "$vm_node" "memory=$2"
  wait_for "the Node $vm_node" is_back
  if is_remembered cordoned "$vm_node"; then oc adm uncordon "$(node_named "$vm_node")"; fi
}

boot_of_node() {
  field "node/$vm_node" '{.status.nodeInfo.bootID},{.status.capacity.cpu},{.status.capacity.memory}'
}

# A Node stays Ready for a while after its VM stops, so only a new boot shows that it is back.
is_back() {
  local boot
  boot=$(boot_of_node) || return
  ! is_remembered boot "$vm_node" "$boot" || blocked 'it has not booted again' || return
  node_is_ready "$vm_node"
}

# A drain does not wait for volumes to be detached, and destroying a VM deletes the disks that it has.
has_no_volumes() {
  local node volumes
  node=$(node_named "$vm_node") || return
  [[ $node ]] || return 0
  volumes=$(field "node/$node" '{.status.volumesAttached[*].name}') || return
  [[ -z $volumes ]] || blocked "it still has $volumes"
}

# The VM goes before its Node, which it would otherwise register again.
destroy_vm() {
  local uuid node
  uuid=$(vm_uuid)
  if [[ $uuid ]]; then
    if ! is_remembered vm "$vm_node" "$uuid"; then
      [[ ${1-} != for-good ]] || stop "$vm is not the VM that the first run recorded, and is left alone." "$review_again"
      echo "  $vm is as planned already, and is left alone."
      return
    fi
    confirm "This drains the Node $vm_node and deletes its VM."
    drain_node
    wait_for "the volumes of the Node $vm_node to be detached" has_no_volumes
    shut_down
    govc vm.destroy "$vm"
  fi
  node=$(node_named "$vm_node")
  if [[ $node && $(recall vm "$vm_node") ]]; then api delete node "$node" --ignore-not-found; fi
}

# A node asks for a client certificate, and then for a serving one. Only this node's requests are approved.
join_node() {
  wait_for "the Node $1" has_joined "$1"
}

has_joined() {
  local all request signer requester approval subject is_served=false
  all=$(get csr -o 'jsonpath={range .items[*]}{.metadata.name} {.spec.signerName} {.spec.username} {.status.conditions[*].type}{"\n"}{end}') || return
  while read -r request signer requester approval; do
    case $signer in
      kubernetes.io/kube-apiserver-client-kubelet)
        [[ -z $approval && $requester == system:serviceaccount:openshift-machine-config-operator:node-bootstrapper ]] || continue
        subject=$(ask api describe csr "$request" | awk '$1 $2 == "CommonName:" { print $3 }') || return
        ;;
      kubernetes.io/kubelet-serving) subject=$requester ;;
      *) continue ;;
    esac
    [[ $subject == "system:node:$1" || $subject == "system:node:$1.$domain" ]] || continue
    if [[ -z $approval ]]; then
      oc adm certificate approve "$request" --request-timeout=60s || return
      remember approved "$1"
    fi
    [[ $signer != */kubelet-serving || $approval == *Denied* ]] || is_served=true
  done <<<"$all"
  node_is_ready "$1" || return
  # A Node that was let in by hand, or before this run, may have no request left to see.
  $is_served || ! is_remembered approved "$1" || blocked 'it has not asked for a serving certificate'
}
