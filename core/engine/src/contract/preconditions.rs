//! Joins preconditions: those of one type by *and*, and those of the types in a hierarchy by *or*. A rule must hold
//! whatever the others say.

use base::types::TypeId;
use report::Code;
use smallvec::SmallVec;

use super::judge::{Doubt, Judge, Outcome};
use crate::frame::{FindingKey, FindingKind, Step};
use crate::link::contract::{Alternative, Check};

/// A clause that was not true.
struct Miss<'a> {
    ty: TypeId,
    check: &'a Check,
    outcome: Outcome,
}

impl Judge<'_> {
    /// Whether the caller kept its side, or `None` if that cannot be told. `declared` is the receiver's static type.
    #[inline(always)]
    pub fn preconditions(
        &self,
        all: &[Alternative],
        is_outermost: bool,
        declared: Option<TypeId>,
        step: &mut Step<'_>,
    ) -> Option<bool> {
        // Most methods have one clause, which holds.
        if let [only] = all
            && let [check] = &only.checks[..]
            && (is_outermost || !check.outermost_only)
        {
            let spec = self.clause(check, step).spec;
            return match step.work_on(spec).then(|| self.evaluate(check, step))? {
                Ok(true) => {
                    step.pass(spec);
                    Some(true)
                }
                outcome => self.reject(&[Miss { ty: only.ty, check, outcome }], step),
            };
        }
        self.join(all, is_outermost, declared, step)
    }

    #[inline(never)]
    fn join(
        &self,
        all: &[Alternative],
        is_outermost: bool,
        declared: Option<TypeId>,
        step: &mut Step<'_>,
    ) -> Option<bool> {
        let (plain, rules) = all.split_at(all.partition_point(|one| one.rule.is_none()));
        let mut kept = Some(true);
        for group in [plain].into_iter().filter(|plain| !plain.is_empty()).chain(rules.chunks(1)) {
            kept = match (kept, self.any_of(group, (is_outermost, kept == Some(false)), declared, step)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (kept, holds) => kept.and(holds),
            };
        }
        kept
    }

    /// Once the call `is_rejected`, a clause that has no value adds nothing.
    fn any_of(
        &self,
        alternatives: &[Alternative],
        (is_outermost, is_rejected): (bool, bool),
        declared: Option<TypeId>,
        step: &mut Step<'_>,
    ) -> Option<bool> {
        let all = || alternatives.iter().flat_map(|one| one.checks.iter().map(|check| (one.ty, check)));
        // Without every clause the whole is unknown: the one that is left out could be the one that allows the call.
        if all().any(|(_, check)| !step.work_on(self.clause(check, step).spec)) {
            return None;
        }
        let due = || all().filter(|(_, check)| is_outermost || !check.outermost_only);
        let mut misses: SmallVec<[Miss<'_>; 4]> = SmallVec::new();
        for (ty, check) in due() {
            match self.evaluate(check, step) {
                Ok(true) => {}
                outcome => misses.push(Miss { ty, check, outcome }),
            }
        }
        let holds = |one: &&Alternative| misses.iter().all(|miss| miss.ty != one.ty);
        let met = alternatives.iter().find(holds);
        for (_, check) in due() {
            if met.is_some() || misses.iter().all(|miss| miss.check.clause != check.clause) {
                step.pass(self.clause(check, step).spec);
            }
        }
        let Some(met) = met else {
            let is_moot = is_rejected && misses.iter().all(|miss| miss.outcome.is_err());
            return if is_moot { None } else { self.reject(&misses, step) };
        };
        if let Some(declared) = declared.filter(|_| !misses.is_empty()) {
            let is_promised = |ty| step.linkage.is_subtype(declared, ty);
            let unmet = misses.iter().find(|miss| is_promised(miss.ty) && matches!(miss.outcome, Ok(false)));
            if let Some(unmet) = unmet.filter(|_| !alternatives.iter().filter(holds).any(|one| is_promised(one.ty))) {
                self.warn(unmet.check, declared, met.ty, step);
            }
        }
        Some(true)
    }

    #[cold]
    fn reject(&self, misses: &[Miss<'_>], step: &mut Step<'_>) -> Option<bool> {
        let is_false = |miss: &&Miss<'_>| matches!(miss.outcome, Ok(false));
        let undecided = |miss: &&Miss<'_>| !misses.iter().filter(is_false).any(|other| other.ty == miss.ty);
        if misses.iter().any(|miss| undecided(&miss)) {
            for miss in misses.iter().filter(undecided) {
                self.fail(miss.check, &miss.outcome, None, &[], step);
            }
            return None;
        }
        if step.is_caller_excluded() {
            return Some(false);
        }
        // The most general type's clauses are reported. Those after a false one often have no value, and add nothing.
        let (first, others): (Vec<_>, Vec<_>) =
            misses.iter().filter(is_false).partition(|miss| miss.ty == misses[0].ty);
        let others: Vec<&Check> = others.iter().map(|miss| miss.check).collect();
        let doubt =
            others.iter().any(|check| self.is_disturbed(self.clause(check, step), step)).then_some(Doubt::Overlap);
        let mut is_violated = false;
        for miss in first {
            is_violated |= self.fail(miss.check, &miss.outcome, doubt, &others, step);
        }
        is_violated.then_some(false)
    }

    #[cold]
    fn warn(&self, unmet: &Check, declared: TypeId, met: TypeId, step: &mut Step<'_>) {
        let clause = self.clause(unmet, step);
        if !self.is_disturbed(clause, step) {
            let key = FindingKey::new(FindingKind::Warning, clause.spec, clause.span, Code::WeakerPrecondition);
            step.find(key.at(self.frame.method, self.frame.place), |step| {
                self.word_reliance(unmet, declared, met, step)
            });
        }
    }
}
