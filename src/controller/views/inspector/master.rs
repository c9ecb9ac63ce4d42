//! The inside of an application's master: its two clients, and what it has been told.

use std::sync::Arc;

use super::blocks::{Block, cell, container_link, error, facts, joined, section, table};
use crate::controller::page::Page;
use crate::rm::{AllocateResponse, RegisterApplicationMasterResponse, YarnException};
use crate::sim::{ApplicationMaster, Phase};

pub fn master(page: &Page, master: &ApplicationMaster) -> Vec<Block> {
    let words = page.words();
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
        [container_link(id), cell(words.place(handle.grant.node)), cell(state)]
    });
    let events = master.nm_client.events.iter().map(|(id, event)| format!("{event} {id}"));
    let inside = facts([
        ("It is", Some(phase.into())),
        ("Executors", master.executors().map(|(count, target)| format!("{count}, aiming for {target}"))),
        ("Replies", Some(format!("{} waiting", master.responses.len()))),
        ("Node client’s events", joined(events).filter(|events| !events.is_empty()).or(Some("empty".into()))),
        ("To release", joined(&master.asks.releases)),
    ]);
    let blocks = [
        Some(section("Inside its master", vec![inside])),
        table("Its ask table", ["Priority", "Where", "Size", "Count"], asks),
        table("Its scheduling requests", ["Tags", "Constraint", "Count"], tagged),
        table("Its node client", ["Container", "Node", "State"], handles),
        master.last_response.as_ref().map(|response| section("The last reply", vec![reply(page, response)])),
        master.registration.as_ref().map(|told| section("Told at registration", vec![registration(page, told)])),
    ];
    blocks.into_iter().flatten().collect()
}

fn reply(page: &Page, response: &Result<Arc<AllocateResponse>, YarnException>) -> Block {
    let words = page.words();
    match response {
        Err(refusal) => error(format!("{}: {}", refusal.class, refusal.why)),
        Ok(reply) => facts([
            (
                "Assigned",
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

fn registration(page: &Page, told: &RegisterApplicationMasterResponse) -> Block {
    let words = page.words();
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
