//! How large a cluster may be. Each bounds a product of two lists, which would otherwise grow
//! much faster than the input.

/// Control-plane and compute machines.
pub const MACHINES: u64 = 20_000;

/// One for each zone of each compute pool.
pub const MACHINE_SETS: u64 = 20_000;

/// Taken from ranges, by all machines together.
pub const RANGED_ADDRESSES: u64 = 200_000;
