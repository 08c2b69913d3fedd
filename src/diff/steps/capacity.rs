//! The CPUs, memory and disk that the steps add, in the end and at their peak.

use serde::Serialize;

use crate::cluster::{Field, Spec};
use crate::diff::changes::Change;

/// An amount of hardware. It is negative where the steps free more than they take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Hardware {
    pub cpus: i64,
    #[serde(rename = "memoryMiB")]
    pub memory_mib: i64,
    #[serde(rename = "diskGiB")]
    pub disk_gib: i64,
}

/// Both amounts are beyond what the cluster has before the first step.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Capacity {
    pub net: Hardware,
    pub peak: Hardware,
}

fn signed(number: Option<&u64>) -> i64 {
    number.map_or(0, |number| (*number).try_into().unwrap_or(i64::MAX))
}

impl Hardware {
    /// The hardware of one VM, with its data disks.
    pub fn of(spec: &Spec) -> Self {
        let data_disks = spec.data_disks.items().iter().map(|disk| signed(Some(&disk.size_gib)));
        Self {
            cpus: signed(spec.cpus.get()),
            memory_mib: signed(spec.memory_mib.get()),
            disk_gib: data_disks.fold(signed(spec.disk_gib.get()), i64::saturating_add),
        }
    }

    /// The same, with the CPUs and memory that these changes start from.
    pub fn before(mut self, changes: &[Change]) -> Self {
        for change in changes {
            match (&change.field, change.numbers()) {
                (Field::Cpus, [Some(old), _]) => self.cpus = signed(Some(&old)),
                (Field::Memory, [Some(old), _]) => self.memory_mib = signed(Some(&old)),
                _ => {}
            }
        }
        self
    }

    pub fn times(self, count: u64) -> Self {
        let count = count.try_into().unwrap_or(i64::MAX);
        self.combine(self, |amount, _| amount.saturating_mul(count))
    }

    fn combine(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self {
            cpus: combine(self.cpus, other.cpus),
            memory_mib: combine(self.memory_mib, other.memory_mib),
            disk_gib: combine(self.disk_gib, other.disk_gib),
        }
    }
}

impl Capacity {
    pub fn take(&mut self, hardware: Hardware) {
        self.net = self.net.combine(hardware, i64::saturating_add);
        self.peak = self.peak.combine(self.net, i64::max);
    }

    /// Replaces some VMs one at a time, each new one first. The peak comes with the first or the last.
    pub fn replace(&mut self, old: Hardware, new: Hardware, count: u64) {
        if count == 0 {
            return;
        }
        self.take(new);
        self.free(old.times(count - 1));
        self.take(new.times(count - 1));
        self.free(old);
    }

    pub fn free(&mut self, hardware: Hardware) {
        self.net = self.net.combine(hardware, i64::saturating_sub);
    }
}
