package main

# The control plane of every cluster is in three zones.
deny contains finding(masters[0].sources, "zone", message) if {
	masters := [machine | some machine in input.machines; machine.pool == "master"]
	zones := {machine.zone | some machine in masters}
	count(zones) < 3
	message := sprintf("the masters are in %d of the 3 zones that they need", [count(zones)])
}
