# ---- Holding each object to the two sides ----

# Prints a line such as cpus=4 for each value of an object that `sides` may name.
describe() {
  local spec=.spec own='' n='{"\n"}'
  case $1 in
    failuredomain/*) describe_domain "$1"; return ;;
    machineset/*) spec=.spec.template.spec own="replicas={.spec.replicas}$n" ;;
    controlplanemachineset/*)
      spec=.spec.template.machines_v1beta1_machine_openshift_io
      own="state={.spec.state}${n}strategy={.spec.strategy.type}${n}zones={$spec.failureDomains.vsphere[*].name}$n"
      spec+=.spec
      ;;
  esac
  local vm=$spec.providerSpec.value
  local lines=(
    "${own}cpus={$vm.numCPUs}" "cores={$vm.numCoresPerSocket}" "memory={$vm.memoryMiB}" "disk={$vm.diskGiB}"
    "data_disks={$vm.dataDisks[*].sizeGiB}" "server={$vm.workspace.server}" "datacenter={$vm.workspace.datacenter}"
    "datastore={$vm.workspace.datastore}" "folder={$vm.workspace.folder}" "pool={$vm.workspace.resourcePool}"
    "template={$vm.template}" "networks={$vm.network.devices[*].networkName}"
    "addresses={$vm.network.devices[*].ipAddrs[*]}" "claims={$vm.network.devices[*].addressesFromPools[*].name}"
    "nameservers={$vm.network.devices[*].nameservers[*]}" "user_data={$vm.userDataSecret.name}"
    "tags={$vm.tagIDs[*]}" "labels={$spec.metadata.labels}" "taints={range $spec.taints[*]}{.key}={.value}:{.effect} {end}"
  )
  field "$1" "$(printf '%s{"\\n"}' "${lines[@]}")"
}

# Prints the value of the word $1 among the other arguments, and fails if there is none.
value_of() {
  local word
  for word in "${@:2}"; do
    [[ $word != "$1"=* ]] || { printf '%s' "${word#*=}" && return; }
  done
  return 1
}

sorted() {
  printf '%s\n' "$1" | tr -d '{}"' | tr ' ,' '\n' | grep . | LC_ALL=C sort | tr '\n' ' ' || true
}

# Succeeds if a description has a word such as cpus=4, in any spelling that means the same.
has() {
  local key=${2%%=*} wanted=${2#*=} found=$'\n'$1
  found=${found#*$'\n'"$key"=}
  found=${found%%$'\n'*}
  case $key in
    datacenter | datastore | folder | pool | template)
      found=${found//\/\//\/} && found=${found%/}
      [[ $found == "$wanted" || $found == */"$wanted" || $wanted == */"$found" ]] ||
        [[ (-z $found || -z $wanted) && $found$wanted =~ (^|/)(Resources|vm)$ ]]
      ;;
    tags | taints | zones) [[ $(sorted "$found") == "$(sorted "$wanted")" ]] ;;
    labels) [[ $(sorted "${found//:/=}") == "$(sorted "$wanted")" ]] ;;
    # A claimed address is not in the Machine.
    addresses) [[ $found == "$wanted" || (-z $found && $1 == *$'\n'claims=[![:space:]]*) ]] ;;
    strategy) [[ ${found:-RollingUpdate} == "$wanted" ]] ;;
    *) [[ $found == "$wanted" || ${found:-0} == "${wanted:-0}" ]] ;;
  esac
}

# Succeeds if the object $2 has every value that the change gives to $1.
is_new() {
  local old new claims found word
  sides "$1"
  found=$(describe "$2") || return
  for word in ${new[@]+"${new[@]}"}; do
    [[ $word == replicas=* ]] || has "$found" "$word" || return 1
  done
}

# Stops unless each value of an object is that of the old side or of the new. It must exist, unless
# it is `or-absent` or `to-go`.
expect() {
  local old new claims found word key other presence=${2-}
  sides "$1"
  found=$(describe "$1")
  if $is_complete; then
    is_still_done || stop "An earlier run has done these steps, and $1 has changed since." "To make the change anew, remove $progress."
    return
  elif [[ -z $found ]]; then
    [[ $presence ]] || stop "$1 does not exist, and so matches neither side." "$review_again"
    return
  fi
  for word in ${old[@]+"${old[@]}"} ${new[@]+"${new[@]}"}; do
    key=${word%%=*}
    if [[ $key == replicas ]] && ! $is_first_run && is_on_the_way; then continue; fi
    other=$(value_of "$key" ${new[@]+"${new[@]}"}) && has "$found" "$key=$other" && continue
    other=$(value_of "$key" ${old[@]+"${old[@]}"}) && has "$found" "$key=$other" && continue
    # A server's name may have been given a login.
    found=$(printf '%s\n' "$found" | grep "^$key=" | sed '/^server=/s/=.*@/=***@/')
    stop "$1 matches neither side: it has $found, and the review expected $word." "$review_again"
  done
}

# These two work on the variables of `expect`. A run that was cut short may have left a set between
# its two counts, or with one machine more.
is_on_the_way() {
  local count=${found%%$'\n'*} from to
  count=${count#*=} from=$(value_of replicas ${old[@]+"${old[@]}"}) || from=0
  to=$(value_of replicas ${new[@]+"${new[@]}"}) || to=$from
  [[ $presence != to-go ]] || to=0
  (((count >= from || count >= to) && (count <= from + 1 || count <= to + 1)))
}

is_still_done() {
  if [[ $presence == to-go || -z $found ]]; then
    [[ -z $found && $presence && ${#old[@]} -gt 0 ]]
    return
  fi
  for word in ${new[@]+"${new[@]}"}; do has "$found" "$word" || return; done
}

# Succeeds if Argo CD tracks none of the objects.
are_untracked() {
  local object marks
  # shellcheck disable=SC2154 # A script that does not call this has no `objects`.
  for object in ${objects[@]+"${objects[@]}"}; do
    marks=$(field "$object" '{.metadata.annotations.argocd\.argoproj\.io/tracking-id}{.metadata.labels.app\.kubernetes\.io/instance}{.metadata.labels.argocd\.argoproj\.io/instance}')
    [[ -z $marks ]] || return 1
  done
  echo '  Argo CD tracks none of these objects, so there is nothing to pause.'
}
