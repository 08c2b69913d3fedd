#!/usr/bin/python
# WANT_JSON
"""Stands in for a VMware module of Ansible, and keeps what it is told in $STATE. It reaches no server."""
import json
import os
import sys

NAME = "@NAME@"
MODES = {"thin": "Thin", "thick": "Thick", "eagerzeroedthick": "EagerlyZeroed"}
args = json.load(open(sys.argv[1]))
state = {"folders": [], "pools": [], "vms": {}, "groups": [], "rules": {}, "apart": {}}
if os.path.exists(os.environ["STATE"]):
    state = json.load(open(os.environ["STATE"]))
assert args["password"] == args["hostname"], "the login of another vCenter"
# A VM's name serves as its IDs too.
name = args.get("uuid") or args.get("object_moid") or args.get("moid") or args.get("name")
vm = state["vms"].get(name)
result = {}


def facts(vm: dict) -> dict:
    return {
        "moid": name, "instance_uuid": name, "hw_folder": vm["folder"], "advanced_settings": vm["settings"],
        "hw_power_status": "poweredOn" if vm["on"] else "poweredOff",
        "hw_files": ["vm.vmx", "vm.hlog"] + ["vmware.log"] * vm["ran"],
        "hw_eth0": {"macaddress": (vm["macs"] or ["00:50:56:80:00:01"])[0]},
    }


if NAME == os.environ.get("FAIL_IN"):
    result = {"failed": True, "msg": "injected failure"}
elif NAME == "folder":
    state["folders"].append(args["absolute_path"])
elif NAME == "vmware_resource_pool_info":
    result = {"resource_pool_info": state["pools"]}
elif NAME == "vmware_resource_pool":
    assert ("cluster" in args) != ("parent_resource_pool" in args)
    owners = {pool["name"]: pool["owner"] for pool in state["pools"]}
    state["pools"].append({"name": args["resource_pool"], "owner": args.get("cluster") or owners[args["parent_resource_pool"]]})
elif NAME == "vmware_guest_info" and vm:
    result = {"instance": facts(vm)}
elif NAME == "vmware_guest_info":
    result = {"failed": True, "msg": "Unable to gather information for non-existing VM"}
elif NAME == "vmware_guest_network":
    index = int(args["label"].split()[-1]) - 1
    vm["networks"][index : index + 1] = [args["network_name"]]
    vm["macs"][index : index + 1] = [args["mac_address"]] if "mac_address" in args else []
elif NAME == "vmware_guest_boot_manager":
    vm["boot"][1:] = args["boot_order"]
elif NAME == "vmware_vm_info":
    listed = [{"guest_name": name, "cluster": vm["cluster"], "datacenter": "dc-east"} for name, vm in state["vms"].items()]
    result = {"virtual_machines": listed}
elif NAME == "vmware_vm_vm_drs_rule":
    assert args["enabled"] is True and args["affinity_rule"] is False
    state["apart"][args["drs_rule_name"]] = sorted(args["vms"])
elif NAME == "tag_associations":
    vm["tags"] = [tag["id"] for tag in args["tags"]]
elif NAME == "vmware_drs_group_info":
    groups = [{"group_name": group} for group in state["groups"]]
    result = {"drs_group_info": {vm["cluster"]: groups for vm in state["vms"].values()}}
elif NAME == "vmware_drs_rule_info":
    rules = [{"rule_name": rule} for rule in state["rules"]]
    rules += [{"rule_name": rule, "rule_vms": vms, "rule_affinity": False, "rule_mandatory": None} for rule, vms in state["apart"].items()]
    result = {"drs_rule_info": {vm["cluster"]: rules for vm in state["vms"].values()}}
elif NAME == "vmware_drs_group":
    state["groups"].append(args["group_name"])
    for name, vm in state["vms"].items():
        if name in args["vms"] or vm.get("group") == args["group_name"]:
            vm["group"] = args["group_name"] if name in args["vms"] else None
elif NAME == "vmware_drs_group_manager":
    assert args["group_name"] in state["groups"]
    for name in args["vms"]:
        state["vms"][name]["group"] = args["group_name"]
elif NAME == "vmware_vm_host_drs_rule":
    assert args["enabled"] and args["mandatory"] and args["affinity_rule"]
    state["rules"][args["vm_group_name"]] = args["host_group_name"]
elif "hardware" in args:
    assert ("template" in args) != ("guest_id" in args)
    if not vm:
        assert args["folder"] in state["folders"]
        assert args["resource_pool"] in ["Resources"] + [pool["name"] for pool in state["pools"]]
        vm = state["vms"][name] = {
            "server": args["hostname"], "port": int(args["port"]), "folder": args["folder"], "cluster": args["cluster"],
            "pool": args["resource_pool"], "datastore": args["datastore"], "template": args.get("template"),
            "networks": [], "macs": [], "tags": [], "settings": {}, "on": False, "ran": False,
        }
    if "guest_id" in args:
        vm.update(guest=args["guest_id"], iso=args["cdrom"][0]["iso_path"], boot=[args["hardware"]["boot_firmware"]])
    size = [int(args["hardware"][key]) for key in ("num_cpus", "num_cpu_cores_per_socket", "memory_mb")]
    vm["size"] = size + [args["disk"][0]["size_gb"]]
    vm["disks"] = [[disk["size_gb"], MODES[disk["type"]]] for disk in args["disk"][1:]]
elif "advanced_settings" in args:
    vm["settings"] = {pair["key"]: pair["value"] for pair in args["advanced_settings"]}
elif "uuid" in args:
    assert args["name"] not in state["vms"]
    state["vms"][args["name"]] = state["vms"].pop(name)
else:
    vm.update(on=args["state"] == "poweredon", ran=True)
if NAME == "vmware_guest" and not result:
    result = {"instance": facts(vm)}

json.dump(state, open(os.environ["STATE"], "w"))
print(json.dumps(result))
