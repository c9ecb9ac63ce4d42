//! A processor and a placement algorithm of one's own. Run it with `cargo run --example extensions`.

use std::time::Duration;

use yarn_playground::{
    Caller, Candidate, Extensions, PlacementAlgorithm, Problems, Processor, Request, Resource, Scenario, Simulation,
};

const SCENARIO: &str = r#"
version = 1
nodes = [{ count = 3 }]

[config.set]
"yarn.resourcemanager.application-master-service.processors" = "com.example.GuestLimit"
"yarn.resourcemanager.placement-constraints.handler" = "placement-processor"
"yarn.resourcemanager.placement-constraints.algorithm.class" = "com.example.Pack"
"yarn.scheduler.capacity.maximum-am-resource-percent" = 0.5

[[apps]]
name = "staff-job"
user = "alice"
stages = [{ count = 3, memory = "2 GB", duration = "10s", tags = ["worker"] }]

[[apps]]
name = "guest-job"
user = "guest"
stages = [{ count = 1, memory = "4 GB", duration = "10s" }]
"#;

/// Refuses large containers to the user `guest`.
#[derive(Clone)]
struct GuestLimit {
    megabytes: i64,
}

impl Processor for GuestLimit {
    fn allocate(&mut self, caller: &Caller, requests: &mut [Request]) -> Result<(), String> {
        if caller.user() == "guest" && requests.iter().any(|request| request.size.memory() > self.megabytes) {
            return Err(format!("guests may have containers of at most {} MB", self.megabytes));
        }
        Ok(())
    }
}

/// Fills the fullest node first, where Hadoop's own algorithm spreads containers out.
#[derive(Clone)]
struct Pack;

impl PlacementAlgorithm for Pack {
    fn choose(&mut self, _size: Resource, _tags: &[&str], candidates: &[Candidate]) -> Option<usize> {
        (0..candidates.len()).min_by_key(|&index| candidates[index].free().memory())
    }
}

fn main() -> Result<(), Problems> {
    let extensions = Extensions::default()
        .processor("com.example.GuestLimit", GuestLimit { megabytes: 2048 })
        .placement_algorithm("com.example.Pack", Pack);
    let mut simulation = Simulation::with_extensions(Scenario::parse("example", SCENARIO)?, extensions)?;
    for app in simulation.run_until(Duration::from_secs(60)).apps {
        println!("{}: {} {}", app.name, app.status, app.diagnostics.as_deref().unwrap_or_default());
    }
    Ok(())
}
