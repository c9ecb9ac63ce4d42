//! The cluster: racks of nodes, each a bar filled with its containers.

use std::rc::Rc;

use yew::prelude::*;

use super::heat_map::heat_map;
use super::widgets::{badge, colour_style, heading, percent};
use crate::controller::Selection;
use crate::controller::forms::{FormKind, NodeForm};
use crate::controller::views::{ContainerBlock, ContainerKind, NodeView, NodesView};
use crate::ui::Sender;

#[derive(Properties, PartialEq)]
pub struct NodesProps {
    pub view: Rc<NodesView>,
    pub send: Sender,
    pub is_narrow: bool,
}

#[component]
pub fn Nodes(NodesProps { view, send, is_narrow }: &NodesProps) -> Html {
    html! {
        <div class="nodes" role="group" aria-label="Nodes" part="nodes">
            { heading("Nodes", &view.summary, Some(("Add nodes", send.open(FormKind::Node(NodeForm::Add))))) }
            <div class="racks">
                for (rack, nodes) in &view.racks {
                    <div class="rack"><h3>{ &**rack }</h3><div class="rack-nodes">{ for nodes.iter().map(|shown| node(send, shown)) }</div></div>
                }
                if !view.heat.is_empty() {
                    { heat_map(send, &view.heat, *is_narrow) }
                } else if view.racks.is_empty() {
                    <p class="muted more">{ "There are no nodes, so nothing can run." }</p>
                }
            </div>
        </div>
    }
}

fn node(send: &Sender, node: &NodeView) -> Html {
    let class = classes!(
        "node",
        node.is_lit.then_some("lit"),
        (!node.is_in_cluster).then_some("away"),
        node.is_selected.then_some("selected")
    );
    html! {
        <div {class} data-node={node.name.to_string()}>
            <button type="button" class="name" onclick={send.select(Selection::Node(node.name.clone()))}>
                <strong>{ &*node.name }</strong>
                if !node.label.is_empty() { <span class="partition">{ &*node.label }</span> }
                { for node.state.iter().map(badge) }
                <span class="muted">{ node.countdown.as_ref().map_or(&node.figures, |(text, _)| text) }</span>
            </button>
            <div class="bar memory">{ for node.containers.iter().map(|block| container(send, block)) }</div>
            if let Some((_, left)) = node.countdown {
                <div class="bar silence" aria-hidden="true"><span style={format!("width: {}", percent(left))} /></div>
            }
            <div class="bar vcores" title="vcores" aria-hidden="true">
                for block in node.containers.iter().filter(|block| block.kind != ContainerKind::Reserved) {
                    <span style={format!("{}; width: {}", colour_style(block.colour), percent(block.vcores))} />
                }
            </div>
            <div class="tags">
                for (tag, colour) in &node.tags { <span class="tag" style={colour_style(*colour)}>{ tag }</span> }
            </div>
        </div>
    }
}

fn container(send: &Sender, block: &ContainerBlock) -> Html {
    let class = classes!("container", <&str>::from(block.kind), block.is_selected.then_some("selected"));
    let style = format!("{}; width: {}", colour_style(block.colour), percent(block.memory));
    html! {
        <button type="button" key={block.id.to_string()} {class} {style} title={block.description.clone()}
            aria-label={format!("{}: {}", block.mark, block.description)} onclick={send.select(Selection::Container(block.id))}>
            { &block.mark }
        </button>
    }
}
