#
# Creates the machines with govc. It stops at the first error and can be run again: a VM that is
# powered on is left alone, and one that is off is finished and started.
#
# The login comes from GOVC_USERNAME and GOVC_PASSWORD, or from within GOVC_URL. For one vCenter alone,
# add its name, as in GOVC_PASSWORD_VCENTER_B_EXAMPLE_COM. To trust vCenter's CA, name its PEM file in
# GOVC_TLS_CA_CERTS.
#
# Names between single quotes are meant literally.
# shellcheck disable=SC1003,SC1111,SC1112,SC2016,SC2088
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

# govc reads each part of a path that it looks up as a glob.
literal() {
  printf '%s\n' "$1" | sed 's/[][*?\\]/\\&/g'
}

require_file() {
  [[ -r $1 ]] || { printf 'cannot read %s\n' "$1" >&2; exit 1; }
}

connect() {
  local username="GOVC_USERNAME_$2" password="GOVC_PASSWORD_$2"
  local host=$1
  # GOVC_URL may give this vCenter's port.
  [[ $url_host != "$1":* ]] || host=$url_host
  export GOVC_URL=$url_login$host GOVC_USERNAME=${!username-$default_username} GOVC_PASSWORD=${!password-$default_password}
  dc=$(literal "$3")
}

# Sets `found` to whether the path $2 is an object of type $1 that passes any further filters.
# It is not used as a condition, because that would hide a failure of govc from `set -e`.
look_for() {
  local type=$1 parent leaf=${2##*/} matches
  parent=$(literal "${2%/*}")
  shift 2
  matches=$(govc find -dc "$dc" "$parent" -maxdepth 1 -type "$type" -name "$(literal "$leaf")" "$@")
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

# The number of lines of $1 that start with $2.
count() {
  printf '%s\n' "$1" | awk -v prefix="$2" 'index($0, prefix) == 1 { n++ } END { print n + 0 }'
}

ensure_machine() {
  local vm devices disks adapters system_disk sockets flags i
  vm=$(literal "$folder/$name")

  look_for m "$folder/$name"
  if $found; then
    look_for m "$folder/$name" -runtime.powerState poweredOn
    if $found; then
      echo "$name is running already"
      return
    fi
  else
    govc vm.clone -dc "$dc" -vm "$(literal "$template")" -folder "$(literal "$folder")" \
      -pool "$(literal "$pool")" -ds "$(literal "$datastore")" -net "$(literal "${networks[0]}")" \
      -c "$cpus" -m "$memory_mib" -on=false "$name"
  fi

  devices=$(govc device.ls -dc "$dc" -vm "$vm")
  disks=$(count "$devices" disk-)
  adapters=$(count "$devices" ethernet-)
  system_disk=$(printf '%s\n' "$devices" | awk '/^disk-/ && !seen++ { print $1 }')
  govc vm.disk.change -dc "$dc" -vm "$vm" -disk.name "$system_disk" -size "${disk_gib}G"
  for ((i = disks > 0 ? disks - 1 : 0; i < ${#data_disk_names[@]}; i++)); do
    flags=(-name "$name/${data_disk_names[i]}" -size "${data_disk_gib[i]}G")
    [[ ${data_disk_modes[i]} == thin ]] || flags+=(-thick)
    [[ ${data_disk_modes[i]} != eager ]] || flags+=(-eager)
    govc vm.disk.create -dc "$dc" -vm "$vm" -ds "$(literal "$datastore")" "${flags[@]}"
  done
  for ((i = adapters; i < ${#networks[@]}; i++)); do
    govc vm.network.add -dc "$dc" -vm "$vm" -net "$(literal "${networks[i]}")" -net.adapter vmxnet3
  done
  for ((i = 0; i < ${#tags[@]}; i++)); do
    govc tags.attach -dc "$dc" "${tags[i]}" "$vm"
  done

  # The Ignition file is secret, and too large for an argument.
  base64 <"$ignition_file" | tr -d '\n' >"$scratch/ignition"
  # A clone that was cut short may not have been resized.
  flags=(-c "$cpus" -m "$memory_mib" -e "cpuid.coresPerSocket=$cores_per_socket")
  for ((i = 0; i < ${#settings[@]}; i++)); do
    flags+=(-e "${settings[i]}")
  done
  govc vm.change -dc "$dc" -vm "$vm" "${flags[@]}" -f "guestinfo.ignition.config.data=$scratch/ignition"
  # govc has no flag for it, and the VMX key may be ignored.
  sockets=$(govc object.collect -dc "$dc" -s "$vm" config.hardware.numCoresPerSocket) || sockets=unknown
  [[ $sockets == "$cores_per_socket" ]] ||
    echo "warning: $name has $sockets cores per socket, not $cores_per_socket; set that on the template" >&2
  govc vm.power -dc "$dc" -on "$vm"
}
