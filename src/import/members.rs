//! The MachineSets and single Machines of a running cluster, each with what a pool would say of it.

use serde_json::{Value, json};

use super::text::pruned;
use super::zones::{Place, Zones};
use crate::diagnostic::Problem;
use crate::input::live::{self, Live};
use crate::input::machine_spec::{self, FIRST_DEVICE, PROVIDER};
use crate::input::objects::{self, items_at, name_of, text_at};
use crate::input::saved;
use crate::model::{Feature, Kind, Release, Role, Support, names};
use crate::plan::{Setting, Size};

pub struct Member<'a> {
    pub name: &'a str,
    pub is_control_plane: bool,
    pub role: &'a str,
    pub zone: usize,
    /// The keys that it shares with the rest of its pool.
    pub keys: Value,
    pub form: Form<'a>,
}

pub enum Form<'a> {
    Set {
        replicas: u64,
        autoscaler: Option<&'a Value>,
    },
    /// One that the installer leaves empty, for the static machines of its zone.
    StaticSet,
    /// With its `networkDevice`, which is empty under DHCP.
    Machine(Value),
}

/// The control plane first, and then the installer's own workers, so that they settle the zones.
pub fn all<'a>(
    live: &'a Live,
    zones: &mut Zones<'_>,
    release: Release,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<Member<'a>>, Problem> {
    let autoscalers = live.autoscalers();
    let mut found = Vec::new();
    for machine in live.of(Kind::Machine).filter(|it| live::set_of(it).is_none()) {
        let device = network_device(live, machine)?;
        // Nothing that a pool can say makes a single compute Machine without an address.
        if live::is_control_plane(machine) || device.get("ipAddrs").is_some() {
            found.push((name_of(machine), machine, Form::Machine(device)));
        }
    }
    for set in live.of(Kind::MachineSet) {
        let Some(template) = set.pointer("/spec/template") else { continue };
        let replicas = set.pointer("/spec/replicas").and_then(Value::as_u64).unwrap_or(1);
        let autoscaler = autoscalers.get(name_of(set)).copied();
        let claims = items_at(template, &format!("/spec{FIRST_DEVICE}/addressesFromPools"));
        match (claims.is_empty(), replicas, autoscaler) {
            (true, ..) => found.push((name_of(set), template, Form::Set { replicas, autoscaler })),
            (false, 0, None) => found.push((name_of(set), template, Form::StaticSet)),
            _ => {}
        }
    }

    let role = |holder: &'a Value| objects::label(holder, names::ROLE_LABEL).unwrap_or_default();
    found.retain(|(name, holder, _)| {
        is_wanted(name) && !text_at(holder, &format!("/spec{PROVIDER}/workspace/server")).is_empty()
    });
    found.sort_by_key(|(name, holder, _)| {
        let number = names::number_of(name);
        (
            !live::is_control_plane(holder),
            role(holder) != names::WORKER,
            !name.contains("-worker"),
            number.is_none(),
            number,
        )
    });
    let member = |(name, holder, form): (&'a str, &'a Value, Form<'a>)| {
        let spec = machine_spec::decided(holder.get("spec")?);
        let (place, is_machine) = (Place::of_spec(&spec), matches!(form, Form::Machine(_)));
        let is_control_plane = is_machine && live::is_control_plane(holder);
        let zone = zones.admit(&place, names::number_of(name).unwrap_or(0), is_control_plane);

        let user_data = text_at(&spec, &format!("{PROVIDER}/userDataSecret/name"));
        let usual =
            names::user_data(if is_control_plane { Role::ControlPlane } else { Role::Compute });
        let mut size = size(spec.pointer(PROVIDER)?);
        // Disks that were added after an upgrade leave their set unmanaged.
        size.get_mut("dataDisks")
            .filter(|_| release.support(Feature::DataDisks) == Support::Unknown)
            .map(Value::take);
        let keys = json!({
            "platform": {"vsphere": size},
            "topology": place.beside(zones.all.get(zone)?),
            "labels": spec.pointer("/metadata/labels"),
            "machineLabels": own_labels(holder, is_machine, release),
            "taints": spec.get("taints"),
            "userDataSecret": (user_data != usual).then_some(user_data),
        });
        Some(Member { name, is_control_plane, role: role(holder), zone, keys: pruned(keys), form })
    };
    Ok(found.into_iter().filter_map(member).collect())
}

