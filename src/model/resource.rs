//! An amount of every resource type. Models Hadoop's `Resource` and `Resources`.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub, SubAssign};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Memory, vcores and up to four extra types. A fixed width keeps `Resource` off the heap.
pub const MAX_RESOURCE_TYPES: usize = 6;

/// Megabytes, vcores, then the extra resource types in their configured order.
///
/// Arithmetic wraps like Java's `long`, so no size can make it panic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resource(pub(crate) [i64; MAX_RESOURCE_TYPES]);

impl Resource {
    pub(crate) const ZERO: Self = Self([0; MAX_RESOURCE_TYPES]);

    /// So much memory and so many vcores, and none of any extra type.
    pub const fn new(megabytes: i64, vcores: i64) -> Self {
        Self([megabytes, vcores, 0, 0, 0, 0])
    }

    /// Memory in megabytes.
    pub fn memory(self) -> i64 {
        self.0[0]
    }

    /// Virtual cores.
    pub fn vcores(self) -> i64 {
        self.0[1]
    }

    pub(crate) fn map(self, each: impl Fn(i64) -> i64) -> Self {
        Self(self.0.map(each))
    }

    pub(crate) fn zip(self, other: Self, each: impl Fn(i64, i64) -> i64) -> Self {
        Self(std::array::from_fn(|index| each(self.0[index], other.0[index])))
    }

    pub(crate) fn componentwise_min(self, other: Self) -> Self {
        self.zip(other, i64::min)
    }

    pub(crate) fn componentwise_max(self, other: Self) -> Self {
        self.zip(other, i64::max)
    }

    pub(crate) fn is_zero(&self) -> bool {
        *self == Self::ZERO
    }

    /// `Resources.fitsIn`: whether every type fits, whichever calculator is configured.
    pub(crate) fn fits_in(self, room: Self) -> bool {
        self.0.iter().zip(&room.0).all(|(need, room)| need <= room)
    }

    pub(crate) fn times(self, count: impl Into<i64>) -> Self {
        let count = count.into();
        self.map(|amount| amount.wrapping_mul(count))
    }

    /// `Resources.multiply`, which rounds towards zero. Hadoop keeps factors as `float` and widens them only here.
    pub(crate) fn multiply(self, factor: impl Into<f64>) -> Self {
        let factor = factor.into();
        self.map(|amount| (amount as f64 * factor) as i64)
    }

    /// Whether [`Self::subtract_non_negative`] would leave nothing of this size.
    pub(crate) fn is_used_up(self) -> bool {
        self.memory() <= 0 && self.vcores() <= 0 && self == Self::new(self.memory(), self.vcores())
    }

    /// What is left after `used`. Quirk: `Resources.subtractFromNonNegative` stops only memory and vcores at zero.
    pub(crate) fn subtract_non_negative(self, used: Self) -> Self {
        let mut left = self - used;
        for amount in left.0[..2].iter_mut() {
            *amount = (*amount).max(0);
        }
        left
    }
}

impl Add for Resource {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, i64::wrapping_add)
    }
}

impl Sub for Resource {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, i64::wrapping_sub)
    }
}

impl Neg for Resource {
    type Output = Self;

    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl AddAssign for Resource {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Resource {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sum for Resource {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::ZERO, Add::add)
    }
}

impl Serialize for Resource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let last = self.0.iter().rposition(|&amount| amount != 0).unwrap_or(0).max(1);
        self.0[..=last].serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Resource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let amounts = Vec::<i64>::deserialize(deserializer)?;
        if !(2..=MAX_RESOURCE_TYPES).contains(&amounts.len()) {
            return Err(de::Error::invalid_length(amounts.len(), &"[MB, vcores] and at most four more numbers"));
        }
        let mut size = Self::ZERO;
        size.0[..amounts.len()].copy_from_slice(&amounts);
        Ok(size)
    }
}
