//! YARN's terms, each with a short definition.

/// A term, with its other spellings, and its definition.
#[derive(Debug, PartialEq)]
pub struct Term {
    /// The first is the heading. A plural with `s` need not be listed.
    pub forms: &'static [&'static str],
    pub definition: &'static str,
}

const fn term(forms: &'static [&'static str], definition: &'static str) -> Term {
    Term { forms, definition }
}

#[rustfmt::skip]
pub const TERMS: &[Term] = &[
    term(&["Hadoop"], "The open-source project that YARN is a part of. “In Hadoop” shows where its source code takes a step."),
    term(&["ResourceManager"], "The one process that knows every node and every application, and decides who gets which room."),
    term(&["NodeManager"], "The process on each node that starts and stops containers, and sends the node’s heartbeats."),
    term(&["node"], "One machine of the cluster. It offers so much memory and so many processor cores."),
    term(&["cluster"], "All the nodes, together with the ResourceManager that shares them out."),
    term(&["container"], "A piece of one node’s memory and processor cores, lent to one application. Everything runs in a container: each task, and each master."),
    term(&["master", "ApplicationMaster", "AM"], "An application’s own coordinator, also called its ApplicationMaster or AM. It runs in the application’s first container, asks for further containers, and starts a task in each."),
    term(&["heartbeat"], "The call that each node makes to the ResourceManager, about once a second. It reports what has started and ended, and is the scheduler’s cue to hand out that node’s free room."),
    term(&["allocate"], "The call that a master makes about once a second. It says how many containers the master wants, and its reply brings those that were assigned since the last call."),
    term(&["application"], "One job that a user has submitted: a master, and the tasks that the master runs."),
    term(&["task"], "One piece of an application’s work. It runs in a container of its own."),
    term(&["user"], "Somebody who submits applications. Some limits count for each user."),
    term(&["queue"], "A named share of the cluster, such as a team’s. Every application is in one queue, and its containers count for that queue."),
    term(&["leaf"], "A queue that has no queues below it. Only a leaf holds applications."),
    term(&["scheduler"], "The part of the ResourceManager that chooses who gets a node’s free room. Hadoop has three: Capacity, Fair and FIFO."),
    term(&["guarantee", "guaranteed"], "A queue’s share of the cluster. It is no ceiling: a queue may borrow idle room beyond it. The queue that uses the least of its guarantee gets the next free room."),
    term(&["borrowed", "borrow"], "What a queue uses beyond its guarantee, because nobody else wanted that room at the time."),
    term(&["fair share"], "What a queue or an application would have if the Fair scheduler divided the cluster by weight among all that have work."),
    term(&["dominant share"], "The largest part of the cluster that somebody uses of any one resource, be it memory or processor cores."),
    term(&["user limit"], "How much of one queue a single user may have. A user is stopped only once she is over it, so she can end up one container beyond."),
    term(&["masters’ limit"], "How much of a queue its masters may use together. Without it a queue could fill with masters that have no room for tasks."),
    term(&["headroom"], "How much more an application or a queue could be given before it meets a limit."),
    term(&["reservation", "reserved"], "A node’s promise of its next free room to one container that does not fit yet. Nothing runs in it, but the Capacity scheduler counts it as used. In a plan, it is a promise of room for a time to come."),
    term(&["vcore"], "A virtual processor core: the unit in which YARN counts processors."),
    term(&["rack"], "A group of nodes that share a network switch, so that data moves quickly among them."),
    term(&["locality"], "A request’s wish for certain nodes or racks, usually those that hold its data."),
    term(&["attempt"], "One try at running an application’s master. If the master fails, another attempt may follow."),
    term(&["activated", "activation"], "An application is activated when its master fits under the masters’ limit. Until then it gets no container."),
    term(&["preemption", "preempted"], "Taking a running container away, to give borrowed room back to a queue that is below its share."),
    term(&["dispatcher"], "An inbox of events inside the ResourceManager, with a thread that gives the oldest to whoever handles its type."),
    term(&["inbox"], "Where one thread leaves work for another, oldest first. Hadoop’s source calls it a queue, but here a queue is always the scheduler’s."),
    term(&["state machine"], "A table that says, for each state of a thing and each event, what to do and which state comes next."),
    term(&["state store"], "Where the ResourceManager writes what it must still know after a restart."),
    term(&["token"], "A signed note from the ResourceManager, with which a master proves that it may make a call or start a container."),
    term(&["node label", "partition"], "A name for a set of nodes, such as those with GPUs. The nodes of one label form a partition, which queues share separately."),
    term(&["constraint"], "A rule about where a container may go, such as “not on a node that has another of this tag”."),
    term(&["tag"], "A name on a container, which constraints can refer to."),
];

impl Term {
    pub fn named(name: &str) -> Option<&'static Self> {
        TERMS.iter().find(|term| term.length_at(name) == Some(name.len()))
    }

    /// The length of the form with which `text` begins, if that is a whole word.
    fn length_at(&self, text: &str) -> Option<usize> {
        self.forms.iter().find_map(|form| {
            let found = text.get(..form.len())?;
            // Only a word in lower case may take a capital, or "am" would pass for "AM".
            let is_form = found == *form || (form.starts_with(char::is_lowercase) && found.eq_ignore_ascii_case(form));
            let length = form.len() + usize::from(text[form.len()..].starts_with('s'));
            (is_form && !text[length..].starts_with(is_of_word)).then_some(length)
        })
    }
}

/// Hyphens and underscores count, so that a setting's key or an application's name stays whole.
fn is_of_word(letter: char) -> bool {
    letter.is_alphanumeric() || "-_".contains(letter)
}

/// The parts of `text` in order, each with the term that it is. Terms in `known` are left as plain text, and those
/// that are found are added.
pub fn find_terms<'a>(text: &'a str, known: &mut Vec<&'static Term>) -> Vec<(&'a str, Option<&'static Term>)> {
    let mut parts = Vec::new();
    let mut done = 0;
    for (start, _) in text.char_indices() {
        if start < done || text[..start].ends_with(|letter| is_of_word(letter) || letter == '.') {
            continue;
        }
        let found = TERMS.iter().filter_map(|term| Some((term.length_at(&text[start..])?, term)));
        if let Some((length, term)) = found.max_by_key(|&(length, _)| length).filter(|(_, term)| !known.contains(term))
        {
            known.push(term);
            parts.extend([(&text[done..start], None), (&text[start..start + length], Some(term))]);
            done = start + length;
        }
    }
    parts.push((&text[done..], None));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms_in(text: &str) -> Vec<&str> {
        let parts = find_terms(text, &mut Vec::new());
        assert_eq!(parts.iter().map(|(part, _)| *part).collect::<String>(), text);
        parts.into_iter().filter_map(|(part, term)| term.and(Some(part))).collect()
    }

    #[test]
    fn each_term_is_found_once_as_a_whole_word_in_its_longest_form() {
        assert_eq!(
            terms_in("Containers of a node label, and the node’s container"),
            ["Containers", "node label", "node"]
        );
        assert_eq!(terms_in("I am in root.queue at 3 AM, über user-limit-factor, allocated"), ["AM"]);
    }
}
