//! How large a cluster may be. Each bounds a product of two lists, which would otherwise grow
//! much faster than the input.

/// This limit counts control-plane and compute machines together.
pub const MACHINES: u64 = 20_000;

/// This limit counts one cluster's rows in a host table. Each is one machine, which is no product and
/// so does not count towards [`MACHINES`].
pub const TABLE_ROWS: u64 = 100_000;

/// A cluster has one MachineSet for each zone of each compute pool.
pub const MACHINE_SETS: u64 = 20_000;

/// This limit counts the addresses that all machines take from ranges.
pub const RANGED_ADDRESSES: u64 = 200_000;

/// vSphere gives a VM no more network adapters than this.
pub const NICS: usize = 10;
