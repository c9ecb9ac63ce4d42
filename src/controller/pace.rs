//! When the controller works, and when it sends the page an update. All times are real milliseconds.

/// The controller works for this long at a time, and then takes the requests that have come.
const SLICE: f64 = 12.0;
/// Playing works, and is drawn, this often.
const FRAME: f64 = 30.0;
/// The way to a moment is not drawn unless it takes longer than this.
const PATIENCE: f64 = 150.0;
/// Work that nobody watches is drawn this often.
const PROGRESS_INTERVAL: f64 = 300.0;
/// A run that was held up does not try to catch up by more than this.
const LONGEST_GAP: f64 = 250.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    /// The user waits for the run to get somewhere.
    Travelling,
    /// Playing, with work to fill all the time between frames.
    Hurrying,
    Playing,
    /// Looking ahead, or comparing.
    Working,
    AwaitingJobs,
    Idle,
}

pub struct Slice {
    /// Since the last slice began.
    pub elapsed: f64,
    pub deadline: f64,
}

#[derive(Debug)]
pub struct Pace {
    pub is_visible: bool,
    /// Updates wait for the page, so that a slow one skips frames and does not fall behind.
    pub is_page_drawing: bool,
    /// Nothing is worked on or shown before the element has said what to open.
    has_been_asked: bool,
    /// Whether the page may be out of date.
    has_change: bool,
    /// Whether the user or a script has asked for something since the last update.
    has_question: bool,
    /// Whether that was also since the last slice.
    is_question_new: bool,
    last_slice: f64,
    /// When the last update was sent, or the present journey began.
    last_update: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            is_visible: true,
            is_page_drawing: false,
            has_been_asked: false,
            has_change: false,
            has_question: false,
            is_question_new: false,
            last_slice: 0.0,
            last_update: 0.0,
        }
    }
}

impl Pace {
    pub fn note_change(&mut self) {
        self.has_change = true;
    }

    pub fn note_question(&mut self) {
        self.has_been_asked = true;
        self.is_question_new = true;
    }

    /// `None` if no work is due.
    pub fn begin_slice(&mut self, now: f64, activity: Activity) -> Option<Slice> {
        let is_question_new = std::mem::take(&mut self.is_question_new);
        if is_question_new && !self.has_question {
            self.has_question = true;
            self.last_update = now;
        }
        self.has_change |= is_question_new;
        if !is_question_new && self.next_slice(activity).is_none_or(|due| due > now) {
            return None;
        }
        let gap = (now - self.last_slice).clamp(0.0, LONGEST_GAP);
        self.last_slice = now;
        Some(Slice { elapsed: if is_question_new { gap.min(FRAME) } else { gap }, deadline: now + SLICE })
    }

    /// Whether an update is due, which then counts as sent.
    pub fn begin_update(&mut self, now: f64, activity: Activity) -> bool {
        if self.next_update(activity).is_none_or(|due| due > now) {
            return false;
        }
        self.has_change = false;
        self.has_question = activity == Activity::Travelling;
        self.is_page_drawing = true;
        self.last_update = now;
        true
    }

    /// How long it is until a slice or an update is due.
    pub fn rest(&self, now: f64, activity: Activity) -> Option<u32> {
        let due = self.next_slice(activity).into_iter().chain(self.next_update(activity)).reduce(f64::min)?;
        Some((due - now).max(0.0).ceil() as u32)
    }

    fn next_slice(&self, activity: Activity) -> Option<f64> {
        match activity {
            _ if !self.has_been_asked => None,
            Activity::Travelling => Some(self.last_slice),
            Activity::Hurrying | Activity::Working => self.is_visible.then_some(self.last_slice),
            Activity::Playing => self.is_visible.then_some(self.last_slice + FRAME),
            Activity::AwaitingJobs | Activity::Idle => None,
        }
    }

    fn next_update(&self, activity: Activity) -> Option<f64> {
        let interval = match activity {
            Activity::Travelling => PATIENCE,
            _ if self.has_question => 0.0,
            Activity::Hurrying => FRAME,
            Activity::Working | Activity::AwaitingJobs => PROGRESS_INTERVAL,
            Activity::Playing | Activity::Idle => 0.0,
        };
        (self.has_change && !self.is_page_drawing).then_some(self.last_update + interval)
    }
}
