package main

approved_datastores := {"/ams/datastore/ams-ssd-1", "/fra/datastore/fra-ssd-1", "/lon/datastore/lon-ssd-1"}

deny contains finding(machine.sources, "datastore", message) if {
	some machine in input.machines
	not machine.datastore in approved_datastores
	message := sprintf("the datastore %s is not approved", [machine.datastore])
}
