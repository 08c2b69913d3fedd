variable "plan" {
  description = "One vCenter's share of the machines, folders and resource pools."
  type        = any
}

locals {
  machines = values(var.plan.machines)

  datacenters = toset([for it in concat(local.machines, values(var.plan.folders), values(var.plan.resource_pools)) : it.datacenter])

  # What to look up: each path, with the datacenters that ask for it.
  datastores   = { for it in local.machines : it.datastore => it.datacenter... }
  networks     = merge([for it in local.machines : { for network in it.networks : network => [it.datacenter] }]...)
  pool_parents = { for path, it in var.plan.resource_pools : path => replace(path, "/\\/[^\\/]*$/", "") }
  existing_pools = merge(
    { for it in local.machines : it.resource_pool => it.datacenter... if !contains(keys(var.plan.resource_pools), it.resource_pool) },
    { for path, it in var.plan.resource_pools : local.pool_parents[path] => it.datacenter... },
  )

  # A bare name means another template in each datacenter.
  templates = { for it in local.machines : "${it.datacenter} ${it.template}" => it... }

  # The provider reads each part of a path that it looks up as a glob.
  glob   = "/([*?\\[\\]\\\\])/"
  escape = "\\$1"
}
