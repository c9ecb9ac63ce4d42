//! What an AM wants, and what of that the ResourceManager has yet to hear. Models `AMRMClientImpl`.
//!
//! Only the AM removes a request from the table; a container's arrival does not. And each call sends totals, which may
//! be out of date already, so even a careful AM gets a surplus container now and then.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{
    ContainerId, NodeId, Place, RackId, Resource, ResourceRequest, SchedulerRequestKey, UpdateContainerRequest,
};
use crate::rm::{AllocateRequest, SchedulingRequest};

#[derive(Clone, Debug)]
pub struct AmRmClient {
    remote_requests: BTreeMap<SchedulerRequestKey, Rows>,
    /// Scheduling requests by their id, each with the count that is still open, and with whether it has been sent.
    scheduling: BTreeMap<i64, (SchedulingRequest, bool)>,
    pub releases: Vec<ContainerId>,
    pub updates: Vec<UpdateContainerRequest>,
    /// Whether the master remembers to remove what has been satisfied.
    pub removes_satisfied: bool,
}

/// One key's part of the table.
#[derive(Clone, Debug, Default)]
struct Rows {
    asks: BTreeMap<Place, ResourceRequest>,
    changed: BTreeSet<Place>,
}

impl Rows {
    fn resend(&mut self) {
        self.changed.extend(self.asks.keys());
    }
}

/// One container's worth of asks: for its hosts, their racks, and anywhere.
pub struct ContainerRequest<'a> {
    pub key: SchedulerRequestKey,
    pub size: Resource,
    /// Each host with its rack.
    pub hosts: &'a [(NodeId, RackId)],
    pub strict: bool,
    /// With `None`, the application's label applies, or else the queue's.
    pub label: Option<&'a str>,
}

impl ContainerRequest<'_> {
    /// Each place once, with whether containers may go there.
    fn places(&self) -> impl Iterator<Item = (Place, bool)> {
        let is_first = |&(index, &(_, rack)): &(usize, &_)| self.hosts[..index].iter().all(|&(_, other)| other != rack);
        let racks = self.hosts.iter().enumerate().filter(is_first).map(|(_, &(_, rack))| rack);
        let wider = racks.map(Place::from).chain([Place::ANY]).map(|place| (place, !self.strict));
        self.hosts.iter().map(|&(host, _)| (host.into(), true)).chain(wider)
    }
}

impl AmRmClient {
    pub(super) fn new(removes_satisfied: bool) -> Self {
        Self {
            remote_requests: BTreeMap::new(),
            scheduling: BTreeMap::new(),
            releases: Vec::new(),
            updates: Vec::new(),
            removes_satisfied,
        }
    }

    /// The rows, each with whether the next call will send it.
    pub fn remote_requests(&self) -> impl Iterator<Item = (&ResourceRequest, bool)> {
        let by_key = self.remote_requests.values();
        by_key.flat_map(|rows| rows.asks.iter().map(|(place, ask)| (ask, rows.changed.contains(place))))
    }

    pub fn scheduling_requests(&self) -> impl Iterator<Item = &SchedulingRequest> {
        self.scheduling.values().map(|(request, _)| request)
    }

    /// Whether the AM waits for containers of scheduling requests, and has sent all those requests.
    pub fn awaits_scheduled(&self) -> bool {
        !self.scheduling.is_empty() && self.scheduling.values().all(|&(_, is_sent)| is_sent)
    }

    pub(super) fn add_container_request(&mut self, request: &ContainerRequest, count: u32) {
        self.change(request, count as i32);
    }

    pub(super) fn remove_container_request(&mut self, request: &ContainerRequest, count: u32) {
        self.change(request, -(count as i32));
    }

    fn change(&mut self, request: &ContainerRequest, by: i32) {
        if by == 0 {
            return;
        }
        let rows = self.remote_requests.entry(request.key).or_default();
        for (place, relax) in request.places() {
            let label = || request.label.filter(|_| place == Place::ANY).map(str::to_owned);
            let row = rows.asks.entry(place).or_insert_with(|| ResourceRequest {
                relax,
                label: label(),
                ..ResourceRequest::new(request.key, place, request.size, 0)
            });
            row.count = row.count.saturating_add(by).max(0);
            rows.changed.insert(place);
        }
    }

    pub(super) fn add_scheduling_request(&mut self, request: SchedulingRequest) {
        self.scheduling.insert(request.request, (request, false));
    }

    /// A scheduling request is sent once, so counting it down is the client's own affair.
    pub(super) fn count_off_scheduled(&mut self, id: i64) {
        if let Some((request, _)) = self.scheduling.get_mut(&id) {
            request.count -= 1;
        }
        self.scheduling.retain(|_, (request, _)| request.count > 0);
    }

    pub(super) fn release_assigned_container(&mut self, container: ContainerId) {
        self.releases.push(container);
    }

    pub(super) fn resend(&mut self, key: SchedulerRequestKey) {
        self.remote_requests.entry(key).and_modify(Rows::resend);
    }

    pub(super) fn resend_all(&mut self) {
        self.remote_requests.values_mut().for_each(Rows::resend);
        for (_, sent) in self.scheduling.values_mut() {
            *sent = false;
        }
    }

    /// Whether [`Self::drain_into`] has nothing to add.
    pub(super) fn has_sent_all(&self) -> bool {
        self.remote_requests.values().all(|rows| rows.changed.is_empty())
            && self.scheduling.values().all(|&(_, is_sent)| is_sent)
            && self.releases.is_empty()
            && self.updates.is_empty()
    }

    pub(super) fn drain_into(&mut self, call: &mut AllocateRequest) {
        for rows in self.remote_requests.values_mut() {
            for place in std::mem::take(&mut rows.changed) {
                let ask = rows.asks[&place].clone();
                if ask.count == 0 {
                    rows.asks.remove(&place);
                }
                call.ask.push(ask);
            }
        }
        self.remote_requests.retain(|_, rows| !rows.asks.is_empty());
        // Capacity overlooks the scheduling requests of a call that also changes a plain ask's total.
        if call.ask.is_empty() {
            for (request, is_sent) in self.scheduling.values_mut() {
                if !*is_sent {
                    *is_sent = true;
                    call.schedule.push(request.clone());
                }
            }
        }
        call.release.append(&mut self.releases);
        call.update.append(&mut self.updates);
    }
}
