# Stands in for PowerCLI, runs create.ps1, and keeps what it is told in vcenter.json. It reaches no
# server. Folders, pools and the like are their paths.
$state = @{ changes = 0; containers = @(); vms = @{}; groups = @(); rules = @{}; apart = @{} }
$ports = @{}
if (Test-Path vcenter.json) { $state = Get-Content vcenter.json -Raw | ConvertFrom-Json -AsHashtable }

Add-Type 'namespace VMware.Vim {
    public class VmPoweredOnEvent {}
    public class VmPoweredOffEvent {}
    public class VirtualDeviceConfigSpec { public string Operation; public object Device; }
    public class VirtualMachineConfigSpec { public VirtualDeviceConfigSpec[] DeviceChange; public string Firmware; public VirtualMachineBootOptions BootOptions; }
    public class VirtualMachineBootOptions { public object[] BootOrder; }
    public class VirtualMachineBootOptionsBootableDiskDevice { public int DeviceKey; }
    public class VirtualMachineBootOptionsBootableCdromDevice {}
}'
Update-TypeData -TypeName hashtable -MemberType ScriptProperty -MemberName ExtensionData -Value {
    [pscustomobject]@{ Owner = $this; Key = 2000; CapacityInKB = 0; CapacityInBytes = 0 } | Add-Member -PassThru ScriptMethod ReconfigVM {
        Step
        if ($args[0].BootOptions) {
            $this.Owner.boot = @($args[0].Firmware) + ($args[0].BootOptions.BootOrder | ForEach-Object { if ($_.DeviceKey) { 'disk' } else { 'cdrom' } })
            return
        }
        $this.Owner.size[3] = $args[0].DeviceChange[0].Device.CapacityInKB / 1MB
    }
}
Update-TypeData -TypeName hashtable -MemberType ScriptProperty -MemberName PowerState -Value { if ($this['on']) { 'PoweredOn' } else { 'PoweredOff' } }

# A VM's name is its key in the state. This gives the VM that name as a property too.
function Named($Name) { Add-Member -InputObject $state.vms[$Name] -PassThru -Force -NotePropertyMembers @{ Name = $Name; Id = $Name } }

function Step { if (++$state.changes -eq $env:FAIL_AT) { throw 'injected failure' } }

# The one name that a -Name matches.
function Literal($Pattern) {
    $name = [WildcardPattern]::Unescape($Pattern)
    if (($Pattern -replace '`.') -match '[*?\[]' -or $name -notlike $Pattern) { throw "a wildcard: $Pattern" }
    $name
}

function Child($Location, $Name) { "$("$Location".TrimEnd('/'))/$(Literal $Name)" }
function Existing($Server, $Path) { if ($state.containers -ccontains "$Server$Path") { $Path } }
function Create($Server, $Path) {
    Step
    if (Existing $Server $Path) { throw "$Path exists" }
    $state.containers += "$Server$Path"
    $Path
}

function Trusted { $store = [Security.Cryptography.X509Certificates.X509Store]::new('Root', 'CurrentUser'); $store.Open('ReadOnly'); $store.Certificates.Count }
function Connect-VIServer($Server, $Port, $User, $Password) { $ports[$Server] = $Port; if ($env:VSPHERE_CA_FILE -and -not (Trusted)) { throw 'an unknown CA' }; if ($Password -ne $Server) { throw 'the login of another vCenter' }; $Server }
function Get-Datacenter($Server, $Location, $Name, [switch] $NoRecursion) { Child $Location $Name }
function Get-Cluster($Server, $Location, $Name, [switch] $NoRecursion) { Child $Location $Name }
function Get-Datastore($Server, $Location, $Name) { Child "$Location/datastore" $Name }
function Get-Template($Server, $Location, $Name, $ErrorAction) { Literal $Name }
function Get-Folder($Server, $Location, $Name, [switch] $NoRecursion, $ErrorAction) {
    if (-not $Name) { return '/' }
    $path = Child $Location $Name
    if ($path -like '*/vm/*') { Existing $Server $path } else { $path }
}
function Get-ResourcePool($Server, $Location, $Name, [switch] $NoRecursion, $ErrorAction) {
    if ($Name) { Existing $Server (Child $Location $Name) } else { "$Location/Resources" }
}
function New-Folder($Server, $Location, $Name) { Create $Server "$Location/$Name" }
function New-ResourcePool($Server, $Location, $Name) { Create $Server "$Location/$Name" }

