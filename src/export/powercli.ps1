#
# Creates the machines with PowerCLI. It stops at the first error and can be run again. Each VM has
# a working name until it has started, and only such a VM is ever changed. One that has a machine's
# own name is left alone, on or off.
#
# The login comes from VSPHERE_USER and VSPHERE_PASSWORD. For one vCenter alone, add its name, as in
# VSPHERE_PASSWORD_VCENTER_B_EXAMPLE_COM. Without a user, PowerCLI finds its own login.
# To trust vCenter's CA for this run, name its certificate file in VSPHERE_CA_FILE.

$ErrorActionPreference = 'Stop'
$connections = @{}
$missingMachines = [Collections.Generic.List[string]]::new()

# -Name takes wildcards.
function ConvertTo-Literal([string] $Name) {
    $Name -replace '([`*?\[\]])', '`$1'
}

function Get-Login([string] $Name, [string] $Suffix) {
    $own = [Environment]::GetEnvironmentVariable("${Name}_$Suffix")
    if ($own) { $own } else { [Environment]::GetEnvironmentVariable($Name) }
}

function Connect-Once($Machine) {
    if (-not $connections.ContainsKey($Machine.Server)) {
        $login = @{}
        if ($user = Get-Login VSPHERE_USER $Machine.LoginSuffix) {
            $login = @{ User = $user; Password = Get-Login VSPHERE_PASSWORD $Machine.LoginSuffix }
        }
        $connections[$Machine.Server] = Connect-VIServer -Server $Machine.Server -Port $Machine.Port @login
    }
    $connections[$Machine.Server]
}

function Split-InventoryPath([string] $Path) {
    $Path.Split('/') | Where-Object { $_ -ne '' }
}

# Goes down from $Parent one name at a time, so that a namesake elsewhere is never taken.
function Resolve-Folder($Server, $Parent, [string[]] $Names, [switch] $Create) {
    foreach ($name in $Names) {
        $onMissing = if ($Create) { 'SilentlyContinue' } else { 'Stop' }
        $child = Get-Folder -Server $Server -Location $Parent -NoRecursion -Name (ConvertTo-Literal $name) -ErrorAction $onMissing
        $Parent = if ($child) { $child } else { New-Folder -Server $Server -Location $Parent -Name $name }
    }
    $Parent
}

function Resolve-Datacenter($Server, [string] $Path) {
    $names = @(Split-InventoryPath $Path)
    $parent = Resolve-Folder $Server (Get-Folder -Server $Server -NoRecursion) ($names | Select-Object -SkipLast 1)
    Get-Datacenter -Server $Server -Location $parent -NoRecursion -Name (ConvertTo-Literal $names[-1])
}

function Resolve-Cluster($Server, $Datacenter, $Machine) {
    $names = @(Split-InventoryPath $Machine.Cluster.Substring($Machine.Datacenter.Length))
    $parent = Resolve-Folder $Server $Datacenter ($names | Select-Object -SkipLast 1)
    Get-Cluster -Server $Server -Location $parent -NoRecursion -Name (ConvertTo-Literal $names[-1])
}

function Resolve-ResourcePool($Server, $Cluster, $Machine) {
    $pool = Get-ResourcePool -Server $Server -Location $Cluster -NoRecursion
    foreach ($name in $Machine.ResourcePools) {
        $child = Get-ResourcePool -Server $Server -Location $pool -NoRecursion -Name (ConvertTo-Literal $name) -ErrorAction SilentlyContinue
        $pool = if ($child) { $child } else { New-ResourcePool -Server $Server -Location $pool -Name $name }
    }
    $pool
}

# Returns the arguments that tell New-VM what to clone: a template, or else a VM.
function Resolve-Source($Server, $Datacenter, [string] $Template) {
    $names = @(Split-InventoryPath $Template)
    $where = @{ Server = $Server; Location = $Datacenter; Name = ConvertTo-Literal $names[-1] }
    $branch = $Template.IndexOf('/vm/', [StringComparison]::Ordinal)
    if ($Template.StartsWith('/') -and $branch -gt 0) {
        $origin = Resolve-Datacenter $Server $Template.Substring(0, $branch)
        $where.Location = Resolve-Folder $Server $origin (Split-InventoryPath $Template.Substring($branch) | Select-Object -SkipLast 1)
        $where.NoRecursion = $true
    }
    $found = Get-Template @where -ErrorAction SilentlyContinue
    if ($found) { @{ Template = $found } } else { @{ VM = Get-VM @where } }
}

