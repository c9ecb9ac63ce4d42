//! The two ways to compare and round resources. Models `DefaultResourceCalculator` and `DominantResourceCalculator`.
//!
//! Each `as f32` is a place where Hadoop computes in `float`, and that rounding shows in its answers.
//!
//! Transcript: `tests/transcripts/capacity/dominant_resource_calculator.txt`.

use std::cmp::Ordering;

use super::{MAX_RESOURCE_TYPES, Resource};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceCalculator {
    /// `DefaultResourceCalculator`: only memory counts.
    Memory,
    /// `DominantResourceCalculator`: whichever type takes the largest share of the cluster counts.
    Dominant,
}

impl ResourceCalculator {
    /// Applies `each` to the types that the calculator counts.
    ///
    /// Quirk: `DefaultResourceCalculator` makes its results with `Resources.createResource`, so each result has one
    /// vcore, or none if it has no memory.
    fn zip(self, a: Resource, b: Resource, each: impl Fn(i64, i64) -> i64) -> Resource {
        match self {
            Self::Memory => {
                let memory = each(a.memory(), b.memory());
                Resource::new(memory, i64::from(memory > 0))
            }
            Self::Dominant => a.zip(b, each),
        }
    }

    /// `fitsIn`.
    pub fn fits_in(self, need: Resource, room: Resource) -> bool {
        match self {
            Self::Memory => need.memory() <= room.memory(),
            Self::Dominant => need.fits_in(room),
        }
    }

    pub fn is_any_major_resource_above_zero(self, size: Resource) -> bool {
        match self {
            Self::Memory => size.memory() > 0,
            Self::Dominant => size.0.iter().any(|&amount| amount > 0),
        }
    }

    /// `computeAvailableContainers`: how many of `each` fit in `room`.
    pub fn compute_available_containers(self, each: Resource, room: Resource) -> i64 {
        let counted = if self == Self::Memory { &each.0[..1] } else { &each.0 };
        let needed = counted.iter().zip(room.0).filter(|&(&need, _)| need != 0);
        needed.map(|(&need, room)| room.wrapping_div(need)).min().unwrap_or(i32::MAX.into())
    }

    /// Whether [`Self::compute_available_containers`] is above zero.
    pub fn has_room(self, each: Resource, room: Resource) -> bool {
        self.compute_available_containers(each, room) > 0
    }

    /// `ratio`: the largest quotient over the counted types.
    pub fn ratio(self, part: Resource, whole: Resource) -> f32 {
        let quotient = |(&a, b): (&i64, i64)| if a == 0 && b == 0 { 0.0 } else { a as f32 / b as f32 };
        match self {
            Self::Memory => quotient((&part.memory(), whole.memory())),
            Self::Dominant => part.0.iter().zip(whole.0).map(quotient).fold(0.0, f32::max),
        }
    }

    /// `normalize`: the size that a request really gets, which is at least `min`, a multiple of `step`, and at most
    /// `max`.
    pub fn normalize(self, size: Resource, min: Resource, max: Resource, step: Resource) -> Resource {
        self.zip(self.round_up(size.componentwise_max(min), step), max, i64::min)
    }

    pub fn round_up(self, size: Resource, step: Resource) -> Resource {
        self.zip(size, step, round_up)
    }

    pub fn round_down(self, size: Resource, step: Resource) -> Resource {
        self.zip(size, step, round_down)
    }

    pub fn multiply_and_normalize_up(self, size: Resource, factor: impl Into<f64>, step: Resource) -> Resource {
        let factor = factor.into();
        self.zip(size, step, |amount, step| {
            let product = amount as f64 * factor;
            let whole = match self {
                Self::Memory => (product + 0.5) as i64,
                Self::Dominant => (product as f32).ceil() as i64,
            };
            round_up(whole, step)
        })
    }

    pub fn multiply_and_normalize_down(self, size: Resource, factor: f32, step: Resource) -> Resource {
        let factor = f64::from(factor);
        self.zip(size, step, |amount, step| round_down((amount as f64 * factor) as i64, step))
    }

    /// `divideAndCeil`: divides and rounds up. Dividing by zero gives zero.
    pub fn divide_and_ceil(self, size: Resource, parts: f32) -> Resource {
        self.zip(size, size, |amount, _| if parts == 0.0 { 0 } else { (amount as f32 / parts).ceil() as i64 })
    }

