//! The inside of an application's master: its two clients, and what it has been told.

use std::sync::Arc;

use yew::prelude::*;

use super::pieces::{block, cell, container_link, facts, joined, table};
use crate::rm::{AllocateResponse, RegisterApplicationMasterResponse, YarnException};
use crate::sim::{ApplicationMaster, Phase};
use crate::ui::views::View;

pub fn master(view: View, master: &ApplicationMaster) -> Html {
    let words = view.words();
    let phase = match master.phase {
        _ if master.is_hung => "hung",
        Phase::Registering => "about to register",
        Phase::Running => "in its heartbeat loop",
        Phase::Unregistering(_) => "unregistering",
        Phase::Exited(_) => "gone",
    };
    let asks = master.asks.remote_requests().map(|(ask, is_unsent)| {
        let count = format!("{}{}", ask.count, if is_unsent { ", unsent" } else { "" });
        [cell(ask.priority), cell(words.place(ask.place())), cell(words.size(ask.size)), cell(count)]
    });
    let tagged = master.asks.scheduling_requests().map(|request| {
        [
            cell(request.tags.join(", ")),
            cell(request.constraint.as_deref().unwrap_or("none of its own")),
            cell(request.count),
        ]
    });
    let handles = master.nm_client.containers.iter().map(|(&id, handle)| {
        let state = format!("{}{}", handle.state, if handle.retrying_since.is_some() { ", retrying" } else { "" });
        [container_link(view, id), cell(words.place(handle.grant.node)), cell(state)]
    });
    let events = master.nm_client.events.iter().map(|(id, event)| format!("{event} {id}"));
    html! {
        <>
            { block("Inside its master", facts([
                ("It is", Some(phase.into())),
                ("Executors", master.executors().map(|(count, target)| format!("{count}, aiming for {target}"))),
                ("Response queue", Some(format!("{} waiting", master.responses.len()))),
                ("Node client’s queue", joined(events).filter(|events| !events.is_empty()).or(Some("empty".into()))),
                ("To release", joined(&master.asks.releases)),
            ])) }
            { table("Its ask table", ["Priority", "Where", "Size", "Count"], asks) }
            { table("Its scheduling requests", ["Tags", "Constraint", "Count"], tagged) }
            { table("Its node client", ["Container", "Node", "State"], handles) }
            { for master.last_response.iter().map(|response| block("The last reply", reply(view, response))) }
            { for master.registration.iter().map(|told| block("Told at registration", registration(view, told))) }
        </>
    }
}

fn reply(view: View, response: &Result<Arc<AllocateResponse>, YarnException>) -> Html {
    let words = view.words();
    match response {
        Err(refusal) => html!(<p class="callout error">{ format!("{}: {}", refusal.class, refusal.why) }</p>),
        Ok(reply) => facts([
            (
                "Allocated",
                joined(reply.allocated.iter().map(|grant| format!("{} on {}", grant.id, words.place(grant.node)))),
            ),
            ("Completed", joined(reply.completed.iter().map(|end| format!("{} with exit {}", end.id, end.exit.0)))),
            (
                "Updated",
                joined(
                    reply
                        .updated
                        .iter()
                        .map(|update| format!("{} to {}", update.container.id, words.size(update.container.size))),
                ),
            ),
            ("Update errors", joined(reply.update_errors.iter().map(|(id, error)| format!("{id}: {error}")))),
            (
                "Changed nodes",
                joined(reply.updated_nodes.iter().map(|&(node, state)| format!("{} {state}", words.place(node)))),
            ),
            ("NM tokens", joined(reply.nm_tokens.iter().map(|&node| words.place(node)))),
            ("Headroom", reply.headroom.map(|headroom| words.size(headroom))),
            ("Nodes", Some(reply.nodes.to_string())),
        ]),
    }
}

fn registration(view: View, told: &RegisterApplicationMasterResponse) -> Html {
    let words = view.words();
    facts([
        ("Largest container", Some(words.size(told.max))),
        ("Resource types", joined(&told.resource_types)),
        ("Vcores count", Some(if told.counts_vcores { "yes" } else { "no" }.into())),
        ("May view", Some(told.acls.view.clone().unwrap_or("its owner".into()))),
        ("May modify", Some(told.acls.modify.clone().unwrap_or("its owner".into()))),
        ("Profiles", joined(told.profiles.iter().map(|(name, &size)| format!("{name} ({})", words.size(size))))),
        ("Inherited", joined(told.previous.iter().map(|grant| grant.id))),
    ])
}
