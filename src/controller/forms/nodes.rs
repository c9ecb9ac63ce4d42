//! Adding, editing and removing nodes.

use serde::{Deserialize, Serialize};

use super::input::{at_least_one, memory, whole, write_pairs};
use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::model::units;
use crate::scenario::{ActionKind, Memory, NodeSpec};
use crate::sim::World;

/// With the node's number in the scenario.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NodeForm {
    Add,
    Edit(u32),
    Remove(u32),
}

impl NodeForm {
    fn model(self, world: &World) -> NodeSpec {
        let scenario = &world.plan.scenario;
        let spec = match self {
            Self::Add => scenario.nodes.last().map(|last| NodeSpec { names: Vec::new(), ..last.clone() }),
            Self::Edit(number) | Self::Remove(number) => scenario.node_spec(number),
        };
        spec.unwrap_or(NodeSpec { rack: "/r1".into(), ..NodeSpec::default() })
    }

    fn name(self, world: &World) -> String {
        let (Self::Edit(number) | Self::Remove(number)) = self else { return String::new() };
        self.model(world).name_at(0, number)
    }

    /// The node as it is now, which actions may have made different from its set-up.
    fn live_model(self, world: &World) -> Option<NodeSpec> {
        let Self::Edit(_) = self else { return None };
        let node = world.nodes.get(world.rm.kernel.names.find_node(&self.name(world))?)?;
        let label = world.rm.kernel.names.label(world.rm.scheduler.cluster.label_of(node.id));
        Some(NodeSpec {
            memory: Memory(node.size.memory()),
            vcores: node.size.vcores().try_into().ok()?,
            label: (!label.is_empty()).then(|| label.to_string()),
            ..self.model(world)
        })
    }
}

impl Form for NodeForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let spec = self.live_model(world).filter(|_| input.is_now()).unwrap_or_else(|| self.model(world));
        let mut fields = vec![
            Field::text("memory", "Memory", units::memory(spec.memory.0))
                .hint("8 GB, or 8192")
                .keyed("yarn.nodemanager.resource.memory-mb"),
            Field::text("vcores", "Vcores", spec.vcores).keyed("yarn.nodemanager.resource.cpu-vcores"),
            Field::optional("label", "Label", spec.label, "none").hint("Puts it in a partition of its own."),
        ];
        // A running node can change its size and its label, and nothing else.
        if matches!(self, Self::Add) || !input.is_now() {
            fields.push(Field::text("rack", "Rack", &spec.rack));
            if let Some(name) = world.plan.settings.resources.names.get(2) {
                let amounts = Some(write_pairs(&spec.resources, ", "));
                fields.push(Field::optional("resources", "Other resources", amounts, &format!("{name}=2")));
            }
        }
        let (title, submit) = match self {
            Self::Add => {
                fields.insert(0, Field::text("count", "How many", 1));
                ("Add nodes".into(), "Add")
            }
            Self::Edit(_) => (format!("Edit {}", self.name(world)), "Apply"),
            Self::Remove(_) => {
                fields = vec![Field::prose("Removed now, the node unregisters and its containers are lost.")];
                (format!("Remove {}", self.name(world)), "Remove")
            }
        };
        Sheet::new(title, submit, vec![Section::open("", fields), Section::when(false)])
    }

    /// A knob turns the whole group: the node's own, or the last for more nodes.
    fn path_of(&self, field: &Field, world: &World) -> Option<String> {
        let scenario = &world.plan.scenario;
        let group = match (*self, field.id.as_str()) {
            (Self::Add, "count") => scenario.nodes.len().checked_sub(1)?,
            (Self::Edit(number), "memory" | "vcores") => scenario.group_of_node(number)?,
            _ => return None,
        };
        Some(if group == 0 { format!("nodes.{}", field.id) } else { format!("nodes.{}.{}", group + 1, field.id) })
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let mut scenario = world.plan.scenario.draft();
        let read = |input: &mut Input| NodeSpec {
            memory: input.required("memory", memory),
            vcores: input.required("vcores", whole),
            rack: input.get("rack").trim().into(),
            label: input.text("label"),
            resources: input.extras("resources"),
            ..self.model(world)
        };
        let node = self.name(world);
        Some(match *self {
            Self::Add => {
                let (count, first) = (input.required("count", at_least_one), Some(scenario.pin_node_names()));
                let spec = NodeSpec { count, first, ..read(input) };
                if input.is_now() {
                    return Some(FormOutcome::Now(ActionKind::AddNodes(Box::new(spec))));
                }
                scenario.nodes.push(spec);
                FormOutcome::set_up(scenario, format!("Added {}.", units::counted(count, "node")))
            }
            Self::Edit(_) if input.is_now() && input.is_changed("label") => {
                if input.is_changed("memory") || input.is_changed("vcores") {
                    input.refuse("label", "this is a command of its own on a live cluster; change the size separately");
                }
                FormOutcome::Now(ActionKind::LabelNode { node, label: input.text("label") })
            }
            Self::Edit(_) if input.is_now() => {
                let NodeSpec { memory, vcores, .. } = read(input);
                FormOutcome::Now(ActionKind::ResizeNode { node, memory, vcores })
            }
            Self::Edit(number) => {
                scenario.replace_node(number, Some(read(input)));
                FormOutcome::set_up(scenario, format!("Changed {node}."))
            }
            Self::Remove(_) if input.is_now() => FormOutcome::Now(ActionKind::RemoveNode { node }),
            Self::Remove(number) => {
                scenario.replace_node(number, None);
                FormOutcome::set_up(scenario, format!("Removed {node}."))
            }
        })
    }
}
