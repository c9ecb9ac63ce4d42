//! Everything that can be asked of the ResourceManager. Models the requests of `ApplicationClientProtocol`,
//! `ApplicationMasterProtocol`, `ResourceTracker` and the administrator's protocol. The JSON form is the oracle's
//! protocol.
//!
//! `P`, `N` and `R` are how places, nodes and racks are named: by text on the wire, and by their ids inside.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::{
    ASYNCHRONOUS, Acl, AllocationFile, CAPACITY, Change, Groups, Hadoop, HadoopFile, LEGACY_MODE, Origin, Problems,
    Profiles, Properties, Release, SchedulerSettings, Settings, read_profiles,
};
use crate::model::{
    AppId, AttemptId, ContainerId, ContainerStatus, Few, FinalApplicationStatus, Millis, NodeId, Place, RackId,
    ReservationDefinition, ReservationId, Resource, ResourceRequest, UpdateContainerRequest,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
#[serde(bound(deserialize = "P: Deserialize<'de> + Default, N: Deserialize<'de>, R: Deserialize<'de>"))]
pub enum Call<P = Place, N = NodeId, R = RackId> {
    Start(Box<StartCall>),
    Advance {
        ms: Millis,
    },
    CheckLiveness,
    UpdateShares,
    CheckQueues,
    Preempt,
    /// One pass of the thread that schedules. `start` stands for the random number that picks its first node.
    Schedule {
        #[serde(default)]
        start: usize,
    },
    /// Without a `count`, the whole backlog is committed.
    Commit {
        #[serde(skip_serializing_if = "Option::is_none")]
        count: Option<usize>,
    },
    /// `exclude` is the whole of the exclude file.
    RefreshNodes {
        #[serde(default = "Vec::new")]
        exclude: Vec<ExcludedHost<N>>,
        #[serde(default, skip_serializing_if = "is_default")]
        graceful: bool,
    },
    CheckDecommissioning,
    FollowPlans,
    SubmitReservation(Box<ReservationDefinition>),
    DeleteReservation {
        reservation: ReservationId,
        user: String,
    },
    Restart,
    Report,
    #[serde(rename_all = "kebab-case")]
    RefreshQueues {
        #[serde(skip_serializing_if = "Option::is_none")]
        capacity_scheduler: Option<ConfigFile>,
        #[serde(skip_serializing_if = "Option::is_none")]
        fair_scheduler: Option<String>,
    },
    Move {
        app: AppId,
        user: String,
        queue: String,
        /// Makes the scheduler fail after its checks have passed. The oracle cannot do this.
        #[serde(default, skip_serializing_if = "is_default")]
        fault: bool,
        /// Takes Hadoop 2.6's route, through the application's state machine. The oracle cannot do this.
        #[serde(default, skip_serializing_if = "is_default")]
        legacy: bool,
    },
    RegisterNode {
        node: N,
        #[serde(skip_serializing_if = "Option::is_none")]
        rack: Option<R>,
        size: Resource,
        #[serde(default, skip_serializing_if = "is_default")]
        resync: bool,
    },
    /// A heartbeat carries only what has changed. The ResourceManager remembers the rest.
    Heartbeat {
        node: N,
        #[serde(default, skip_serializing_if = "Few::is_empty")]
        launched: Few<ContainerId>,
        #[serde(default, skip_serializing_if = "Few::is_empty")]
        finished: Few<ContainerStatus>,
        /// Containers whose increase the node has carried out.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        resized: Vec<ContainerId>,
        #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
        healthy: bool,
    },
    UnregisterNode {
        node: N,
    },
    ResizeNode {
        node: N,
        size: Resource,
    },
    AddLabel {
        label: String,
        #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
        exclusive: bool,
    },
    /// Without a `label`, the node's label is taken away.
    LabelNode {
        node: N,
        #[serde(skip_serializing_if = "Option::is_none")]
        label: Option<String>,
    },
    Submit(Box<ApplicationSubmissionContext>),
    Kill {
        app: AppId,
        user: String,
    },
    SetPriority {
        app: AppId,
        user: String,
        priority: i32,
    },
    AmLaunched {
        attempt: AttemptId,
        #[serde(default, skip_serializing_if = "is_default")]
        failed: bool,
    },
    RegisterAm(RegisterApplicationMasterRequest),
    Allocate(Box<AllocateRequest<P>>),
    FinishAm {
        attempt: AttemptId,
        #[serde(default = "succeeded")]
        status: FinalApplicationStatus,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExcludedHost<N = NodeId> {
    pub node: N,
    /// In seconds; negative for no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<i32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct StartCall {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hadoop: Option<Release>,
    /// Later changes that the release is given. The oracle cannot do this.
    #[serde(skip)]
    pub backports: Vec<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yarn_site: Option<ConfigFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity_scheduler: Option<ConfigFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fair_scheduler: Option<String>,
    /// The text of `resource-profiles.json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_profiles: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub groups: Groups,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "XML text, or an object of keys")]
pub enum ConfigFile {
    Xml(String),
    Keys(IndexMap<String, Value>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApplicationSubmissionContext {
    pub app: AppId,
    pub user: String,
    /// The master's size; `None` for an unmanaged master.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub am: Option<Resource>,
    #[serde(default = "default_queue")]
    pub queue: String,
    #[serde(default = "default_name")]
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// 0 for the cluster's default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_attempts: i32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub keep_containers: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub acls: AppAcls,
    /// In seconds from the submission.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifetime: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reservation: Option<ReservationId>,
}

/// Who besides its owner and the administrators may see or change an application, as `user,user group,group`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AppAcls {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modify: Option<String>,
}

impl AppAcls {
    pub fn let_modify(&self, user: &str, groups: &Groups) -> bool {
        self.modify.as_deref().is_some_and(|acl| Acl::parse(acl).allows(user, groups))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RegisterApplicationMasterRequest {
    pub attempt: AttemptId,
    /// Placement expressions, by the tag that they apply to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub constraints: IndexMap<String, String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AllocateRequest<P = Place> {
    pub attempt: AttemptId,
    /// The id of the last reply that the AM got. If it is left out, the right id is assumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response_id: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: f32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ask: Vec<ResourceRequest<P>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub release: Vec<ContainerId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blacklist: Vec<P>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unblacklist: Vec<P>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub schedule: Vec<SchedulingRequest>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub update: Vec<UpdateContainerRequest>,
}

/// A request with tags or a placement constraint.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SchedulingRequest {
    #[serde(default)]
    pub priority: i32,
    #[serde(default)]
    pub request: i64,
    pub size: Resource,
    pub count: i32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constraint: Option<String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn yes() -> bool {
    true
}

fn succeeded() -> FinalApplicationStatus {
    FinalApplicationStatus::Succeeded
}

fn default_queue() -> String {
    "default".into()
}

fn default_name() -> String {
    "app".into()
}

impl<P, N: Into<P>, R: Into<P>> Call<P, N, R> {
    /// The same call with its hosts and racks named another way.
    pub fn map_places<P2, N2, R2>(
        self,
        mut rename: impl FnMut(P) -> P2,
        as_node: fn(P2) -> N2,
        as_rack: fn(P2) -> R2,
    ) -> Call<P2, N2, R2> {
        match self {
            Self::RegisterNode { node, rack, size, resync } => Call::RegisterNode {
                node: as_node(rename(node.into())),
                rack: rack.map(|rack| as_rack(rename(rack.into()))),
                size,
                resync,
            },
            Self::Heartbeat { node, launched, finished, resized, healthy } => {
                Call::Heartbeat { node: as_node(rename(node.into())), launched, finished, resized, healthy }
            }
            Self::UnregisterNode { node } => Call::UnregisterNode { node: as_node(rename(node.into())) },
            Self::ResizeNode { node, size } => Call::ResizeNode { node: as_node(rename(node.into())), size },
            Self::LabelNode { node, label } => Call::LabelNode { node: as_node(rename(node.into())), label },
            Self::RefreshNodes { exclude, graceful } => {
                let rename =
                    |it: ExcludedHost<N>| ExcludedHost { node: as_node(rename(it.node.into())), timeout: it.timeout };
                Call::RefreshNodes { exclude: exclude.into_iter().map(rename).collect(), graceful }
            }
            Self::AddLabel { label, exclusive } => Call::AddLabel { label, exclusive },
            Self::Allocate(call) => Call::Allocate(Box::new(call.map_places(rename))),
            Self::Start(call) => Call::Start(call),
            Self::Advance { ms } => Call::Advance { ms },
            Self::CheckLiveness => Call::CheckLiveness,
            Self::UpdateShares => Call::UpdateShares,
            Self::CheckQueues => Call::CheckQueues,
            Self::RefreshQueues { capacity_scheduler, fair_scheduler } => {
                Call::RefreshQueues { capacity_scheduler, fair_scheduler }
            }
            Self::Move { app, user, queue, fault, legacy } => Call::Move { app, user, queue, fault, legacy },
            Self::Preempt => Call::Preempt,
            Self::Schedule { start } => Call::Schedule { start },
            Self::Commit { count } => Call::Commit { count },
            Self::CheckDecommissioning => Call::CheckDecommissioning,
            Self::FollowPlans => Call::FollowPlans,
            Self::SubmitReservation(definition) => Call::SubmitReservation(definition),
            Self::DeleteReservation { reservation, user } => Call::DeleteReservation { reservation, user },
            Self::Restart => Call::Restart,
            Self::Report => Call::Report,
            Self::Submit(submission) => Call::Submit(submission),
            Self::Kill { app, user } => Call::Kill { app, user },
            Self::SetPriority { app, user, priority } => Call::SetPriority { app, user, priority },
            Self::AmLaunched { attempt, failed } => Call::AmLaunched { attempt, failed },
            Self::RegisterAm(call) => Call::RegisterAm(call),
            Self::FinishAm { attempt, status } => Call::FinishAm { attempt, status },
        }
    }
}

impl<P> AllocateRequest<P> {
    /// Whether the call is a mere heartbeat.
    pub fn asks_nothing(&self) -> bool {
        self.ask.is_empty()
            && self.schedule.is_empty()
            && self.release.is_empty()
            && self.update.is_empty()
            && self.blacklist.is_empty()
            && self.unblacklist.is_empty()
    }

    fn map_places<Q>(self, mut rename: impl FnMut(P) -> Q) -> AllocateRequest<Q> {
        let Self { attempt, response_id, progress, ask, release, blacklist, unblacklist, schedule, update } = self;
        let rename_ask = |ResourceRequest { priority, request, at, size, count, relax, label }| ResourceRequest {
            priority,
            request,
            at: at.map(&mut rename),
            size,
            count,
            relax,
            label,
        };
        let ask = ask.into_iter().map(rename_ask).collect();
        let [blacklist, unblacklist] = [blacklist, unblacklist].map(|list| list.into_iter().map(&mut rename).collect());
        AllocateRequest { attempt, response_id, progress, ask, release, blacklist, unblacklist, schedule, update }
    }
}

impl StartCall {
    /// There are no profiles unless they are switched on.
    pub fn profiles(&self, settings: &Settings) -> Result<Profiles, Problems> {
        if !settings.am_service.profiles_enabled {
            return Ok(Profiles::new());
        }
        Ok(read_profiles("resource-profiles", self.resource_profiles.as_deref(), &settings.resources)?)
    }

    pub fn settings(&self) -> Result<Settings, Problems> {
        let mut properties = Properties::default();
        let hadoop = Hadoop::from(self.hadoop);
        properties.hadoop = self.backports.iter().copied().fold(hadoop, Hadoop::with);
        let mut site_has_vectors = None;
        for (name, file) in [("yarn-site", &self.yarn_site), ("capacity-scheduler", &self.capacity_scheduler)] {
            let mut own = Properties::default();
            match file {
                Some(ConfigFile::Xml(text)) => own.read_xml(name, text)?,
                Some(ConfigFile::Keys(keys)) => {
                    for (key, value) in keys {
                        own.set(
                            key,
                            value.as_str().map_or_else(|| value.to_string(), str::to_owned),
                            Origin::new(name),
                        );
                    }
                }
                None => {}
            }
            properties.merge(own, &HadoopFile::of_section(name));
            let is_off = |text: String| text.trim().eq_ignore_ascii_case("false");
            site_has_vectors.get_or_insert_with(|| properties.get(LEGACY_MODE).is_some_and(is_off));
        }
        // The protocol schedules on heartbeats unless it is told otherwise, whatever the release would do.
        if properties.get(ASYNCHRONOUS).is_none() {
            properties.set(ASYNCHRONOUS, "false", Origin::default());
        }
        if self.capacity_scheduler.is_none() {
            properties.set(&format!("{CAPACITY}root.queues"), "default", Origin::default());
            properties.set(&format!("{CAPACITY}root.default.capacity"), "100", Origin::default());
        }
        let allocations = self.fair_scheduler.as_ref().map(|text| AllocationFile::parse("fair-scheduler", text));
        let mut settings = Settings::read(&properties, &allocations.transpose()?.unwrap_or_default())?;
        // The call hands the files over as a configuration store does, so neither is on the class path.
        if let SchedulerSettings::Capacity(capacity) = &mut settings.scheduler {
            Arc::make_mut(capacity).derives_fractions = site_has_vectors == Some(true);
        }
        Ok(settings)
    }
}
