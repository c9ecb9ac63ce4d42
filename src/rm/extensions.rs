//! Processors and placement algorithms of the user's own, under the class names that the configuration gives them. This
//! module stands in for Java's loading of classes.

use std::fmt;

use indexmap::IndexMap;

use crate::config::{AmsProcessor, Class, PLACEMENT_ALGORITHM, PROCESSORS, Problems, Settings, SiteProblem};
use crate::model::{AttemptId, ContainerId, Resource, Text};
use crate::placement::PlacementAlgorithm;

/// A link of the chain that every master's calls pass down. Models `ApplicationMasterServiceProcessor`.
///
/// List it in `yarn.resourcemanager.application-master-service.processors`; the first in that list sees a call
/// first. An `Err` refuses the call with that reason, and the links further down never see it.
///
/// It is cloned with the simulation, and starts afresh when the ResourceManager does. It must give the same
/// answers to the same calls, or going back in time will not work.
#[allow(unused_variables)]
pub trait Processor: Send + Sync + 'static {
    /// A master registers.
    fn register(&mut self, caller: &Caller) -> Result<(), String> {
        Ok(())
    }

    /// A master's allocate call is on its way down, with the requests that have changed since its last.
    fn allocate(&mut self, caller: &Caller, requests: &mut [Request]) -> Result<(), String> {
        Ok(())
    }

    /// The reply is on its way up, with this new container in it.
    fn allocated(&mut self, caller: &Caller, container: ContainerId, size: Resource) {}

    /// A master says that it is done.
    fn finish(&mut self, caller: &Caller) {}
}

/// The master that makes a call.
#[derive(Clone, Debug)]
pub struct Caller {
    pub(super) attempt: AttemptId,
    pub(super) user: Text,
    pub(super) queue: Text,
}

impl Caller {
    /// The attempt that the AM belongs to.
    pub fn attempt(&self) -> AttemptId {
        self.attempt
    }

    /// Who submitted the application.
    pub fn user(&self) -> &str {
        &self.user
    }

    /// The application's queue.
    pub fn queue(&self) -> &str {
        &self.queue
    }
}

/// A resource request or a scheduling request, which a [`Processor`] may change.
///
/// Containers that prefer a host are in three requests: for the host, for its rack, and for anywhere.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The size of each container, before rounding.
    pub size: Resource,
    /// How many containers are wanted.
    pub count: i32,
    pub(super) priority: i32,
    pub(super) place: Text,
}

impl Request {
    /// Lower numbers are served first.
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// A host, a rack, or `*` for anywhere.
    pub fn place(&self) -> &str {
        &self.place
    }
}

/// The classes, beyond Hadoop's own, that a configuration may name.
#[derive(Clone, Default)]
pub struct Extensions {
    processors: IndexMap<Text, Box<dyn ClonableProcessor>>,
    algorithms: IndexMap<Text, Box<dyn ClonableAlgorithm>>,
}

/// Declares `$clonable`: `$base` as an object that can be cloned, without `$base` having to say so.
macro_rules! clonable {
    ($clonable:ident: $base:ident) => {
        trait $clonable: $base {
            fn boxed_clone(&self) -> Box<dyn $clonable>;
        }

        impl<T: $base + Clone> $clonable for T {
            fn boxed_clone(&self) -> Box<dyn $clonable> {
                Box::new(self.clone())
            }
        }

        impl Clone for Box<dyn $clonable> {
            fn clone(&self) -> Self {
                (**self).boxed_clone()
            }
        }
    };
}

clonable!(ClonableProcessor: Processor);
clonable!(ClonableAlgorithm: PlacementAlgorithm);

impl Extensions {
    /// Adds a processor under a class name, replacing any other of that name.
    #[must_use]
    pub fn processor(mut self, class: &str, processor: impl Processor + Clone) -> Self {
        self.processors.insert(class.into(), Box::new(processor));
        self
    }

    /// Adds a placement algorithm under a class name, replacing any other of that name.
    #[must_use]
    pub fn placement_algorithm(mut self, class: &str, algorithm: impl PlacementAlgorithm + Clone) -> Self {
        self.algorithms.insert(class.into(), Box::new(algorithm));
        self
    }

    /// Refuses settings that name a class which is neither Hadoop's nor here.
    pub(crate) fn check(&self, settings: &Settings) -> Result<(), Problems> {
        let unknown =
            |class: &Class, key| class.origin.clone().problem(SiteProblem::UnknownClass(class.name.clone())).about(key);
        let processors = settings.am_service.chain.iter().filter_map(|link| match link {
            AmsProcessor::Custom(class) if !self.processors.contains_key(&class.name) => {
                Some(unknown(class, PROCESSORS))
            }
            _ => None,
        });
        let algorithm = settings.am_service.algorithm.iter().filter(|class| !self.algorithms.contains_key(&class.name));
        let problems: Vec<_> = processors.chain(algorithm.map(|class| unknown(class, PLACEMENT_ALGORITHM))).collect();
        if problems.is_empty() { Ok(()) } else { Err(Problems(problems)) }
    }

    pub(super) fn processor_mut(&mut self, class: &Class) -> &mut dyn Processor {
        &mut *self.processors[&class.name]
    }

    pub(super) fn algorithm_mut(&mut self, class: &Class) -> &mut dyn PlacementAlgorithm {
        &mut *self.algorithms[&class.name]
    }
}

impl fmt::Debug for Extensions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.processors.keys()).entries(self.algorithms.keys()).finish()
    }
}
