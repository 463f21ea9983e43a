use proptest::prelude::*;

use crate::fixture::*;

#[derive(Clone, Copy, Debug)]
struct Access {
    element: u64,
    is_write: bool,
    is_atomic: bool,
}

#[derive(Clone, Debug)]
enum Statement {
    Redundant(Access),
    /// Whether it has `gang(static:1)`, and the accesses of each iteration.
    GangLoop(bool, Vec<Vec<Access>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Correct,
    Nonportable,
    Race,
}

const ELEMENT_COUNT: u64 = 12;

fn generate_statement() -> impl Strategy<Value = Statement> {
    let generate_access = || {
        (0..ELEMENT_COUNT, prop::bool::weighted(0.4), prop::bool::weighted(0.15))
            .prop_map(|(element, is_write, is_atomic)| Access { element, is_write, is_atomic })
    };
    // Most accesses of iteration `i` are to element `i`, so that loops are often aligned.
    let iteration = prop::collection::vec((generate_access(), prop::bool::weighted(0.85)), 0..3);
    let gang_loop = (any::<bool>(), prop::collection::vec(iteration, 2..4)).prop_map(|(is_static, iterations)| {
        let align = |(index, accesses): (u64, Vec<(Access, bool)>)| {
            let select = |(access, is_aligned)| if is_aligned { Access { element: index, ..access } } else { access };
            accesses.into_iter().map(select).collect()
        };
        Statement::GangLoop(is_static, (0..).zip(iterations).map(align).collect())
    });
    prop_oneof![generate_access().prop_map(Statement::Redundant), gang_loop]
}

/// Compares every pair of accesses. Each write stores its own value, which is the same in all gangs.
fn compute_expected_verdict(region: &[Statement]) -> Verdict {
    let mut accesses = Vec::new();
    for (index, statement) in region.iter().enumerate() {
        match statement {
            Statement::Redundant(access) => accesses.push((*access, None)),
            Statement::GangLoop(is_static, iterations) => {
                for (iteration, body) in iterations.iter().enumerate() {
                    let task = (index, iteration, iterations.len(), *is_static);
                    accesses.extend(body.iter().map(|&access| (access, Some(task))));
                }
            }
        }
    }
    let mut verdict = Verdict::Correct;
    for (index, &(later, later_task)) in accesses.iter().enumerate() {
        for &(earlier, earlier_task) in &accesses[..index] {
            if earlier.element != later.element
                || !(earlier.is_write || later.is_write)
                || earlier.is_atomic && later.is_atomic
            {
                continue;
            }
            verdict = verdict.max(match (earlier_task, later_task) {
                (None, _) if !earlier.is_atomic && !later.is_write => Verdict::Correct,
                (Some(first), Some(second)) if first == second => Verdict::Correct,
                (Some((_, i, _, true)), Some((_, j, _, true))) if i == j => Verdict::Correct,
                (Some((_, i, m, _)), Some((_, j, n, _))) if i == j && m == n => Verdict::Nonportable,
                _ => Verdict::Race,
            });
        }
    }
    verdict
}

/// Runs `region` with its iterations assigned round-robin to `gang_count` gangs.
fn run_region(machine: &mut MachineFixture, array: Span, region: &[Statement], gang_count: u64) -> Vec<Hazard> {
    let execute_access = |machine: &mut MachineFixture, access: Access, site: usize| {
        let address = select_element(array, access.element).start;
        let access_site = AccessSite { site: Site(site as u32), is_atomic: access.is_atomic };
        if access.is_write {
            machine.store::<8>(address, 1 + site as u64, access_site).unwrap();
        } else {
            machine.load::<8>(address, access_site).unwrap();
        }
    };
    machine.begin_kernel(SYNC, SITE);
    machine.write_all(array, 0);
    machine.check_gangs(GangRegion { has_several_gangs: true, may_diverge: false }, gang_count);
    machine.begin_loop(Parallelism::Region, SITE);
    for gang in 0..gang_count {
        machine.begin_iteration();
        machine.begin_gang(gang);
        for (index, statement) in region.iter().enumerate() {
            let site = 100 * index;
            let (is_static, iterations) = match statement {
                Statement::Redundant(access) => {
                    execute_access(machine, *access, site);
                    continue;
                }
                Statement::GangLoop(is_static, iterations) => (is_static, iterations),
            };
            let trip_count = iterations.len() as u64;
            let static_size = is_static.then_some(1);
            machine.begin_gang_loop(GangLoop { trip_count, static_size, dimension: 0, site: Site(site as u32) });
            machine.begin_loop(Parallelism::Gang, SITE);
            for iteration in (gang as usize..iterations.len()).step_by(gang_count as usize) {
                machine.begin_iteration();
                machine.set_gang_iteration(iteration as u64);
                for (position, &access) in iterations[iteration].iter().enumerate() {
                    execute_access(machine, access, site + 10 * iteration + position);
                }
            }
            machine.end_loop();
            machine.end_gang_loop();
        }
    }
    machine.end_loop();
    machine.end_kernel();
    machine.take_hazards()
}

fn create_machine() -> (MachineFixture, Span) {
    let mut machine = MachineFixture::new();
    let array = machine.allocate_bytes(8 * ELEMENT_COUNT, Storage::Malloc);
    (machine, array)
}

proptest! {
    #![proptest_config(create_proptest_config(1500))]

    #[test]
    fn exe_10_verdict_matches_the_model_for_any_gang_count(region in prop::collection::vec(generate_statement(), 1..5)) {
        for gang_count in [1, 2, 4] {
            let (mut machine, array) = create_machine();
            let to_verdict = |hazard: &Hazard| match hazard {
                Hazard::GangRace { conflict: GangConflict::AlignedIterations, .. } => Verdict::Nonportable,
                _ => Verdict::Race,
            };
            let verdict = run_region(&mut machine, array, &region, gang_count).iter().map(to_verdict).max();
            prop_assert_eq!(verdict.unwrap_or(Verdict::Correct), compute_expected_verdict(&region), "{} gangs", gang_count);
        }
    }
}

#[test]
fn gang_race_names_both_accesses_and_ends_with_its_region() {
    let write = Access { element: 1, is_write: true, is_atomic: false };
    let gang_loop = Statement::GangLoop(false, vec![vec![], vec![write]]);
    let read = Statement::Redundant(Access { is_write: false, ..write });
    let (mut machine, array) = create_machine();
    let expected = Hazard::GangRace {
        address: select_element(array, 1).start,
        conflict: GangConflict::Race,
        is_private: false,
        access: GangAccess { kind: AccessKind::Read, site: Site(100), loop_site: None },
        earlier: GangAccess { kind: AccessKind::Write, site: Site(10), loop_site: Some(Site(0)) },
    };
    assert_eq!(run_region(&mut machine, array, &[gang_loop, read.clone()], 1), [expected]);
    assert_eq!(run_region(&mut machine, array, &[read], 1), []);
}