# This reconfigures the VM, as the installer's scripts do: the cmdlet for it has crashed vCenter 8.0.
function Resize-Disk($VM, $Disk, [long] $GiB) {
    $change = New-Object VMware.Vim.VirtualDeviceConfigSpec
    $change.Operation = 'edit'
    $change.Device = $Disk.ExtensionData
    $change.Device.CapacityInKB = $GiB * 1MB
    $change.Device.CapacityInBytes = $GiB * 1GB
    $spec = New-Object VMware.Vim.VirtualMachineConfigSpec
    $spec.DeviceChange = @($change)
    # This form waits for the task.
    $VM.ExtensionData.ReconfigVM($spec)
}

function Set-Hardware($Server, $VM, $Machine) {
    $null = Set-VM -VM $VM -NumCpu $Machine.Cpus -CoresPerSocket $Machine.CoresPerSocket -MemoryMB $Machine.MemoryMB -Confirm:$false
    $disks = @(Get-HardDisk -VM $VM)
    if ($disks[0].CapacityGB -lt $Machine.DiskGB) {
        Resize-Disk $VM $disks[0] $Machine.DiskGB
    }
    foreach ($disk in $Machine.DataDisks | Select-Object -Skip ([Math]::Max(0, $disks.Count - 1))) {
        $null = New-HardDisk -VM $VM @disk -Confirm:$false
    }
    $adapters = @(Get-NetworkAdapter -VM $VM)
    for ($i = 0; $i -lt $Machine.Networks.Count; $i++) {
        # A distributed port group cannot be given by name.
        $portgroup = Get-VirtualPortGroup -Server $Server -VMHost $VM.VMHost -Name (ConvertTo-Literal $Machine.Networks[$i])
        $null = if ($i -lt $adapters.Count) {
            Set-NetworkAdapter -NetworkAdapter $adapters[$i] -Portgroup $portgroup -Confirm:$false
            Set-NetworkAdapter -NetworkAdapter $adapters[$i] -StartConnected $true -Confirm:$false
        } else {
            New-NetworkAdapter -VM $VM -Portgroup $portgroup -Type Vmxnet3 -StartConnected -Confirm:$false
        }
    }
    # A MAC address cannot be set in the same call as a port group.
    $adapters = @(Get-NetworkAdapter -VM $VM)
    for ($i = 0; $i -lt $Machine.MacAddresses.Count; $i++) {
        $null = Set-NetworkAdapter -NetworkAdapter $adapters[$i] -MacAddress $Machine.MacAddresses[$i] -Confirm:$false
    }
}

# Returns the arguments that tell New-VM to make an empty VM. Its network is set again later.
function Get-EmptyVMArguments($Server, $Cluster, $Machine) {
    $esxi = Get-VMHost -Server $Server -Location $Cluster | Where-Object { $_.ConnectionState -eq 'Connected' } | Select-Object -First 1
    @{
        GuestId = $Machine.GuestId; DiskGB = $Machine.DiskGB; DiskStorageFormat = 'Thin'
        Portgroup = Get-VirtualPortGroup -Server $Server -VMHost $esxi -Name (ConvertTo-Literal $Machine.Networks[0])
    }
}

# An empty disk falls through to the image, and an installed one does not.
function Set-BootImage($VM, $Machine) {
    # -Connected works only on a VM that runs.
    $null = if ($drive = Get-CDDrive -VM $VM | Select-Object -First 1) {
        Set-CDDrive -CD $drive -IsoPath $Machine.Iso -StartConnected $true -Confirm:$false
    } else {
        New-CDDrive -VM $VM -IsoPath $Machine.Iso -StartConnected -Confirm:$false
    }
    $disk = New-Object VMware.Vim.VirtualMachineBootOptionsBootableDiskDevice
    $disk.DeviceKey = @(Get-HardDisk -VM $VM)[0].ExtensionData.Key
    $spec = New-Object VMware.Vim.VirtualMachineConfigSpec
    $spec.Firmware = 'efi'
    $spec.BootOptions = New-Object VMware.Vim.VirtualMachineBootOptions
    $spec.BootOptions.BootOrder = @($disk, (New-Object VMware.Vim.VirtualMachineBootOptionsBootableCdromDevice))
    $VM.ExtensionData.ReconfigVM($spec)
}

function Add-Tags($Server, $VM, $Machine) {
    foreach ($id in $Machine.TagIds) {
        if (-not (Get-TagAssignment -Server $Server -Entity $VM | Where-Object { $_.Tag.Id -eq $id })) {
            $null = New-TagAssignment -Server $Server -Entity $VM -Tag (Get-Tag -Server $Server -Id $id)
        }
    }
}

