//! The line on display as a debugger would show it in Hadoop: the thread, the stack, and the object at hand.

use serde::{Deserialize, Serialize};

use crate::config::Release;
use crate::controller::page::Page;
use crate::playback::Logged;
use crate::text::hadoop::LogLine;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeView {
    /// Its name, and what it is for. `None` while no line is on display.
    pub thread: Option<(String, String)>,
    /// For a run of an older release, which release the frames are of.
    pub caveat: Option<String>,
    /// Outermost first.
    pub frames: Vec<FrameRow>,
    /// Its class and its fields.
    pub object: Option<(String, Vec<(String, String)>)>,
    /// The command with which somebody would take this step.
    pub command: Option<String>,
    /// What a real ResourceManager would log here.
    pub log: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameRow {
    pub name: String,
    pub sentence: String,
    pub url: Option<String>,
    /// Whether the line before was not inside it.
    pub is_new: bool,
}

pub fn code(page: &Page) -> CodeView {
    let Some(shown @ Logged { record, .. }) = page.playback.shown() else { return CodeView::default() };
    let before = page.playback.lines_of_call(shown).rev().find(|logged| logged.position < shown.position);
    let before = before.filter(|logged| logged.position.step == shown.position.step);
    let earlier = before.map_or(&[][..], |logged| &logged.record.frames);
    let kept = record.frames.iter().zip(earlier).take_while(|(own, earlier)| own == earlier).count();
    let frames = record.frames.iter().enumerate().map(|(depth, frame)| FrameRow {
        name: frame.name().into(),
        sentence: frame.sentence().into(),
        url: frame.url(),
        is_new: depth >= kept,
    });
    let object = page.words().object(record).map(|object| {
        (object.class.into(), object.fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    });
    let release = page.world().plan.settings.hadoop.release;
    let brief = |line: &LogLine| format!("{} {}: {}", line.level, line.logger.class, line.message);
    CodeView {
        thread: Some((record.thread.name().into(), record.thread.sentence().into())),
        caveat: (release != Release::LATEST).then(|| {
            format!(
                "This run follows Hadoop {}. The methods and their links are those of {}.",
                release.version(),
                Release::LATEST.version()
            )
        }),
        frames: frames.collect(),
        object,
        command: page.words().hadoop().command(record),
        log: page.words().hadoop().lines(record).iter().map(brief).collect(),
    }
}
