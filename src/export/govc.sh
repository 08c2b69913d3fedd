#
# Creates the machines with govc. It stops at the first error and can be run again. Each VM has a
# working name until it has started, and only such a VM is ever changed. One that has a machine's
# own name is left alone, on or off.
#
# The login comes from GOVC_USERNAME and GOVC_PASSWORD, or from within GOVC_URL. For one vCenter alone,
# add its name, as in GOVC_PASSWORD_VCENTER_B_EXAMPLE_COM. To trust vCenter's CA, name its PEM file in
# GOVC_TLS_CA_CERTS.
#
# A value may look like a command's name or a sum, and is meant literally.
# shellcheck disable=SC2100,SC2209
set -euo pipefail

default_username=${GOVC_USERNAME-}
default_password=${GOVC_PASSWORD-}
url=${GOVC_URL-}
url=${url#*://}
url_host=${url##*@}
url_login=${url%"$url_host"}
url_host=${url_host%%/*}
# These would override the placement that is given below.
unset GOVC_HOST GOVC_CLUSTER GOVC_DATASTORE_CLUSTER

govc version -require 0.30.4 >/dev/null 2>&1 ||
  echo 'warning: this needs govc 0.30.4 or later; an older one cannot find networks or hand over Ignition' >&2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
missing_machines=0
control_plane_planned=0
control_plane_found=0
rule='' rule_vms=() rule_macs=()

# govc reads each part of a path that it looks up as a glob.
literal() {
  printf '%s\n' "$1" | sed 's/[][*?\\]/\\&/g'
}

require_file() {
  [[ -r $1 ]] || { printf 'cannot read %s\n' "$1" >&2; exit 1; }
}

# The arguments are the vCenter, the suffix of its login variables, the datacenter and any port.
connect() {
  local username="GOVC_USERNAME_$2" password="GOVC_PASSWORD_$2"
  local host=$1${4:+:$4}
  # GOVC_URL may give this vCenter's port.
  [[ $url_host != "$1":* ]] || host=$url_host
  export GOVC_URL=$url_login$host GOVC_USERNAME=${!username-$default_username} GOVC_PASSWORD=${!password-$default_password}
  dc=$(literal "$3")
}

# Sets `found` to whether the path $2 is an object of type $1.
# It is not used as a condition, because that would hide a failure of govc from `set -e`.
look_for() {
  local type=$1 parent leaf=${2##*/} matches
  parent=$(literal "${2%/*}")
  matches=$(govc find -dc "$dc" "$parent" -maxdepth 1 -type "$type" -name "$(literal "$leaf")")
  # It prints each match below the parent as that was given, and the parent too if it matches.
  found=false
  if [[ -n $matches && $matches != "$parent" ]]; then found=true; fi
}

ensure_folder() {
  look_for f "$1"
  $found || govc folder.create -dc "$dc" "$(literal "${1%/*}")/${1##*/}"
}

ensure_pool() {
  look_for p "$1"
  $found || govc pool.create -dc "$dc" "$(literal "${1%/*}")/${1##*/}"
}

count_control_plane() {
  look_for m "$1"
  control_plane_planned=$((control_plane_planned + 1))
  ! $found || control_plane_found=$((control_plane_found + 1))
}

# Prints the number of lines of $1 that start with $2.
count() {
  printf '%s\n' "$1" | awk -v prefix="$2" 'index($0, prefix) == 1 { n++ } END { print n + 0 }'
}

# Succeeds if $2 is a whole line of $1.
has_line() {
  [[ $'\n'$1$'\n' == *$'\n'"$2"$'\n'* ]]
}

# Sets `is_planned` to whether the VM at the path $1 is a machine, and no namesake: it has Ignition,
# or the machine's MAC address $2.
identify() {
  local details
  is_planned=true
  details=$(govc vm.info -dc "$dc" -e "$(literal "$1")")
  [[ $details != *guestinfo.ignition.config.data* ]] || return 0
  [[ -z $2 ]] || details=$(govc device.info -dc "$dc" -vm "$(literal "$1")" | tr 'A-F' 'a-f')
  [[ -n $2 && $details == *"$2"* ]] || is_planned=false
}

# govc finds each member of a group or a rule by its name, anywhere in the cluster. The arguments are
# what to tell the user to do instead, and the names.
require_unique_names() {
  local namesakes member
  namesakes=$(govc object.collect -dc "$dc" -s -type m "$(literal "$cluster")" name | LC_ALL=C sort | LC_ALL=C uniq -d)
  for member in "${@:2}"; do
    if has_line "$namesakes" "$member"; then
      printf 'error: two VMs are called %s; %s, and run this again\n' "$member" "$1" >&2
      exit 1
    fi
  done
}

# Adds those of `rule_vms` that exist to the anti-affinity rule `rule` of `cluster`. It takes none out.
keep_apart() {
  local in_cluster=(-dc "$dc" -cluster "$(literal "$cluster")") rules listed='' member members=() before i
  rules=$(govc cluster.rule.ls "${in_cluster[@]}" -l)
  if has_line "$rules" "$rule (ClusterAntiAffinityRuleSpec)"; then
    listed=$(govc cluster.rule.ls "${in_cluster[@]}" -name "$rule")
  elif [[ $'\n'$rules == *$'\n'"$rule ("* ]]; then
    echo "error: $rule is the name of a rule of another kind, which is left alone; rename or delete it, and run this again" >&2
    exit 1
  fi
  while IFS= read -r member; do
    [[ -z $member ]] || members+=("$member")
  done <<<"$listed"
  before=${#members[@]}
  for ((i = 0; i < ${#rule_vms[@]}; i++)); do
    ! has_line "$listed" "${rule_vms[i]##*/}" || continue
    look_for m "${rule_vms[i]}"
    $found || continue
    identify "${rule_vms[i]}" "${rule_macs[i]}"
    ! $is_planned || members+=("${rule_vms[i]##*/}")
  done
  if ((${#members[@]} < 2)); then
    echo "the rule $rule is not made until two of its VMs exist"
  elif ((${#members[@]} > before)); then
    require_unique_names "add the VMs to the rule $rule yourself" "${members[@]}"
    if has_line "$rules" "$rule (ClusterAntiAffinityRuleSpec)"; then
      govc cluster.rule.change "${in_cluster[@]}" -name "$rule" -enable -- "${members[@]}"
    else
      govc cluster.rule.create "${in_cluster[@]}" -name "$rule" -enable -anti-affinity -- "${members[@]}"
    fi
  fi
}

# The functions below work on the machine that the variables at the end of this script describe.

ensure_machine() {
  local vm state power_events
  look_for m "$folder/$name"
  if $found; then
    report_existing
    return
  fi

  vm=$(literal "$folder/$working_name")
  look_for m "$folder/$working_name"
  state=poweredOff
  if $found; then
    state=$(govc object.collect -dc "$dc" -s "$vm" runtime.powerState)
    # A run may have been cut short between starting the VM and renaming it.
    power_events=$(govc events -dc "$dc" -type VmPoweredOnEvent -type DrsVmPoweredOnEvent -type VmPoweredOffEvent "$vm")
    if [[ $state != poweredOn && ($state != poweredOff || -n $power_events) ]]; then
      echo "$working_name has run and was stopped, and is left alone; start it and run this again to name it $name" >&2
      return
    fi
  elif [[ $role == bootstrap ]] && ((control_plane_found * 2 > control_plane_planned)); then
    # Bootstrap is made before the control plane, so it was deleted on purpose.
    echo "$name is not made again, since the control plane exists; to make it, export its pool alone"
    return
  elif [[ -n $iso_path ]]; then
    govc vm.create -dc "$dc" -folder "$(literal "$folder")" -pool "$(literal "$pool")" -ds "$(literal "$datastore")" \
      -g "$guest_id" -firmware efi -disk.controller pvscsi -net "$(literal "${networks[0]}")" -net.adapter vmxnet3 \
      -iso-datastore "$(literal "$iso_datastore")" -iso "$iso_path" -c "$cpus" -m "$memory_mib" -on=false "$working_name"
  else
    govc vm.clone -dc "$dc" -vm "$(literal "$template")" -folder "$(literal "$folder")" \
      -pool "$(literal "$pool")" -ds "$(literal "$datastore")" -net "$(literal "${networks[0]}")" \
      -c "$cpus" -m "$memory_mib" -on=false "$working_name"
  fi

  if [[ $state == poweredOff ]]; then
    add_disks
    connect_networks
    # An empty disk falls through to the image, and an installed one does not.
    [[ -z $iso_path ]] || govc device.boot -dc "$dc" -vm "$vm" -firmware efi -order disk,cdrom
    attach_tags
    [[ -z $host_group ]] || join_host_group
    apply_settings
    check_cores_per_socket
    govc vm.power -dc "$dc" -on "$vm"
  fi
  govc vm.change -dc "$dc" -vm "$vm" -name "$name"
}

report_existing() {
  local state
  identify "$folder/$name" "${macs[0]-}"
  state=$(govc object.collect -dc "$dc" -s "$(literal "$folder/$name")" runtime.powerState)
  if ! $is_planned; then
    echo "error: $name is the name of a VM without Ignition or a planned MAC address, which is left alone; rename or delete it, and run this again" >&2
    missing_machines=$((missing_machines + 1))
  elif [[ $state == poweredOn ]]; then
    echo "$name is running already"
  else
    echo "$name exists and is not running, and is left alone" >&2
  fi
}

# The arguments are the disk's name, its size in GiB, and `thin`, `thick` or `eager`.
create_disk() {
  local flags=(-name "$working_name/$1" -size "${2}G")
  [[ $3 == thin ]] || flags+=(-thick)
  [[ $3 != eager ]] || flags+=(-eager)
  govc vm.disk.create -dc "$dc" -vm "$vm" -ds "$(literal "$datastore")" "${flags[@]}"
}

add_disks() {
  local devices disks controllers system_disk i
  devices=$(govc device.ls -dc "$dc" -vm "$vm")
  disks=$(count "$devices" disk-)
  controllers=$(($(count "$devices" pvscsi-) + $(count "$devices" lsilogic-) + $(count "$devices" buslogic-)))
  if [[ -n $iso_path ]] && ((disks == 0)); then
    create_disk "$working_name" "$disk_gib" "$disk_mode"
  else
    # A disk is called disk-<controller>-<unit>, and the list need not be in that order.
    system_disk=$(printf '%s\n' "$devices" | sort -t- -k2,2n -k3,3n | awk '/^disk-/ && !seen++ { print $1 }')
    govc vm.disk.change -dc "$dc" -vm "$vm" -disk.name "$system_disk" -size "${disk_gib}G"
  fi
  # A controller takes 15 disks, and govc fills one after another.
  for ((i = controllers; i * 15 <= ${#data_disk_names[@]}; i++)); do
    govc device.scsi.add -dc "$dc" -vm "$vm" -type pvscsi
  done
  for ((i = disks > 0 ? disks - 1 : 0; i < ${#data_disk_names[@]}; i++)); do
    create_disk "${data_disk_names[i]}" "${data_disk_gib[i]}" "${data_disk_modes[i]}"
  done
}

connect_networks() {
  local devices adapter flags i
  devices=$(govc device.ls -dc "$dc" -vm "$vm")
  for ((i = 0; i < ${#networks[@]}; i++)); do
    flags=(-dc "$dc" -vm "$vm" -net "$(literal "${networks[i]}")")
    [[ -z ${macs[i]-} ]] || flags+=(-net.address "${macs[i]}")
    adapter=$(printf '%s\n' "$devices" | awk -v wanted="$i" '/^ethernet-/ && n++ == wanted { print $1 }')
    if [[ -z $adapter ]]; then
      govc vm.network.add "${flags[@]}" -net.adapter vmxnet3
    elif ((i > 0)) || [[ -n ${macs[i]-} ]]; then
      # A clone has only its first adapter on the network that was asked for.
      govc vm.network.change "${flags[@]}" "$adapter"
    fi
  done
}

attach_tags() {
  local i
  for ((i = 0; i < ${#tags[@]}; i++)); do
    govc tags.attach -dc "$dc" "${tags[i]}" "$vm"
  done
}

# As the installer does, this gives the zone a VM group, and a rule of the same name that keeps that
# group on the zone's hosts.
join_host_group() {
  local in_cluster=(-dc "$dc" -cluster "$(literal "$cluster")") groups rules
  groups=$(govc cluster.group.ls "${in_cluster[@]}")
  if ! has_line "$groups" "$host_group"; then
    printf 'error: %s has no host group %s\n' "$cluster" "$host_group" >&2
    exit 1
  elif has_line "$groups" "$vm_group"; then
    add_to_vm_group
  else
    govc cluster.group.create "${in_cluster[@]}" -name "$vm_group" -vm "$working_name"
  fi
  rules=$(govc cluster.rule.ls "${in_cluster[@]}")
  has_line "$rules" "$vm_group" ||
    govc cluster.rule.create "${in_cluster[@]}" -name "$vm_group" -enable -mandatory \
      -vm-host -vm-group "$vm_group" -host-affine-group "$host_group"
}

# govc can only replace a group's members.
add_to_vm_group() {
  local listed member members=()
  listed=$(govc cluster.group.ls "${in_cluster[@]}" -name "$vm_group")
  ! has_line "$listed" "$working_name" || return 0
  while IFS= read -r member; do
    [[ -z $member ]] || members+=("$member")
  done <<<"$listed"
  members+=("$working_name")
  require_unique_names "add $working_name to the VM group $vm_group yourself" "${members[@]}"
  govc cluster.group.change "${in_cluster[@]}" -name "$vm_group" -- "${members[@]}"
}

apply_settings() {
  local flags i
  # A clone that was cut short may not have been resized.
  flags=(-c "$cpus" -m "$memory_mib" -e "cpuid.coresPerSocket=$cores_per_socket")
  for ((i = 0; i < ${#settings[@]}; i++)); do
    flags+=(-e "${settings[i]}")
  done
  if [[ -n $ignition_file ]]; then
    # The Ignition file is secret, and too large for an argument.
    base64 <"$ignition_file" | tr -d '\n' >"$scratch/ignition"
    flags+=(-f "guestinfo.ignition.config.data=$scratch/ignition")
  fi
  govc vm.change -dc "$dc" -vm "$vm" "${flags[@]}"
}

# govc has no flag for cores per socket, and vCenter may ignore the VMX key.
check_cores_per_socket() {
  local actual
  actual=$(govc object.collect -dc "$dc" -s "$vm" config.hardware.numCoresPerSocket)
  if [[ $actual == "$cores_per_socket" ]]; then
    return
  elif $cores_per_socket_is_stated && [[ -z ${ANY_CORES_PER_SOCKET-} ]]; then
    echo "error: $working_name has $actual cores per socket, not $cores_per_socket; set that on it${template:+ and on the template}," \
      'or set ANY_CORES_PER_SOCKET=1, and run this again' >&2
    exit 1
  fi
  echo "warning: $name has $actual cores per socket, not $cores_per_socket${template:+; set that on the template}" >&2
}

fail_if_machines_are_missing() {
  ((missing_machines == 0)) || exit 1
}
