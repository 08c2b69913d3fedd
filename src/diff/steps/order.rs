//! The order in which VMs go and come, so that no address is ever on two of them.

/// One machine whose VM goes, comes, or both; or the control plane as a whole.
pub struct Move {
    pub has_old: bool,
    pub has_new: bool,
    /// The moves whose old VMs have an address that this one's new VM takes.
    pub blockers: Vec<usize>,
    /// Its old VMs go only as its new ones come, as those of the control plane do.
    pub is_indivisible: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// All that the move has left to do.
    Whole(usize),
    /// Only its old VM goes now, to break a ring of machines that take each other's addresses.
    OldGoes(usize),
    NewComes(usize),
}

/// New VMs come first wherever their addresses allow, and a VM that merely goes is last.
pub fn turns(moves: &[Move]) -> Vec<Turn> {
    #[derive(Clone, Copy, Default)]
    struct Progress {
        is_begun: bool,
        has_vacated: bool,
        is_done: bool,
    }
    let mut progress = vec![Progress::default(); moves.len()];
    let mut roots = Vec::from_iter(moves.iter().enumerate());
    roots.sort_by_key(|(_, root)| (!root.has_new, root.is_indivisible));

    let mut turns = Vec::new();
    // A chain of thousands of machines would overflow the stack of a recursion.
    let mut pending = Vec::from_iter(roots.into_iter().rev());
    while let Some(&(index, current)) = pending.last() {
        let Some(own) = progress.get_mut(index) else { break };
        if own.is_done {
            pending.pop();
            continue;
        }
        own.is_begun = true;
        let has_vacated = own.has_vacated;

        let is_in_the_way = |other: &&usize| {
            **other != index && progress.get(**other).is_some_and(|other| !other.has_vacated)
        };
        let blocker = current.blockers.iter().find(is_in_the_way);
        match blocker.and_then(|&other| Some((other, moves.get(other)?, progress.get_mut(other)?)))
        {
            Some((other, blocker, state))
                if blocker.has_new && (state.is_begun || current.is_indivisible) =>
            {
                state.has_vacated = true;
                turns.push(Turn::OldGoes(other));
            }
            Some((other, blocker, _)) => pending.push((other, blocker)),
            None => {
                turns.push(if has_vacated && current.has_old {
                    Turn::NewComes(index)
                } else {
                    Turn::Whole(index)
                });
                if let Some(own) = progress.get_mut(index) {
                    (own.has_vacated, own.is_done) = (true, true);
                }
            }
        }
    }
    turns
}

#[cfg(test)]
mod tests {
    use super::Turn::*;
    use super::*;

    fn replaced(blockers: &[usize]) -> Move {
        Move { has_old: true, has_new: true, blockers: blockers.to_vec(), is_indivisible: false }
    }

    #[test]
    fn a_holder_moves_before_the_machine_that_takes_its_address() {
        let removed = || Move { has_new: false, ..replaced(&[]) };
        let moves = [removed(), replaced(&[2]), replaced(&[3]), removed()];
        assert_eq!(turns(&moves), [Whole(3), Whole(2), Whole(1), Whole(0)]);
    }

    #[test]
    fn a_ring_is_broken_at_a_worker() {
        assert_eq!(turns(&[replaced(&[1]), replaced(&[0])]), [OldGoes(0), Whole(1), NewComes(0)]);
        let masters = Move { is_indivisible: true, ..replaced(&[1]) };
        assert_eq!(turns(&[masters, replaced(&[0])]), [OldGoes(1), Whole(0), NewComes(1)]);
    }
}
