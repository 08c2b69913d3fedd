//! The IPAddress and the claim that record each static address for the Machine API.

use serde::Serialize;

use super::Pending;
use super::object::{Empty, Metadata, Named, Object};
use crate::model::names::{self, MACHINE_API_NAMESPACE};
use crate::model::{Kind, Set};
use crate::plan::{Address, Plan};

pub const POOL_GROUP: &str = "installer.openshift.io";
pub const POOL_KIND: &str = "IPPool";

/// Two spellings of a reference to the same pool, which no object defines.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum PoolReference {
    InDevice { group: &'static str, resource: &'static str, name: String },
    InClaim { api_group: &'static str, kind: &'static str, name: String },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AddressSpec<'a> {
    address: &'a str,
    prefix: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    gateway: Option<&'a str>,
    claim_ref: Named,
    pool_ref: PoolReference,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClaimSpec {
    pool_ref: PoolReference,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClaimStatus {
    address_ref: Named,
}

pub fn pool_name(index: usize) -> String {
    format!("default-{index}")
}

impl PoolReference {
    pub fn for_device(index: usize) -> Self {
        Self::InDevice { group: POOL_GROUP, resource: POOL_KIND, name: pool_name(index) }
    }

    fn for_claim(index: usize) -> Self {
        Self::InClaim { api_group: POOL_GROUP, kind: POOL_KIND, name: pool_name(index) }
    }
}

pub fn manifests(plan: &Plan) -> Vec<Pending<'_>> {
    let mut pending = Vec::new();
    for (_, machine) in plan.machines().filter(|(pool, _)| pool.has_named_machines()) {
        for (index, address) in machine.addresses().iter().enumerate() {
            let name = move || names::claim(&machine.name, index);
            pending.extend([
                Pending::new(Set::MachineApi, Kind::IpAddress, name(), move || {
                    ip_address(plan, name(), index, address)
                }),
                Pending::new(Set::MachineApi, Kind::IpAddressClaim, name(), move || {
                    claim(plan, name(), index)
                }),
            ]);
        }
    }
    pending
}

fn ip_address<'a>(
    plan: &Plan,
    name: String,
    index: usize,
    address: &'a Address,
) -> impl Serialize + use<'a> {
    let metadata = Metadata::new(plan, &name, Some(MACHINE_API_NAMESPACE));
    let spec = AddressSpec {
        address: &address.host.typed,
        prefix: address.host.net.prefix_len(),
        gateway: address.gateway.as_ref().map(|gateway| gateway.typed.as_str()),
        claim_ref: Named { name },
        pool_ref: PoolReference::for_claim(index),
    };
    Object::new(plan, Kind::IpAddress, metadata, spec, None::<Empty>)
}

fn claim(plan: &Plan, name: String, index: usize) -> impl Serialize + use<> {
    let metadata = Metadata {
        finalizers: &["machine.openshift.io/ip-claim-protection"],
        ..Metadata::new(plan, &name, Some(MACHINE_API_NAMESPACE))
    };
    let spec = ClaimSpec { pool_ref: PoolReference::for_claim(index) };
    Object::new(
        plan,
        Kind::IpAddressClaim,
        metadata,
        spec,
        Some(ClaimStatus { address_ref: Named { name } }),
    )
}