# As the installer does, this gives the zone a VM group, and a rule of the same name that keeps that
# group on the zone's hosts.
function Join-HostGroup($Server, $Cluster, $VM, $Machine) {
    $inCluster = @{ Server = $Server; Cluster = $Cluster }
    $groups = @(Get-DrsClusterGroup @inCluster)
    $hostGroup = $groups | Where-Object { $_.Name -ceq $Machine.HostGroup }
    if (-not $hostGroup) { throw "$($Machine.Cluster) has no host group $($Machine.HostGroup)" }
    $vmGroup = $groups | Where-Object { $_.Name -ceq $Machine.VMGroup }
    if (-not $vmGroup) {
        $vmGroup = New-DrsClusterGroup @inCluster -Name $Machine.VMGroup -VM $VM
    } elseif ($vmGroup.Member.Id -notcontains $VM.Id) {
        $null = Set-DrsClusterGroup -DrsClusterGroup $vmGroup -VM $VM -Add -Confirm:$false
    }
    if (-not (Get-DrsVMHostRule @inCluster | Where-Object { $_.Name -ceq $Machine.VMGroup })) {
        $null = New-DrsVMHostRule @inCluster -Name $Machine.VMGroup -VMGroup $vmGroup -VMHostGroup $hostGroup -Type MustRunOn -Enabled $true
    }
}

function Set-AdvancedSettings($VM, $Machine) {
    $settings = $Machine.Settings
    if ($Machine.IgnitionFile) {
        $ignition = [IO.File]::ReadAllBytes((Resolve-Path -LiteralPath $Machine.IgnitionFile).ProviderPath)
        $settings['guestinfo.ignition.config.data'] = [Convert]::ToBase64String($ignition)
    }
    foreach ($key in $settings.Keys) {
        $null = New-AdvancedSetting -Entity $VM -Name $key -Value $settings[$key] -Force -Confirm:$false
    }
}

# Tells a machine from a namesake: it has Ignition, or the machine's MAC address.
function Test-IsPlanned($VM, [string] $MacAddress) {
    if (Get-AdvancedSetting -Entity $VM | Where-Object { $_.Name -like 'guestinfo.ignition.config.data*' }) { return $true }
    $MacAddress -and (Get-NetworkAdapter -VM $VM | Where-Object { $_.MacAddress -eq $MacAddress })
}

function Write-Existing($VM, [string] $Name, [string] $MacAddress) {
    if (-not (Test-IsPlanned $VM $MacAddress)) {
        Write-Warning "$Name is the name of a VM without Ignition or a planned MAC address, which is left alone; rename or delete it, and run this again"
        $missingMachines.Add($Name)
    } elseif ($VM.PowerState -eq 'PoweredOn') {
        Write-Host "$Name is running already"
    } else {
        Write-Warning "$Name exists and is not running, and is left alone"
    }
}

# A run may have been cut short between starting the VM and renaming it.
function Test-WasStopped($Server, $VM) {
    if ($VM.PowerState -ne 'PoweredOff') { return $VM.PowerState -ne 'PoweredOn' }
    $events = Get-VIEvent -Server $Server -Entity $VM -MaxSamples 1000
    [bool] ($events | Where-Object { $_ -is [VMware.Vim.VmPoweredOnEvent] -or $_ -is [VMware.Vim.VmPoweredOffEvent] })
}

function Resolve-MachineFolder($Server, $Datacenter, $Machine) {
    Resolve-Folder $Server $Datacenter (Split-InventoryPath $Machine.Folder.Substring($Machine.Datacenter.Length)) -Create
}

function Test-ControlPlaneExists([hashtable[]] $Machines) {
    $planned = @($Machines | Where-Object { $_.Role -eq 'control-plane' })
    $found = @(foreach ($machine in $planned) {
        $server = Connect-Once $machine
        $folder = Resolve-MachineFolder $server (Resolve-Datacenter $server $machine.Datacenter) $machine
        Get-VM -Server $server -Location $folder -NoRecursion | Where-Object { $_.Name -eq $machine.Name }
    })
    $found.Count * 2 -gt $planned.Count
}

