//! What a change does that its author may not expect, though it is no hazard.

use super::cause::Need;
use super::effect::Verb;
use super::hazards::{router_nodes, unproven_templates};
use super::note::Note;
use super::work::{Maker, Work};
use crate::cluster::Field;
use crate::model::Effect;
use crate::plan::{Pool, Zone};

pub fn find(work: &Work<'_>) -> Vec<Note> {
    let templates = unproven_templates(work).into_iter().filter_map(|need| match need {
        Need::Template { name, .. } => {
            Some(Note::UnprovenTemplate(work.sides.secrets().mask_text(&name)))
        }
        _ => None,
    });
    templates
        .chain(only_router(work))
        .chain(spread_over_new_zones(work))
        .chain(shared_tags(work))
        .collect()
}

fn only_router(work: &Work<'_>) -> Option<Note> {
    if work.machines.is_empty() || !work.sides.has_machine_api {
        return None;
    }
    let [router] = Vec::from_iter(router_nodes(work, work.plan).take(2))[..] else { return None };
    let machine = work.machines.iter().find(|machine| machine.name() == router.name)?;
    let goes_down = machine.change.effect == Effect::RestartsVm
        || machine.goes_before_its_replacement()
        || machine.is_replaced() && machine.maker == Maker::User;
    goes_down.then(|| Note::OnlyRouterGoesDown(work.sides.secrets().mask_name(&router.name)))
}

fn spread_over_new_zones(work: &Work<'_>) -> Option<Note> {
    let (old, secrets) = (work.sides.old_plan()?.plan, work.sides.secrets());
    let is_kept = |name: &str| work.plan.zones.iter().any(|zone| zone.name == name);
    if work.plan.zones.len() <= old.zones.len() || !old.zones.iter().all(|zone| is_kept(&zone.name))
    {
        return None;
    }
    let is_moved = |pool: &&Pool| {
        let mut members = work.all.iter().filter(|member| member.subject.pool == pool.name);
        !pool.lists_zones
            && old.pools().any(|old| old.name == pool.name && !old.lists_zones)
            && members.any(|member| {
                member.effect.touches_vms()
                    && (member.verb == Verb::Added || member.change_of(&Field::Zone).is_some())
            })
    };
    let pools = work.plan.pools().filter(is_moved).map(|pool| secrets.mask_name(&pool.name));
    let (pools, zones) = (Vec::from_iter(pools), old.zones.iter());
    let zones = zones.map(|zone| secrets.mask_name(&zone.name)).collect();
    (!pools.is_empty()).then_some(Note::SpreadOverNewZones { pools, zones })
}

fn shared_tags(work: &Work<'_>) -> Vec<Note> {
    let (added, mut earlier) = work.added_and_kept_zones();
    let (secrets, mut notes) = (work.sides.secrets(), Vec::new());
    for zone in added {
        let rival = |contests: fn(&Zone, &Zone) -> bool| {
            let other = earlier.iter().find(|other| contests(zone, other))?;
            Some([zone, other].map(|zone| secrets.mask_name(&zone.name)))
        };
        notes.extend(rival(Zone::contests_zone).map(Note::SharedZone));
        notes.extend(rival(Zone::contests_region).map(Note::SharedRegion));
        earlier.push(zone);
    }
    notes
}