/// Whether a MachineSet or a Machine has something that no pool can say, and that applying the pool's
/// object could take away.
pub fn has_more_than_a_pool(object: &Value, live: &Live) -> bool {
    let is_scaled = object.pointer(saved::MOST_OF_AUTOSCALER).is_some();
    let spec = object.pointer("/spec/template/spec").or(object.get("spec")).unwrap_or(&Value::Null);
    let beyond = json!({
        "policy": object.pointer("/spec/deletePolicy").filter(|it| *it != "Random"),
        "wait": object.pointer("/spec/minReadySeconds").filter(|it| **it != 0),
        "ofMachines": object.pointer("/spec/template/metadata/annotations"),
        "ofNodes": spec.pointer("/metadata/annotations"),
        "hooks": spec.get("lifecycleHooks"),
        "deleted": object.pointer("/metadata/deletionTimestamp"),
        "unsavedAutoscaler": (is_scaled && !live.autoscalers().contains_key(name_of(object))).then_some(true),
    });
    pruned(beyond).as_object().is_some_and(|it| !it.is_empty())
}

/// As a pool says it, without what is the default.
pub fn size(provider: &Value) -> Value {
    let default = Size::of(&[]);
    let [cpus, cores, memory, disk] = machine_spec::SIZE
        .map(|key| provider.get(key).and_then(Value::as_u64).filter(|it| *it > 0));
    let unless = |value: Option<u64>, default: Setting| value.filter(|it| *it != default.value);
    json!({
        "cpus": unless(cpus, default.cpus),
        "coresPerSocket": unless(cores, default.cores_per_socket),
        "memoryMB": unless(memory, default.memory_mib),
        "osDisk": {"diskSizeGB": unless(disk, default.disk_gib)},
        "dataDisks": provider.get("dataDisks"),
    })
}

fn own_labels(holder: &Value, is_machine: bool, release: Release) -> Value {
    let is_given = |key: &str| {
        [names::CLUSTER_LABEL, names::ROLE_LABEL, names::TYPE_LABEL, names::SET_LABEL].contains(&key)
            || key == names::OS_STREAM_LABEL && release.support(Feature::OsStreams) == Support::Open
            // Controllers put their own on a Machine.
            || is_machine && key.starts_with("machine.openshift.io/")
    };
    let labels =
        holder.pointer("/metadata/labels").and_then(Value::as_object).into_iter().flatten();
    labels.filter(|(key, _)| !is_given(key)).map(|(key, value)| (key, value.clone())).collect()
}

/// A claim is the same as an address that is inline.
fn network_device(live: &Live, machine: &Value) -> Result<Value, Problem> {
    let spec = machine_spec::decided(machine.get("spec").unwrap_or(&Value::Null));
    let inline = spec.pointer(FIRST_DEVICE).unwrap_or(&Value::Null);
    let claimed = live.claimed_by(machine)?;
    let cidrs = claimed.iter().filter_map(|it| {
        Some(format!("{}/{}", text_at(it, "/spec/address"), it.pointer("/spec/prefix")?).into())
    });
    let addresses = Vec::from_iter(items_at(inline, "/ipAddrs").iter().cloned().chain(cidrs));
    let gateway =
        inline.get("gateway").or_else(|| claimed.iter().find_map(|it| it.pointer("/spec/gateway")));
    let nameservers = inline.get("nameservers").filter(|_| !addresses.is_empty());
    Ok(pruned(json!({"ipAddrs": addresses, "gateway": gateway, "nameservers": nameservers})))
}
