//! The first files of a new cluster, filled in as far as a vCenter context allows.

use indexmap::IndexSet;

use super::text::{NewFile, entry, scalar};
use crate::diagnostic::words;
use crate::input::config::FILE_NAME as CONFIG;
use crate::input::project::context::{Context, Networks};
use crate::input::{Field, pool, project};
use crate::model::{BaseDomain, ClusterName, Install, InventoryPath, Release, names};

/// More candidates than this are counted rather than named.
const MOST_NAMED: usize = 12;

const WHAT_IPI_NEEDS: &str = "# Under IPI, the installer makes the control plane from the first set, and the cluster its pools from the second.\n";

const OPTIONS: &str = "# Further pools, static addresses and host names go in a pool file.
# machinePools: [pools.yaml]
# Once the installer has drawn it, the infraID of its metadata.json.
# infraID:
";

const AGENT_OPTIONS: &str = "# The machines' names, addresses and MAC addresses. `hostTable` takes them from a spreadsheet instead.
machinePools: [pools.yaml]
# Further keys of agent-config.yaml.
# agentConfig: {additionalNTPSources: [ntp.example.com]}
";

pub struct Start<'a> {
    pub name: &'a ClusterName,
    pub base_domain: &'a BaseDomain,
    pub release: Release,
    pub install: Option<Install>,
    pub context: Option<&'a Context>,
    /// The path of the context file, from the project's folder.
    pub context_path: Option<String>,
}

type Candidates<'a> = IndexSet<&'a str>;

/// The one candidate; or else a placeholder, and all of them in a comment.
fn choice(noun: &str, candidates: &Candidates<'_>) -> String {
    match candidates.first() {
        None => format!("<{noun}>"),
        Some(only) if candidates.len() == 1 => scalar(only),
        Some(_) => format!(
            "<{noun}>  # one of {}",
            words::printable(&words::some_of(candidates, MOST_NAMED))
        ),
    }
}

/// The datacenter in a path, without the first slash, as a config spells it.
fn datacenter_of<'a>(path: &'a str, branch: &str) -> &'a str {
    path.split_once(branch).map_or("", |(datacenter, _)| datacenter.trim_start_matches('/'))
}

/// An agent image knows each machine by its MAC address, so such a cluster needs pools from the start.
fn agent_pools() -> String {
    let pool = |name: &str| {
        format!(
            "name: {name}
namePrefix: {name}-
addresses:
- ranges: [<{name}-addresses>]  # such as 192.168.10.21-192.168.10.29
  prefix: <prefix-length>
  gateway: <gateway>
nameservers: [<nameserver>]
macRanges: ['<{name}-macs>']  # such as 00:50:56:00:0a:00-00:50:56:00:0a:0f, which no other VM has
"
        )
    };
    [pool(names::MASTER), pool(names::WORKER)].join("---\n")
}

impl Start<'_> {
    pub fn files(&self) -> Vec<NewFile> {
        let is_for_the_agent = self.install == Some(Install::Agent);
        let install = match self.install {
            Some(install) => entry("How it is installed.", "install", install.to_string()),
            None => "# To make the VMs yourself, choose `upi`, or `agent` for the agent-based installer.\n# install: agent\n".to_owned(),
        };
        let include = match self.install {
            Some(Install::Ipi) => format!("{WHAT_IPI_NEEDS}include: [machines, machine-api]\n"),
            None => format!("{WHAT_IPI_NEEDS}# include: [machines, machine-api]\n"),
            Some(_) => String::new(),
        };
        let options = [
            entry("The release that installs the cluster.", "openshift", self.release.to_string()),
            install,
            include,
            entry("What exists in vCenter.", "context", &self.context_path),
            if is_for_the_agent { AGENT_OPTIONS } else { OPTIONS }.to_owned(),
        ];
        let mut files = vec![(CONFIG, self.config()), (project::FILE_NAME, options.concat())];
        if is_for_the_agent {
            files.push((pool::FILE_NAME, agent_pools()));
        }
        files
    }

    fn config(&self) -> String {
        let vcenters = || self.context.iter().flat_map(|context| context.vcenters.iter());
        let clusters = || vcenters().flat_map(|vcenter| vcenter.clusters.iter());
        let paths: Candidates<'_> = clusters()
            .filter_map(|cluster| cluster.path.get())
            .map(InventoryPath::as_str)
            .collect();
        let datacenters: Candidates<'_> =
            paths.iter().map(|path| datacenter_of(path, "/host/")).collect();
        let is_near = |path: &&str| {
            datacenters.is_empty() || datacenters.contains(datacenter_of(path, "/datastore/"))
        };
        let datastores = vcenters()
            .flat_map(|vcenter| vcenter.datastores.values())
            .map(InventoryPath::as_str)
            .filter(is_near);
        let networks = clusters().flat_map(|cluster| match &cluster.networks.inner {
            Networks::Names(names) => Vec::from_iter(names.iter().filter_map(Field::text)),
            Networks::Paths(paths) => paths.keys().map(String::as_str).collect(),
        });
        // A switch's uplinks are listed as a port group, and no VM can use them.
        let networks = networks.filter(|name| !name.contains("DVUplinks"));

        let (name, base_domain) = (scalar(&self.name.0), scalar(&self.base_domain.0));
        let server =
            choice("vcenter", &vcenters().filter_map(|vcenter| vcenter.server.text()).collect());
        let (datacenter, cluster) = (choice("datacenter", &datacenters), choice("cluster", &paths));
        let (datastore, network) =
            (choice("datastore", &datastores.collect()), choice("port-group", &networks.collect()));
        let vips = match self.install {
            Some(Install::Upi) => "",
            Some(_) => {
                "    # Two free addresses in that subnet.\n    apiVIPs: [<api-vip>]\n    ingressVIPs: [<ingress-vip>]\n"
            }
            None => {
                "    # Two free addresses in that subnet. With a load balancer of your own, as under UPI, delete both.\n    apiVIPs: [<api-vip>]\n    ingressVIPs: [<ingress-vip>]\n"
            }
        };
        // The agent installer has no default folder.
        let folder = match datacenters.first() {
            _ if self.install != Some(Install::Agent) => String::new(),
            Some(only) if datacenters.len() == 1 => scalar(&format!("/{only}/vm/{}", self.name.0)),
            _ => format!("/<datacenter>/vm/{}", self.name.0),
        };
        let folder = if folder.is_empty() { folder } else { format!("        folder: {folder}\n") };
        format!(
            "# Replace each value in angle brackets. The installer also needs `pullSecret`, `sshKey`, and each
# vCenter's `user` and `password`; capvgen does not, so keep them out of git.
apiVersion: v1
baseDomain: {base_domain}
metadata:
  name: {name}
# Each machine has 4 CPUs, 16 GiB and 120 GiB, unless its pool has `platform.vsphere`.
controlPlane:
  name: master
  replicas: 3
compute:
- name: worker
  replicas: 3
networking:
  machineNetwork:
  - cidr: <machine-network>  # the nodes' subnet, such as 192.168.10.0/24
platform:
  vsphere:
{vips}    vcenters:
    - server: {server}
      datacenters:
      - {datacenter}
    # A place for machines. With several, each region and zone is a tag in vCenter.
    failureDomains:
    - name: zone-1
      region: region-1
      zone: zone-1
      server: {server}
      topology:
        datacenter: {datacenter}
        computeCluster: {cluster}
        datastore: {datastore}
        networks:
        - {network}
{folder}"
        )
    }
}