    /// `percent` of `size`, rounded up.
    pub fn percent_of(self, size: Resource, percent: f32) -> Resource {
        self.zip(size, size, |amount, _| ((amount as f64 * f64::from(percent)) as i64).wrapping_add(99) / 100)
    }
}

fn round_up(amount: i64, step: i64) -> i64 {
    round_down(amount.wrapping_add(step.wrapping_sub(1).max(0)), step)
}

fn round_down(amount: i64, step: i64) -> i64 {
    if step == 0 { amount } else { amount.wrapping_div(step).wrapping_mul(step) }
}

/// A calculator together with a whole, which is all that is needed to say which of two sizes is larger.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub calculator: ResourceCalculator,
    /// What shares are taken of: the cluster, one partition, or a parent's ideal share.
    pub whole: Resource,
    /// How many resource types are configured.
    pub types: usize,
}

impl Scale {
    /// The same calculator, measuring by another whole.
    pub fn of(self, whole: Resource) -> Self {
        Self { whole, ..self }
    }

    pub fn compare(&self, a: Resource, b: Resource) -> Ordering {
        match self.calculator {
            ResourceCalculator::Memory => a.memory().cmp(&b.memory()),
            ResourceCalculator::Dominant => self.compare_shares(a, b),
        }
    }

    /// `DominantResourceCalculator.compare`: the larger dominant share wins, and the next largest share breaks a tie.
    fn compare_shares(&self, a: Resource, b: Resource) -> Ordering {
        if a == b {
            Ordering::Equal
        } else if self.whole.is_zero() {
            // Without a cluster there are no shares, and only a size that is larger throughout counts as larger.
            b.fits_in(a).cmp(&a.fits_in(b))
        } else {
            // Quirk: with two types, `calculateSharesForTwoMandatoryResources` does not skip a type that the cluster
            // lacks. That type ties instead, to the same effect.
            self.shares(a).partial_cmp(&self.shares(b)).unwrap_or(Ordering::Equal)
        }
    }

    /// Shares of the cluster, largest first, leaving out the types that the cluster has none of.
    fn shares(&self, size: Resource) -> [f64; MAX_RESOURCE_TYPES] {
        let mut shares = [f64::NEG_INFINITY; MAX_RESOURCE_TYPES];
        for index in (0..self.types).filter(|&index| self.whole.0[index] != 0) {
            shares[index] = size.0[index] as f64 / self.whole.0[index] as f64;
        }
        shares[..self.types].sort_unstable_by(|a, b| b.total_cmp(a));
        shares
    }

    pub fn less_than(&self, a: Resource, b: Resource) -> bool {
        self.compare(a, b).is_lt()
    }

    pub fn above_zero(&self, size: Resource) -> bool {
        self.less_than(Resource::ZERO, size)
    }

    /// `Resources.min`: whichever size is smaller as a whole, or `a` if they tie.
    pub fn min(&self, a: Resource, b: Resource) -> Resource {
        if self.less_than(b, a) { b } else { a }
    }

    /// `Resources.max`: whichever size is larger as a whole, or `a` if they tie.
    pub fn max(&self, a: Resource, b: Resource) -> Resource {
        if self.less_than(a, b) { b } else { a }
    }

    /// `divide`: how many times `whole` goes into `part`, each measured by its dominant share.
    pub fn divide(&self, part: Resource, whole: Resource) -> f32 {
        match self.calculator {
            ResourceCalculator::Memory => ResourceCalculator::Memory.ratio(part, whole),
            ResourceCalculator::Dominant => (self.shares(part)[0].max(0.0) / self.shares(whole)[0].max(0.0)) as f32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIN: Resource = Resource::new(1024, 1);

    #[test]
    fn the_memory_calculator_grants_one_vcore_whatever_is_asked() {
        let normalize =
            |calculator: ResourceCalculator| calculator.normalize(Resource::new(1500, 3), MIN, MIN.times(8), MIN);
        assert_eq!(normalize(ResourceCalculator::Memory), Resource::new(2048, 1));
        assert_eq!(normalize(ResourceCalculator::Dominant), Resource::new(2048, 3));
    }

    #[test]
    fn the_dominant_share_decides_and_the_next_breaks_ties() {
        let scale = Scale { calculator: ResourceCalculator::Dominant, whole: Resource::new(8192, 8), types: 2 };
        assert!(scale.less_than(Resource::new(3072, 1), Resource::new(1024, 4)));
        assert!(scale.less_than(Resource::new(4096, 1), Resource::new(2048, 4)));
    }
}
