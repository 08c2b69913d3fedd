# Creates the machines of `capvgen export terraform`. It has not been run against a real vCenter.
# To trust vCenter's CA on Linux, set SSL_CERT_FILE.

terraform {
  required_version = ">= 1.4"

  required_providers {
    vsphere = {
      source = "vmware/vsphere"
      # vcenter/main.tf accounts for every setting of a VM that this version knows.
      version = "~> 2.16.0"
    }
  }
}

provider "vsphere" {
  alias          = "vcenter_0"
  vsphere_server = local.slots[0].endpoint
  user           = try(var.logins[local.slots[0].server].user, null)
  password       = try(var.logins[local.slots[0].server].password, null)
}

module "vcenter_0" {
  source    = "./vcenter"
  providers = { vsphere = vsphere.vcenter_0 }
  plan      = local.slots[0]
}

provider "vsphere" {
  alias          = "vcenter_1"
  vsphere_server = local.slots[1].endpoint
  user           = try(var.logins[local.slots[1].server].user, null)
  password       = try(var.logins[local.slots[1].server].password, null)
}

module "vcenter_1" {
  source    = "./vcenter"
  providers = { vsphere = vsphere.vcenter_1 }
  plan      = local.slots[1]
}

provider "vsphere" {
  alias          = "vcenter_2"
  vsphere_server = local.slots[2].endpoint
  user           = try(var.logins[local.slots[2].server].user, null)
  password       = try(var.logins[local.slots[2].server].password, null)
}

module "vcenter_2" {
  source    = "./vcenter"
  providers = { vsphere = vsphere.vcenter_2 }
  plan      = local.slots[2]
}

module "quorum" {
  source   = "./quorum"
  restarts = merge(module.vcenter_0.restarts, module.vcenter_1.restarts, module.vcenter_2.restarts)
}
