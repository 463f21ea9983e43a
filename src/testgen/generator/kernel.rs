//! Proposes random compute constructs.

use strum::VariantArray;

use super::SequenceGenerator;
use crate::testgen::choices::ChoiceSource;
use crate::testgen::feature::Feature;
use crate::testgen::sequence::*;

impl<C: ChoiceSource> SequenceGenerator<'_, C> {
    pub fn propose_compute_construct(&mut self) -> SequenceStatement {
        use ClauseKeyword::*;
        use ComputeConstruct::*;
        let keywords = [Copy, Copy, Copyin, Copyout, Create, Present, NoCreate];
        let construct = self.choose_element(&[Parallel, Kernels, Serial]);
        let data = self.choose_array();
        let body = self.choose_assignment(data);
        let kind = SequenceDirectiveKind::Compute(construct, body);
        let mut directive = SequenceDirective::new(kind, []);
        directive.kernel = self.choose_kernel_options(construct, data);
        if let Some(call) = self.model.find_device_call() {
            directive.clauses.extend(call.declare_clause.is_none().then(|| SequenceClause::new(Deviceptr, data.name)));
            return self.add_if_and_async(directive);
        }
        if !self.sample_bool(3) {
            let data = if self.sample_bool(3) { data.name.into() } else { data };
            let data = if self.sample_bool(8) { self.choose_subrange(data) } else { data };
            directive.clauses.push(self.choose_clause_for(kind, &keywords, data));
        }
        if let Some(ScalarUse { name, operation }) = directive.kernel.scalar
            && operation != ScalarOperation::Private
            && !directive.kernel.is_firstprivate
            && (operation.is_atomic() || self.sample_bool(3))
        {
            directive.clauses.push(self.choose_clause_for(kind, &[Copy, Copy, Copyin, Present], name.into()));
        }
        if self.sample_bool(8) {
            directive.clauses.push(self.choose_clause(kind, &keywords, Attach));
        }
        self.add_if_and_async(directive)
    }

    fn choose_kernel_options(&mut self, construct: ComputeConstruct, data: DataReference) -> KernelOptions {
        let mut kernel = KernelOptions::default();
        let rank = data.name.get_rank();
        if self.sample_feature(Feature::Tile, 5) {
            let count = 1 + self.choices.choose_index(rank);
            let sizes =
                std::array::from_fn(|index| if index < count { self.choose_element(&[2, 3, 4, 1, 0]) } else { 0 });
            kernel.nest = Some(LoopNest::Tile { count, sizes });
        } else if rank > 1 && self.sample_bool(2) {
            kernel.nest = Some(LoopNest::Collapse(2 + self.choices.choose_index(rank - 1)));
        }
        if self.sample_feature(Feature::Loops, 2) {
            kernel.control = LoopControl {
                step: self.choose_element(&[1, 1, 2, 3, -1, -1, -2]),
                has_variable_step: self.sample_feature(Feature::RunTime, 4),
                is_inclusive: self.sample_bool(2),
                is_empty: data.get_range().count_indices() == 1 && self.sample_bool(2),
            };
        }
        if self.sample_feature(Feature::Loops, 3) {
            self.choose_parallelism(construct, &mut kernel);
        }
        kernel.is_separate = self.sample_feature(Feature::Loops, 3);
        if self.sample_feature(Feature::Default, 6) {
            kernel.default = Some(self.choose_element(&[DefaultClause::None, DefaultClause::Present]));
        }
        kernel.self_condition = self.sample_feature(Feature::SelfClause, 10).then(|| self.choose_condition());
        if self.sample_feature(Feature::DeviceType, 8) {
            let clause = if self.sample_feature(Feature::Async, 2) {
                DeviceTypeClause::Async(self.choose_queue())
            } else {
                DeviceTypeClause::NumGangs(self.choose_element(&[1, 3]))
            };
            kernel.device_type = Some((self.choose_element(DeviceType::VARIANTS), clause));
        }
        if !self.scalars.is_empty() && !self.model.is_in_procedure() && !self.sample_bool(3) {
            self.choose_scalar_use(construct, &mut kernel);
        }
        kernel
    }

    fn choose_parallelism(&mut self, construct: ComputeConstruct, kernel: &mut KernelOptions) {
        kernel.schedule = self.sample_bool(2).then(|| self.choose_element(LoopSchedule::VARIANTS));
        let is_ordered = matches!(kernel.schedule, Some(LoopSchedule::Seq | LoopSchedule::Auto));
        for &level in LevelClause::VARIANTS {
            if !is_ordered && self.sample_bool(2) {
                kernel.levels.insert(level);
            }
        }
        if construct != ComputeConstruct::Serial {
            let gang_count = if is_ordered { Some(1) } else { self.choose_element(&[None, Some(1), Some(2), Some(4)]) };
            kernel.launch_sizes = [gang_count, self.sample_bool(4).then_some(2), self.sample_bool(4).then_some(32)];
        }
    }

    fn choose_scalar_use(&mut self, construct: ComputeConstruct, kernel: &mut KernelOptions) {
        let is_sequential = kernel.is_sequential(construct);
        let operation = match self.choices.choose_index(4) {
            1 if self.features.contains(Feature::Private) => ScalarOperation::Private,
            2 if self.features.contains(Feature::Reductions) => {
                ScalarOperation::Reduce(self.choose_element(ReductionOperator::VARIANTS))
            }
            3 if self.features.contains(Feature::Atomics) => self.choose_element(&ScalarOperation::ATOMICS),
            _ => {
                kernel.is_firstprivate =
                    construct != ComputeConstruct::Kernels && self.sample_feature(Feature::Private, 2);
                if is_sequential && self.sample_bool(2) { ScalarOperation::Count } else { ScalarOperation::Read }
            }
        };
        let name = self.scalars[self.choices.choose_index(self.scalars.len())];
        kernel.scalar = Some(ScalarUse { name, operation });
    }
}
