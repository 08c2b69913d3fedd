# ---- The Infrastructure ----

# Sets `list` and `index` for a failure domain or a vCenter. The index is empty if it is not listed.
locate() {
  local key=name
  list=failureDomains
  [[ $1 != vcenter/* ]] || list=vcenters key=server
  index=$(field "$1" "{range .spec.platformSpec.vsphere.${list}[*]}{.$key}{\"\\n\"}{end}" |
    wanted=${1#*/} awk '$0 == ENVIRON["wanted"] { print NR - 1 }')
}

describe_domain() {
  local list index at n='{"\n"}'
  locate "$1"
  [[ $index ]] || return 0
  at=".spec.platformSpec.vsphere.${list}[$index]"
  field "$1" "server={$at.server}${n}datacenter={$at.topology.datacenter}${n}datastore={$at.topology.datastore}${n}pool={$at.topology.resourcePool}${n}networks={$at.topology.networks[*]}"
}

patch_infrastructure() {
  api patch infrastructures.config.openshift.io cluster --type=json --patch "$1"
}

add_entry() {
  local list index
  locate "$1"
  [[ $index ]] || patch_infrastructure "[{\"op\":\"add\",\"path\":\"/spec/platformSpec/vsphere/$list/-\",\"value\":$2}]"
}

# The arguments after the entry are pairs of a field's JSON pointer and its value. One patch sets them all.
change_entry() {
  local list index operations='' op
  locate "$1"
  [[ $index ]] || stop "The Infrastructure does not list $1." "$review_again"
  while shift && (($#)); do
    if [[ $1 ]]; then op=add; else op=replace; fi
    operations+=",{\"op\":\"$op\",\"path\":\"/spec/platformSpec/vsphere/$list/$index$1\",\"value\":$2}"
    shift
  done
  patch_infrastructure "[${operations#,}]"
}

remove_entry() {
  local list index
  locate "$1"
  [[ -z $index ]] || patch_infrastructure "[{\"op\":\"remove\",\"path\":\"/spec/platformSpec/vsphere/$list/$index\"}]"
}
