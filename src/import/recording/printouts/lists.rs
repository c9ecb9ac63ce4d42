//! `yarn node -list`, `yarn application -list` and `yarn top`.

use super::super::{RecordProblem, Recording, RecordingNote, Treatment};
use super::{Located, numbered, resource_after, sized_node};
use crate::scenario::{AmSpec, AppSpec, Duration, MAX_APPS, MAX_NODES, Memory, Span, StageSpec};

const STATES: [&str; 8] = ["NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED", "RUNNING", "FINISHED", "FAILED", "KILLED"];
/// A list shows one moment, so whatever it shows is taken to go on.
const STAYS: Span = Span(24 * 3_600_000);

/// The number before `word` in a line such as `4 total, 4 active`.
fn count_of(text: &str, heading: &str, word: &str) -> Option<u64> {
    let line = text.lines().find_map(|line| line.trim().strip_prefix(heading))?;
    line.split(',')
        .find_map(|part| part.trim().strip_suffix(word)?.trim().parse().ok())
        .filter(|&count| count < 1 << 30)
}

impl Recording {
    /// With `-showDetails` it has their sizes too.
    pub(super) fn add_node_list(&mut self, text: &str) -> Result<(), Located> {
        let (mut count, mut running) = (0, None);
        for (number, line) in numbered(text).skip_while(|(_, line)| !line.starts_with("Node-Id")) {
            if let [id, state, address, containers] = line.split_whitespace().collect::<Vec<_>>()[..]
                && [id, address].iter().all(|it| it.contains(':'))
                && containers.parse::<u32>().is_ok()
            {
                running = (state == "RUNNING").then_some(id);
                self.host_names.extend(running.map(String::from));
                if running.is_some() { count += 1 } else { self.note_of(Treatment::NotRunning, id) }
            } else if let Some((id, size)) = running.zip(resource_after(line, "Configured Resources :")) {
                self.hosts.insert(id.into(), sized_node(size));
            }
            if count as usize > MAX_NODES {
                return Err((number, RecordProblem::TooManyNodes));
            }
        }
        self.node_count = Some(count);
        Ok(())
    }

    /// Pasting turns tabs into blanks and a name may have blanks, so the columns are counted back from the state.
    pub(super) fn add_application_list(&mut self, text: &str) -> Result<(), Located> {
        let rows = numbered(text).skip_while(|(_, line)| !line.starts_with("Application-Id")).skip(1);
        for (number, line) in rows
            .take_while(|(_, line)| !line.starts_with("APPLICATIONID"))
            .filter(|(_, line)| line.starts_with("application_"))
        {
            let words: Vec<_> = line.split_whitespace().collect();
            let state = (5..words.len().saturating_sub(2))
                .rfind(|&at| STATES.contains(&words[at]) && words[at + 2].ends_with('%'));
            let state = state.ok_or((number, RecordProblem::Missing("State")))?;
            let app = AppSpec { am: AmSpec { linger: Some(STAYS), ..AmSpec::default() }, ..AppSpec::default() };
            self.add_listed(
                number,
                [words[0], &words[1..state - 3].join(" "), words[state - 2], words[state - 1]],
                words[state],
                app,
            )?;
            self.note(RecordingNote::SizesUnlisted);
        }
        Ok(())
    }

    pub(super) fn add_top(&mut self, text: &str) -> Result<(), Located> {
        let total = |heading| Some(count_of(text, heading, "available")? + count_of(text, heading, "allocated")?);
        let count = count_of(text, "NodeManager(s):", "active").filter(|&count| count <= MAX_NODES as u64);
        self.node_count = Some(count.ok_or((1, RecordProblem::Missing("active")))? as u32);
        if let Some((gigabytes, vcores)) = total("Queue(s) Mem(GB):").zip(total("Queue(s) VCores:")) {
            self.totals.insert(String::new(), (gigabytes * 1024, vcores));
        }
        let mut lines = numbered(text).skip_while(|(_, line)| !line.starts_with("APPLICATIONID"));
        let headings: Vec<_> = lines.next().map_or(Vec::new(), |(_, line)| line.split_whitespace().collect());
        for (number, line) in lines
            .take_while(|(_, line)| line.is_empty() || line.starts_with("application_"))
            .filter(|(_, line)| !line.is_empty())
        {
            let words: Vec<_> = line.split_whitespace().collect();
            let column = |name| headings.iter().position(|heading| *heading == name);
            let cell =
                |name| column(name).and_then(|at| words.get(at).copied()).ok_or((number, RecordProblem::Missing(name)));
            let amount = |name| {
                cell(name)?.trim_end_matches('G').parse::<u32>().map_err(|_| (number, RecordProblem::Missing(name)))
            };
            let (containers, vcores, gigabytes) = (amount("#CONT")?, amount("VCORES")?, amount("MEM")?);
            // MEM is cut to whole gigabytes. The sums over time give a better size, if that agrees with it.
            let over_time = amount("MEMSECS").ok().zip(amount("VCORESECS").ok().filter(|&it| it > 0));
            let finer = over_time.map(|(memory, cores)| f64::from(memory) / f64::from(cores) * f64::from(vcores));
            let gigabytes = finer.filter(|it| it.floor() == f64::from(gigabytes)).unwrap_or(gigabytes.into());
            let each =
                Memory(((gigabytes * 8.0 / f64::from(containers.max(1))).round() as i64).clamp(1, 1 << 23) * 128);
            let cores = (vcores / containers.max(1)).clamp(1, 1_000_000);
            let am = AmSpec {
                memory: (containers > 0).then_some(each),
                vcores: Some(cores),
                linger: Some(STAYS),
                ..AmSpec::default()
            };
            let tasks = StageSpec {
                count: containers.saturating_sub(1),
                memory: Some(each),
                vcores: cores,
                duration: Duration(Some(STAYS.0)),
                ..StageSpec::default()
            };
            let app = AppSpec { am, stages: Vec::from_iter((containers > 1).then_some(tasks)), ..AppSpec::default() };
            let name = column("NAME").and_then(|at| words.get(at..)).unwrap_or_default().join(" ");
            self.add_listed(number, [words[0], &name, cell("USER")?, cell("QUEUE")?], "RUNNING", app)?;
            self.note(RecordingNote::SizesEvened);
        }
        Ok(())
    }

    fn add_listed(
        &mut self,
        line: u32,
        [id, name, user, queue]: [&str; 4],
        state: &str,
        app: AppSpec,
    ) -> Result<(), Located> {
        if self.apps.len() >= MAX_APPS {
            return Err((line, RecordProblem::TooManyApps));
        } else if STATES[5..].contains(&state) {
            self.note_of(Treatment::HasEnded, id);
            return Ok(());
        }
        // What is running got its turn before what waits.
        let at = Span(if state == "RUNNING" { 0 } else { 10_000 });
        self.add_once(AppSpec { name: id.into(), user: user.into(), queue: queue.into(), at, ..app });
        self.job_names.insert(id.into(), name.into());
        Ok(())
    }
}
