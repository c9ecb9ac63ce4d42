//! Which of the scheduler's books have changed, for whoever measures a run without watching it.

use crate::model::{AppId, ContainerId, NodeId, Resource};

#[derive(Clone, Copy, Debug)]
pub enum Booking {
    /// It may have come, gone or changed its size.
    Changed(ContainerId),
    /// The scheduler has decided to allocate or to reserve a container.
    Placed {
        container: ContainerId,
        node: NodeId,
        size: Resource,
        is_reserved: bool,
    },
    Preempted(ContainerId),
    Moved(AppId),
    /// A new ResourceManager has begun with empty books.
    Wiped,
}

/// It stays empty until it is first read.
#[derive(Clone, Debug, Default)]
pub struct Ledger(Option<Vec<Booking>>);

impl Ledger {
    #[inline]
    pub fn add(&mut self, booking: Booking) {
        if let Some(bookings) = &mut self.0 {
            bookings.push(booking);
        }
    }

    /// The bookings that have not been read yet.
    pub fn unread(&self) -> &[Booking] {
        self.0.as_deref().unwrap_or_default()
    }

    /// Swaps the new bookings for an empty buffer, so that neither side allocates.
    #[inline]
    pub fn read_into(&mut self, empty: &mut Vec<Booking>) {
        std::mem::swap(self.0.get_or_insert_default(), empty);
    }
}
