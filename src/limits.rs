//! How much input is read before it is refused.

pub const MIB: usize = 1024 * 1024;

/// A config, pool, context or project file, before and after aliases expand.
pub const CONFIG_BYTES: usize = 16 * MIB;

/// An installer state file, a govc listing or saved cluster output.
pub const DUMP_BYTES: usize = 256 * MIB;

pub const NESTING: usize = 64;

/// Control-plane and compute machines in one cluster.
pub const MACHINES: u64 = 20_000;