function Get-VM($Server, $Location, $Id, [switch] $NoRecursion) { @($state.vms.Keys) | Where-Object { $_ -eq $Id -or $state.vms[$_].folder -ceq $Location } | ForEach-Object { Named $_ } }
function New-VM($Server, $Name, $Location, $Template, $ResourcePool, $Datastore, $GuestId, $DiskGB, $DiskStorageFormat, $Portgroup) {
    Step
    if ($Template -and $GuestId -or -not ($Template -or $Portgroup)) { throw "no such set of parameters" }
    if ($state.vms[$Name]) { throw "$Name exists" }
    $state.vms[$Name] = @{
        server = $Server; folder = $Location; pool = $ResourcePool; datastore = $Datastore; template = $Template
        size = @(2, 1, 4096, 16); disks = @(); networks = @('of the template'); tags = @(); settings = @{}; port = $ports[$Server]
        macs = @()
    }
    if ($GuestId) { $state.vms[$Name].guest = $GuestId; $state.vms[$Name].size[3] = $DiskGB }
    Named $Name
}
function Set-VM($VM, $Name, $NumCpu, $CoresPerSocket, $MemoryMB, $Confirm) {
    Step
    if (-not $Name) { $VM.size = @($NumCpu, $CoresPerSocket, $MemoryMB, $VM.size[3]); return }
    if ($state.vms[$Name]) { throw "$Name exists" }
    $state.vms[$Name] = $VM
    $state.vms.Remove($VM.Name)
}
function Get-VIEvent($Server, $Entity, $MaxSamples) { 'cloned'; if ($Entity.ran) { [VMware.Vim.VmPoweredOnEvent]::new() } }
function Get-AdvancedSetting($Entity) { $Entity.settings.Keys | ForEach-Object { @{ Name = $_ } } }
function Get-DrsClusterGroup($Server, $Cluster) {
    @{ Name = Get-Content host-group -Raw }
    foreach ($group in $state.groups) {
        @{ Name = $group; Member = @($state.vms.Keys | Where-Object { $state.vms[$_].group -eq $group } | ForEach-Object { @{ Id = $_ } }) }
    }
}
function New-DrsClusterGroup($Server, $Cluster, $Name, $VM) { Step; if ($state.groups -contains $Name) { throw "$Name exists" }; $state.groups += $Name; $VM.group = $Name; @{ Name = $Name } }
function Set-DrsClusterGroup($DrsClusterGroup, $VM, [switch] $Add, $Confirm) { Step; if ($Add) { $VM.group = $DrsClusterGroup.Name } }
function Get-DrsVMHostRule($Server, $Cluster) { $state.rules.Keys | ForEach-Object { @{ Name = $_ } } }
function New-DrsVMHostRule($Server, $Cluster, $Name, $VMGroup, $VMHostGroup, $Type, $Enabled) {
    Step
    if ($state.rules[$Name]) { throw "$Name exists" }
    if ($Type -eq 'MustRunOn' -and $Enabled) { $state.rules[$VMGroup.Name] = $VMHostGroup.Name }
}
function Get-HardDisk($VM) { 0..$VM.disks.Count | ForEach-Object { @{ VM = $VM; CapacityGB = $VM.size[3] } } }
function Get-VirtualPortGroup($Server, $VMHost, $Name) { @{ Name = Literal $Name } }
function New-HardDisk($VM, $CapacityGB, $StorageFormat, $Confirm) { Step; $VM.disks += , @($CapacityGB, ($StorageFormat -replace 'EagerZeroedThick', 'EagerlyZeroed')) }
function Get-NetworkAdapter($VM) { 0..($VM.networks.Count - 1) | ForEach-Object { @{ VM = $VM; Index = $_; MacAddress = $VM.macs[$_] } } }
function Set-NetworkAdapter($NetworkAdapter, $Portgroup, $StartConnected, $MacAddress, $Confirm) {
    $vm, $index = $NetworkAdapter.VM, $NetworkAdapter.Index
    if ($Portgroup -and $MacAddress) { throw 'no such set of parameters' }
    if ($Portgroup) { Step; $vm.networks[$index] = $Portgroup.Name }
    if ($MacAddress) { Step; $vm.macs = @($vm.macs | Select-Object -First $index) + $MacAddress }
}
function Get-VMHost($Server, $Location) { @{ ConnectionState = 'Connected' } }
function Get-CDDrive($VM) { if ($VM.iso) { @{ VM = $VM } } }
function Set-CDDrive($CD, $IsoPath, $StartConnected, $Confirm) { Step; if ($StartConnected) { $CD.VM.iso = $IsoPath } }
function New-CDDrive($VM, $IsoPath, [switch] $StartConnected, $Confirm) { Step; if ($StartConnected) { $VM.iso = $IsoPath } }
function Get-DrsRule($Server, $Cluster) { $state.apart.Keys | ForEach-Object { @{ Name = $_; KeepTogether = $false; VMIds = $state.apart[$_] } } }
function New-DrsRule($Server, $Cluster, $Name, $KeepTogether, $Enabled, $VM) {
    Step
    if ($state.apart[$Name] -or $KeepTogether -ne $false -or -not $Enabled) { throw "$Name exists, or would keep nothing apart" }
    $state.apart[$Name] = @($VM | ForEach-Object { $_.Id } | Sort-Object)
}
function Set-DrsRule($Server, $Rule, $Enabled, $VM, $Confirm) { Step; $state.apart[$Rule.Name] = @($VM | ForEach-Object { $_.Id } | Sort-Object) }
function New-NetworkAdapter($VM, $Portgroup, $Type, [switch] $StartConnected, $Confirm) { Step; $VM.networks += $Portgroup.Name }
function Get-Tag($Server, $Id) { $Id }
function Get-TagAssignment($Server, $Entity) { $Entity.tags | ForEach-Object { @{ Tag = @{ Id = $_ } } } }
function New-TagAssignment($Server, $Entity, $Tag) { Step; $Entity.tags += $Tag }
function New-AdvancedSetting($Entity, $Name, $Value, [switch] $Force, $Confirm) { Step; $Entity.settings[$Name] = $Value }
function Start-VM($VM, $Confirm) { Step; $VM.on = $true; $VM.ran = $true }

try { & ./create.ps1 } catch { throw "$_" } finally {
    # The properties that were added above are no part of the state.
    Remove-TypeData -TypeName hashtable
    foreach ($name in @($state.vms.Keys)) { $state.vms[$name] = @{} + $state.vms[$name] }
    $state | ConvertTo-Json -Depth 9 | Set-Content vcenter.json
}
if (Trusted) { throw 'the CA is still trusted' }
