# `capvgen export terraform` gives the first four, and `existing_paths` if it has a context.

variable "vcenters" {
  description = "The vCenters, in the order of the install-config."
  type        = list(string)

  validation {
    condition     = length(var.vcenters) >= 1 && length(var.vcenters) <= 3
    error_message = "The module takes one, two or three vCenters."
  }
}

variable "folders" {
  description = "VM folders to create. The parent of each must exist."
  type        = list(object({ server = string, datacenter = string, path = string }))
}

variable "resource_pools" {
  description = "Resource pools to create. The parent of each must exist."
  type        = list(object({ server = string, datacenter = string, path = string }))
}

variable "machines" {
  description = "The machines, by name. Places in vCenter are inventory paths."
  type = map(object({
    role              = string
    pool              = string
    failure_domain    = string
    server            = string
    datacenter        = string
    cluster           = string
    resource_pool     = string
    datastore         = string
    folder            = string
    template          = string
    cpus              = number
    cores_per_socket  = number
    memory_mib        = number
    disk_gib          = number
    disk_provisioning = string # null: as the template
    data_disks        = list(object({ name = string, size_gib = number, provisioning = string }))
    networks          = list(string)
    tag_ids           = list(string)
    hostname          = string
    addresses         = list(string)
    kargs             = string # null: DHCP
    vmx               = map(string)
    ignition_file     = string
  }))
}

variable "bootstrap_complete" {
  description = "Set this to remove the bootstrap machine, and keep it set."
  type        = bool
  default     = false
}

variable "existing_paths" {
  description = "Those of the folders and resource pools that exist already, and are left alone."
  type        = set(string)
  default     = []
}

variable "logins" {
  description = "Logins by vCenter, from TF_VAR_logins. Any other uses VSPHERE_USER and VSPHERE_PASSWORD."
  type        = map(object({ user = string, password = string }))
  default     = {}
  sensitive   = true
}