function Install-Machine($Machine, [hashtable[]] $Machines) {
    $server = Connect-Once $Machine
    $datacenter = Resolve-Datacenter $server $Machine.Datacenter
    $folder = Resolve-MachineFolder $server $datacenter $Machine

    # With -Name, a VM that is absent could not be told from a look-up that failed.
    $vms = @(Get-VM -Server $server -Location $folder -NoRecursion)
    if ($existing = $vms | Where-Object { $_.Name -eq $Machine.Name }) {
        Write-Existing $existing $Machine.Name ($Machine.MacAddresses | Select-Object -First 1)
        return
    }
    $cluster = Resolve-Cluster $server $datacenter $Machine
    $vm = $vms | Where-Object { $_.Name -eq $Machine.WorkingName }
    if (-not $vm -and $Machine.Role -eq 'bootstrap' -and (Test-ControlPlaneExists $Machines)) {
        # Bootstrap is made before the control plane, so it was deleted on purpose.
        Write-Host "$($Machine.Name) is not made again, since the control plane exists; to make it, export its pool alone"
        return
    } elseif (-not $vm) {
        $arguments = if ($Machine.Iso) { Get-EmptyVMArguments $server $cluster $Machine } else { Resolve-Source $server $datacenter $Machine.Template }
        $arguments.ResourcePool = Resolve-ResourcePool $server $cluster $Machine
        $arguments.Datastore = Get-Datastore -Server $server -Location $datacenter -Name (ConvertTo-Literal $Machine.Datastore)
        if ($Machine.DiskFormat) { $arguments.DiskStorageFormat = $Machine.DiskFormat }
        $vm = New-VM -Server $server -Name $Machine.WorkingName -Location $folder @arguments
    } elseif (Test-WasStopped $server $vm) {
        Write-Warning "$($Machine.WorkingName) has run and was stopped, and is left alone; start it and run this again to name it $($Machine.Name)"
        return
    }

    if ($vm.PowerState -eq 'PoweredOff') {
        Set-Hardware $server $vm $Machine
        if ($Machine.Iso) { Set-BootImage $vm $Machine }
        Add-Tags $server $vm $Machine
        if ($Machine.HostGroup) { Join-HostGroup $server $cluster $vm $Machine }
        Set-AdvancedSettings $vm $Machine
        $null = Start-VM -VM $vm -Confirm:$false
    }
    $null = Set-VM -VM $vm -Name $Machine.Name -Confirm:$false
    Write-Host "$($Machine.Name) is started"
}

# Adds those of its members that exist to an anti-affinity rule. It takes none out.
function Set-AntiAffinity($Rule) {
    $server = Connect-Once $Rule
    $datacenter = Resolve-Datacenter $server $Rule.Datacenter
    $cluster = Resolve-Cluster $server $datacenter $Rule
    $existing = Get-DrsRule -Server $server -Cluster $cluster | Where-Object { $_.Name -ceq $Rule.Name }
    if ($existing -and $existing.KeepTogether) {
        throw "$($Rule.Name) is the name of a rule of another kind, which is left alone; rename or delete it, and run this again"
    }
    $ids = @(if ($existing) { $existing.VMIds })
    $added = @(foreach ($member in $Rule.Members) {
        $folder = $datacenter
        foreach ($name in Split-InventoryPath $member.Folder.Substring($Rule.Datacenter.Length)) {
            if ($folder) { $folder = Get-Folder -Server $server -Location $folder -NoRecursion -Name (ConvertTo-Literal $name) -ErrorAction SilentlyContinue }
        }
        if (-not $folder) { continue }
        Get-VM -Server $server -Location $folder -NoRecursion |
            Where-Object { $_.Name -eq $member.Name -and $ids -notcontains $_.Id -and (Test-IsPlanned $_ $member.MacAddress) }
    })
    if ($ids.Count + $added.Count -lt 2) {
        Write-Host "the rule $($Rule.Name) is not made until two of its VMs exist"
    } elseif (-not $existing) {
        $null = New-DrsRule -Server $server -Cluster $cluster -Name $Rule.Name -KeepTogether $false -Enabled $true -VM $added
    } elseif ($added.Count) {
        $members = @($ids | ForEach-Object { Get-VM -Server $server -Id $_ }) + $added
        $null = Set-DrsRule -Server $server -Rule $existing -Enabled $true -VM $members -Confirm:$false
    }
}

function Install-Machines([hashtable[]] $Machines, [hashtable[]] $Rules) {
    # A missing Ignition file stops the run before anything is created.
    foreach ($machine in $Machines | Where-Object { $_.IgnitionFile }) { $null = Resolve-Path -LiteralPath $machine.IgnitionFile }
    if (-not (Get-Module -ListAvailable VMware.VimAutomation.Core | Where-Object { $_.Version.Major -ge 13 })) {
        Write-Warning 'This is written for PowerCLI 13 or later.'
    }

    $trusted = $null
    if ($env:VSPHERE_CA_FILE) {
        $store = [Security.Cryptography.X509Certificates.X509Store]::new('Root', 'CurrentUser')
        $store.Open('ReadWrite')
        $authority = [Security.Cryptography.X509Certificates.X509Certificate2]::new((Resolve-Path -LiteralPath $env:VSPHERE_CA_FILE).ProviderPath)
        if (-not $store.Certificates.Contains($authority)) { $store.Add(($trusted = $authority)) }
    }
    try {
        foreach ($machine in $Machines) { Install-Machine $machine $Machines }
        foreach ($rule in $Rules) { Set-AntiAffinity $rule }
    } finally {
        if ($trusted) { $store.Remove($trusted) }
    }
    if ($missingMachines.Count) { throw "These machines were not created: $($missingMachines -join ', ')" }
}
