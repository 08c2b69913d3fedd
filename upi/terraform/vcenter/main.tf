terraform {
  required_providers {
    vsphere = {
      source = "vmware/vsphere"
    }
  }
}

data "vsphere_datacenter" "this" {
  for_each = local.datacenters
  name     = replace(each.key, local.glob, local.escape)
}

data "vsphere_datastore" "this" {
  for_each      = local.datastores
  name          = replace(each.key, local.glob, local.escape)
  datacenter_id = data.vsphere_datacenter.this[each.value[0]].id
}

data "vsphere_network" "this" {
  for_each      = local.networks
  name          = replace(each.key, local.glob, local.escape)
  datacenter_id = data.vsphere_datacenter.this[each.value[0]].id
}

data "vsphere_resource_pool" "existing" {
  for_each      = local.existing_pools
  name          = replace(each.key, local.glob, local.escape)
  datacenter_id = data.vsphere_datacenter.this[each.value[0]].id
}

data "vsphere_virtual_machine" "template" {
  for_each      = local.templates
  name          = replace(each.value[0].template, local.glob, local.escape)
  datacenter_id = data.vsphere_datacenter.this[each.value[0].datacenter].id
}

resource "vsphere_folder" "this" {
  for_each      = var.plan.folders
  path          = trimprefix(each.key, "${each.value.datacenter}/vm/")
  type          = "vm"
  datacenter_id = data.vsphere_datacenter.this[each.value.datacenter].id
}

resource "vsphere_resource_pool" "this" {
  for_each                = var.plan.resource_pools
  name                    = trimprefix(each.key, "${local.pool_parents[each.key]}/")
  parent_resource_pool_id = data.vsphere_resource_pool.existing[local.pool_parents[each.key]].id
}

locals {
  template_of = { for name, it in var.plan.machines : name => data.vsphere_virtual_machine.template["${it.datacenter} ${it.template}"] }
  pool_ids = merge(
    { for path, it in data.vsphere_resource_pool.existing : path => it.id },
    { for path, it in vsphere_resource_pool.this : path => it.id },
  )
}

resource "vsphere_virtual_machine" "this" {
  for_each   = var.plan.machines
  depends_on = [vsphere_folder.this]

  name             = each.key
  folder           = trimprefix(trimprefix(each.value.folder, "${each.value.datacenter}/vm"), "/")
  resource_pool_id = local.pool_ids[each.value.resource_pool]
  datastore_id     = data.vsphere_datastore.this[each.value.datastore].id
  tags             = each.value.tag_ids

  num_cpus             = each.value.cpus
  num_cores_per_socket = each.value.cores_per_socket
  memory               = each.value.memory_mib

  guest_id              = local.template_of[each.key].guest_id
  firmware              = local.template_of[each.key].firmware
  scsi_type             = local.template_of[each.key].scsi_type
  scsi_controller_count = ceil((1 + length(each.value.data_disks)) / 15)
  enable_disk_uuid      = each.value.vmx["disk.enableUUID"] == "TRUE"

  # A machine reports no address until Ignition has run, which may wait for the others.
  wait_for_guest_net_timeout = 0

  clone {
    template_uuid = local.template_of[each.key].id
  }

  disk {
    label            = "disk0"
    size             = each.value.disk_gib
    thin_provisioned = each.value.disk_provisioning == null ? local.template_of[each.key].disks[0].thin_provisioned : each.value.disk_provisioning == "Thin"
    eagerly_scrub    = each.value.disk_provisioning == null ? local.template_of[each.key].disks[0].eagerly_scrub : each.value.disk_provisioning == "EagerlyZeroed"
  }

  dynamic "disk" {
    for_each = each.value.data_disks
    content {
      label            = "data-${disk.value.name}"
      unit_number      = disk.key + 1
      size             = disk.value.size_gib
      thin_provisioned = disk.value.provisioning == "Thin"
      eagerly_scrub    = disk.value.provisioning == "EagerlyZeroed"
    }
  }

  dynamic "network_interface" {
    for_each = each.value.networks
    content {
      network_id = data.vsphere_network.this[network_interface.value].id
    }
  }

  extra_config = merge(
    # The provider has an argument for that one.
    { for key, value in each.value.vmx : key => value if key != "disk.enableUUID" },
    { "guestinfo.ignition.config.data" = sensitive(filebase64(each.value.ignition_file)) },
  )

  lifecycle {
    ignore_changes = [
      # These count at first boot only. A new template or Ignition file is for new machines, and
      # must never replace or restart one that is running.
      clone, extra_config, guest_id, firmware, scsi_type,
      # The cluster attaches its persistent volumes as disks, which Terraform would detach.
      disk, scsi_controller_count, tags,
    ]
  }
}
