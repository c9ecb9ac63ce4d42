//! Where each state and each arc of a machine is drawn. Graphviz has laid them out, and a test keeps its output in step
//! with the tables.

use serde::{Deserialize, Serialize};

use crate::trace::Machine;

/// Graphviz measures in inches.
const PIXELS_PER_INCH: f32 = 72.0;

type Point = (f32, f32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// With room for every event on its arc.
    Full,
    /// For a figure of 700 by 350 pixels, in which only the arcs that were taken are named.
    Compact,
}

/// In pixels, from the top left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub size: Point,
    /// The middle and the size of each state's box, in the order of the machine's states.
    pub states: Vec<(Point, Point)>,
    pub arcs: Vec<Arc>,
}

/// All the rows of a table that lead from one state to another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arc {
    /// These two are places among the states.
    pub from: usize,
    pub to: usize,
    pub events: Vec<String>,
    /// The start of a cubic spline, and then three points for each of its pieces. The arrowhead lies beyond the last.
    pub spline: Vec<Point>,
    /// The middle of the list of events; `None` in a compact layout.
    pub label: Option<Point>,
}

/// The arcs that change the state, as yet without places.
fn arcs(machine: Machine) -> Vec<Arc> {
    let states = machine.states();
    let place = |name| states.iter().position(|state| *state == name).unwrap_or(0);
    let mut arcs: Vec<Arc> = Vec::new();
    for arrow in machine.arrows().into_iter().filter(|arrow| arrow.from != arrow.to) {
        let (from, to) = (place(arrow.from.1), place(arrow.to.1));
        match arcs.iter_mut().find(|arc| (arc.from, arc.to) == (from, to)) {
            Some(arc) => arc.events.push(arrow.on.into()),
            None => arcs.push(Arc { from, to, events: vec![arrow.on.into()], ..Arc::default() }),
        }
    }
    arcs
}

/// In Graphviz's `plain` format, with states named by their places.
fn laid_out(machine: Machine, layout: Layout) -> &'static str {
    let [full, compact] = match machine {
        Machine::Application => [include_str!("application.plain"), include_str!("application-compact.plain")],
        Machine::Attempt => [include_str!("attempt.plain"), include_str!("attempt-compact.plain")],
        Machine::Container => [include_str!("container.plain"), include_str!("container-compact.plain")],
        Machine::Node => [include_str!("node.plain"), include_str!("node-compact.plain")],
    };
    if layout == Layout::Full { full } else { compact }
}

impl Graph {
    pub fn of(machine: Machine, layout: Layout) -> Self {
        let states = vec![Default::default(); machine.states().len()];
        let mut graph = Self { size: (0.0, 0.0), states, arcs: arcs(machine) };
        for line in laid_out(machine, layout).lines() {
            graph.read(line);
        }
        graph
    }

