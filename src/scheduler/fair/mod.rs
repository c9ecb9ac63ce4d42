//! The Fair scheduler.

pub type Fair = super::fifo::Fifo;

impl Fair {
    pub fn new(
        _: std::sync::Arc<crate::config::FairSettings>,
        _: &super::Cluster,
        _: &mut crate::kernel::Kernel,
    ) -> Self {
        Self::default()
    }
}
