# ---- Objects ----

# Sets `resource` and `name` for a reference such as machineset/NAME.
resolve() {
  name=${1#*/}
  case ${1%%/*} in
    machine | machineset | controlplanemachineset) resource=${1%%/*}s.machine.openshift.io ;;
    autoscaler) resource=machineautoscalers.autoscaling.openshift.io ;;
    failuredomain | vcenter) resource=infrastructures.config.openshift.io name=cluster ;;
    secret) resource=secrets ;;
    node) resource=nodes name=$(node_named "$name") ;;
    master) resource=machines.machine.openshift.io name=$(masters_at "$name" | awk 'NR == 1 { print $1 }') ;;
  esac
}

# Prints fields of an object, or nothing if it does not exist.
field() {
  local resource name
  resolve "$1" || return
  [[ -z $name ]] || get "$resource" "$name" --ignore-not-found -o "jsonpath=$2"
}

exists() {
  local uid
  uid=$(field "$1" '{.metadata.uid}')
  [[ $uid ]]
}

# Unlike `! exists`, this fails if the cluster does not answer.
is_absent() {
  local uid
  uid=$(field "$1" '{.metadata.uid}') && [[ -z $uid ]]
}

apply_object() {
  manifest "$1" | api apply -f -
}

create_object() {
  exists "$1" || manifest "$1" | api create -f -
}

patch_object() {
  local resource name
  resolve "$1"
  api patch "$resource" "$name" --type=merge --patch "$2"
}

patch_if_present() {
  if exists "$1"; then patch_object "$@"; else echo "  The cluster has no $1."; fi
}

delete_object() {
  local resource name
  resolve "$1"
  api delete "$resource" "$name" --ignore-not-found --wait=false
  wait_for "$1 to go" is_gone "$1"
}

is_gone() {
  local uid
  uid=$(field "$1" '{.metadata.uid}') || return
  [[ -z $uid ]] || blocked 'it still exists'
}

# Prints a line for each Machine that the arguments select, the oldest first: its name, UID, phase, Node and owner.
machines() {
  local columns='NAME:.metadata.name,UID:.metadata.uid,PHASE:.status.phase,NODE:.status.nodeRef.name'
  get machines.machine.openshift.io "$@" --ignore-not-found --no-headers --sort-by=.metadata.creationTimestamp \
    -o "custom-columns=$columns,DELETED:.metadata.deletionTimestamp,OWNER:.metadata.ownerReferences[0].name" |
    awk '{ print $1, $2, $5 == "<none>" ? $3 : "Deleting", $4, $6 }'
}

masters() {
  machines -l 'machine.openshift.io/cluster-api-machine-role in (master,control-plane)'
}

masters_at() {
  masters | awk -v end="-$1\$" '$1 ~ end'
}

# Prints the Machines that a reference stands for.
machines_of() {
  case $1 in
    machine/*) machines --field-selector "metadata.name=${1#*/}" ;;
    master/*) masters_at "${1#*/}" ;;
    controlplanemachineset/*) masters ;;
    machineset/*)
      local selector
      selector=$(field "$1" '{.spec.selector.matchLabels}' | tr -d '{}"' | tr : =) || return
      # Another set may have a like selector.
      [[ -z $selector ]] || machines -l "$selector" | awk -v set="${1#*/}" '$5 == set || $5 == "<none>"'
      ;;
  esac
}

# ---- Health ----

# Prints a line for each Node: its name, whether it is Ready, and its addresses.
nodes() {
  get nodes -o 'jsonpath={range .items[*]}{.metadata.name} ready={.status.conditions[?(@.type=="Ready")].status} {.status.addresses[*].address}{"\n"}{end}'
}

# A Node has its machine's name, perhaps with a domain.
node_named() {
  nodes | host=$1 awk '!found && index($1 ".", ENVIRON["host"] ".") == 1 { print $1; found = 1 }'
}

# Prints the names of the Nodes that a reference stands for.
nodes_of() {
  case $1 in
    node/*) node_named "${1#*/}" ;;
    *) machines_of "$1" | awk '$4 != "<none>" { print $4 }' ;;
  esac
}

# The argument, if there is one, is a machine whose own Node need not be Ready.
other_nodes_are_ready() {
  local own='' unready
  [[ -z ${1-} ]] || own=$(nodes_of "$1") || return
  unready=$(nodes | own=" ${own//$'\n'/ } " awk '$2 != "ready=True" && !index(ENVIRON["own"], " " $1 " ") { printf " %s", $1 }') || return
  [[ -z $unready ]] || blocked "not Ready:$unready"
}

etcd_is_well() {
  local found
  found=$(get clusteroperators.config.openshift.io etcd -o 'jsonpath=Available={.status.conditions[?(@.type=="Available")].status} Degraded={.status.conditions[?(@.type=="Degraded")].status}') || return
  [[ $found == 'Available=True Degraded=False' ]] || blocked "the etcd operator has $found"
}

# A step that has stopped its machine must go on to start it, however the cluster fares without it.
await_health() {
  is_remembered stopped "$step_number" || wait_for 'the other Nodes' other_nodes_are_ready "$@"
}

await_etcd() {
  is_remembered stopped "$step_number" || wait_for etcd etcd_is_well
}

addresses_are_free() {
  local all address holder
  all=$(nodes) || return
  for address; do
    holder=$(printf '%s\n' "$all" | awk -v address="$address" '{ for (i = 3; i <= NF; i++) if ($i == address) print $1 }')
    [[ -z $holder ]] || blocked "the Node $holder has $address" || return
  done
}

node_is_ready() {
  local found
  found=$(field "node/$1" '{.status.conditions[?(@.type=="Ready")].status}') || return
  [[ $found == True ]] || blocked "the Node $1 is not Ready"
}

# The arguments after the Node are a word of `sides`, such as cpus=8. A kernel keeps up to a tenth of the memory.
node_shows() {
  local found wanted=${2#*=}
  case $2 in
    cpus=*) found=$(field "node/$1" '{.status.capacity.cpu}') && [[ $found == "$wanted" ]] ;;
    addresses=*) found=$(field "node/$1" '{.status.addresses[*].address}') && [[ " $found " == *" $wanted "* ]] ;;
    memory=*)
      found=$(field "node/$1" '{.status.capacity.memory}') && awk -v found="$found" -v wanted="$wanted" 'BEGIN {
        mib = found * (found ~ /Gi/ ? 1024 : found ~ /Mi/ ? 1 : found ~ /Ki/ ? 1 / 1024 : 1 / 1048576)
        exit !(mib >= wanted * 0.9 && mib <= wanted)
      }'
      ;;
  esac || blocked "the Node $1 does not have $2"
}

# Sets labels and taints on Nodes, or takes them off: no controller removes one, or changes a taint's value.
# Each edit is label:KEY=VALUE, label:KEY-, taint:KEY=VALUE:EFFECT or taint:KEY:EFFECT-.
edit_nodes() {
  local all node edit taints
  all=$(nodes_of "$1")
  for node in $all; do
    for edit in "${@:2}"; do
      case $edit in
        label:*) api label node "$node" --overwrite "${edit#*:}" ;;
        taint:*-)
          taints=$(get node "$node" -o 'jsonpath={range .spec.taints[*]} {.key}:{.effect}- {end}')
          [[ $taints != *" ${edit#*:} "* ]] || oc adm taint node "$node" "${edit#*:}" --request-timeout=60s
          ;;
        taint:*) oc adm taint node "$node" --overwrite "${edit#*:}" --request-timeout=60s ;;
      esac
    done
  done
}