    /// Labels, styles and colours are no numbers, and so drop out of a line.
    fn read(&mut self, line: &str) {
        let numbers: Vec<f32> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
        let height = self.size.1;
        let size = |width: f32, height: f32| (width * PIXELS_PER_INCH, height * PIXELS_PER_INCH);
        let point = |pair: &[f32]| (pair[0] * PIXELS_PER_INCH, height - pair[1] * PIXELS_PER_INCH);
        match (line.split(' ').next(), numbers.as_slice()) {
            (Some("graph"), &[_scale, width, height]) => self.size = size(width, height),
            (Some("node"), &[state, x, y, width, height]) => {
                self.states[state as usize] = (point(&[x, y]), size(width, height));
            }
            (Some("edge"), &[from, to, count, ref rest @ ..]) => {
                let (spline, label) = rest.split_at(2 * count as usize);
                let is_it = |arc: &&mut Arc| (arc.from, arc.to) == (from as usize, to as usize);
                if let Some(arc) = self.arcs.iter_mut().find(is_it) {
                    arc.spline = spline.chunks(2).map(point).collect();
                    arc.label = (!label.is_empty()).then(|| point(label));
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use strum::VariantArray;

    use super::*;

    /// The states of an ordinary life, which are kept in a line.
    const ORDINARY: &[&str] = &[
        "NEW",
        "NEW_SAVING",
        "SUBMITTED",
        "ACCEPTED",
        "SCHEDULED",
        "ALLOCATED_SAVING",
        "ALLOCATED",
        "ACQUIRED",
        "LAUNCHED",
        "RUNNING",
        "FINAL_SAVING",
        "FINISHING",
        "FINISHED",
        "COMPLETED",
    ];

    fn dot(machine: Machine) -> String {
        let states = machine.states();
        let life: Vec<_> = ORDINARY.iter().filter(|state| states.contains(state)).collect();
        let mut dot = String::from("digraph { nodesep=0.2 ranksep=0.12 edge [fontname=monospace fontsize=12]");
        dot += " node [shape=box fontname=monospace fontsize=12 height=0.36]";
        for (place, name) in states.iter().enumerate() {
            let group = if life.contains(&name) { "life" } else { "" };
            dot += &format!(" {place} [label={name} group=\"{group}\"]");
        }
        for Arc { from, to, events, .. } in arcs(machine) {
            let weight = if life.windows(2).any(|pair| pair == [&states[from], &states[to]]) { 30 } else { 1 };
            dot += &format!(" {from} -> {to} [label=\"_{}\\l\" weight={weight}]", events.join("\\l_"));
        }
        dot + " }"
    }

    /// The ordinary life winds through these rows, and the other states lie near where they are entered.
    fn grid(machine: Machine) -> &'static [[&'static str; 4]] {
        match machine {
            Machine::Application => &[
                ["NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED"],
                ["FINISHED", "FINISHING", "FINAL_SAVING", "RUNNING"],
                ["KILLED", "FAILED", "", "KILLING"],
            ],
            Machine::Attempt => &[
                ["NEW", "SUBMITTED", "SCHEDULED", "ALLOCATED_SAVING"],
                ["", "LAUNCHED_UNMANAGED_SAVING", "LAUNCHED", "ALLOCATED"],
                ["FINISHED", "FINISHING", "FINAL_SAVING", "RUNNING"],
                ["KILLED", "FAILED", "", ""],
            ],
            Machine::Container => &[
                ["NEW", "ALLOCATED", "ACQUIRED", "RUNNING"],
                ["RESERVED", "EXPIRED", "RELEASED", "COMPLETED"],
                ["", "", "KILLED", ""],
            ],
            Machine::Node => &[
                ["NEW", "RUNNING", "UNHEALTHY", "DECOMMISSIONING"],
                ["LOST", "REBOOTED", "SHUTDOWN", "DECOMMISSIONED"],
            ],
        }
    }

    /// For `neato`, which leaves the states where they are and only routes the arcs.
    fn compact_dot(machine: Machine) -> String {
        let mut dot = String::from("digraph { layout=neato inputscale=72 splines=true esep=\"+4\" sep=\"+5\"");
        dot += " node [shape=box fontname=monospace fontsize=12 height=0.33 margin=\"0.08,0\"]";
        for (place, name) in machine.states().iter().enumerate() {
            let cell = grid(machine).iter().flatten().position(|cell| cell == name).expect("every state has a cell");
            dot += &format!(" {place} [label={name} pos=\"{},-{}!\"]", cell % 4 * 182, cell / 4 * 68);
        }
        arcs(machine).iter().fold(dot, |dot, Arc { from, to, .. }| dot + &format!(" {from} -> {to}")) + " }"
    }

    /// With Graphviz installed, `UPDATE_GRAPHS=1 cargo test graph` lays the machines out anew.
    #[test]
    fn each_layout_is_of_its_machine_as_it_is_now() {
        for &machine in Machine::VARIANTS {
            for (layout, suffix, dot) in
                [(Layout::Full, "", dot(machine)), (Layout::Compact, "-compact", compact_dot(machine))]
            {
                let source = format!("# {dot}\n");
                if std::env::var_os("UPDATE_GRAPHS").is_some() {
                    let path =
                        format!("{}/src/controller/views/machines/{machine}{suffix}.plain", env!("CARGO_MANIFEST_DIR"));
                    std::fs::write(&path, dot).unwrap();
                    let plain = Command::new("dot").args(["-Tplain", &path]).output().unwrap().stdout;
                    std::fs::write(path, source + &String::from_utf8(plain).unwrap()).unwrap();
                    continue;
                }
                assert!(laid_out(machine, layout).starts_with(&source), "the layout of {machine} is out of date");
                let graph = Graph::of(machine, layout);
                let is_whole = |arc: &Arc| arc.spline.len() % 3 == 1 && arc.label.is_some() == (layout == Layout::Full);
                assert!(graph.arcs.iter().all(is_whole), "{machine}");
                assert!(graph.states.iter().all(|(_, (width, _))| *width > 30.0), "{machine}");
            }
        }
    }
}
