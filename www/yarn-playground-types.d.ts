// Generated from the Rust types; `UPDATE_TYPES=1 cargo test typescript` writes it anew.

/**
 * One line of the event log.
 */
export type YarnEvent = {
/**
 * The virtual time.
 */
time_ms: number,
/**
 * For `seek` and the `at` attribute.
 */
moment: string,
/**
 * Hadoop's name for the call or the event, where it has one.
 */
name: string,
/**
 * A sentence for people; its wording may change.
 */
text: string,
/**
 * Whether it happens all the time, and changed nothing.
 */
routine: boolean,
/**
 * The application that it is about.
 */
app: string | null,
/**
 * The node that it is about.
 */
node: string | null, };

/**
 * How the run on screen stands.
 */
export type YarnState = { time_ms: number,
/**
 * For `seek` and the `at` attribute.
 */
moment: string, playing: boolean,
/**
 * Whether every application has ended and every action has been taken.
 */
ended: boolean,
/**
 * How many were ever allocated.
 */
containers: number,
/**
 * Those that have been submitted, as in `yarn-playground run --json`.
 */
apps: Array<YarnApp>,
/**
 * Parents before their children.
 */
queues: Array<YarnQueue>, nodes: Array<YarnNode>, refusals: Array<RefusedAction>,
/**
 * Of the whole run; `null` until that has been worked out.
 */
expectations: Array<YarnExpectation> | null,
/**
 * The line on display.
 */
event: YarnEvent | null, };

/**
 * How one application stands.
 */
export type YarnApp = {
/**
 * The application's name in the scenario.
 */
name: string,
/**
 * Its id on the cluster that it was imported from.
 */
id?: string,
/**
 * Hadoop's state. An application that the ResourceManager has no record of is `REFUSED`, or `FORGOTTEN` if a
 * restart lost the record.
 */
state: string,
/**
 * Hadoop's final status.
 */
status: string,
/**
 * The queue that the application is in, or ended in.
 */
queue: string,
/**
 * How many of its tasks are running.
 */
running: number,
/**
 * How many tasks its master is waiting to run.
 */
waiting: number,
/**
 * Of a Spark application.
 */
executors?: YarnExecutors,
/**
 * How many of its containers were preempted.
 */
preempted: number,
/**
 * The work lost with the preempted containers: their megabytes, times the seconds since each was allocated.
 */
lost_mb_seconds: number,
/**
 * The same for their vcores.
 */
lost_vcore_seconds: number,
/**
 * When the application was submitted.
 */
submitted_ms: number,
/**
 * When the application's first AM registered.
 */
started_ms: number | null,
/**
 * When the application ended.
 */
ended_ms: number | null,
/**
 * Why the application was refused, failed or was killed.
 */
diagnostics?: string, };

/**
 * How many executors a Spark application has.
 */
export type YarnExecutors = {
/**
 * Those that its master has been given.
 */
running: number,
/**
 * Those that it aims for, the running ones included.
 */
wanted: number, };

/**
 * A queue's memory on the nodes without a label, in megabytes.
 */
export type YarnQueue = { path: string, leaf: boolean,
/**
 * Under the Fair scheduler, the steady share.
 */
guaranteed_mb: number, max_mb: number, used_mb: number, pending_mb: number, };

export type YarnNode = { name: string,
/**
 * Hadoop's state; `null` while the ResourceManager does not know the node.
 */
state: string | null, memory_mb: number, vcores: number, used_mb: number, used_vcores: number, containers: number, };

/**
 * An expectation as JSON has it.
 */
export type YarnExpectation = { met: boolean,
/**
 * These two are for people; their wording may change.
 */
expected: string, found: string, };

/**
 * Something that was turned down.
 */
export type RefusedAction = {
/**
 * When.
 */
time_ms: number,
/**
 * The action's name in a scenario; `submit` for a submission, `allocate` for a master's request.
 */
action: string,
/**
 * The application concerned, if any.
 */
app?: string,
/**
 * Why.
 */
text: string, };

/**
 * How an element sits in its document.
 */
export type Setup = {
/**
 * Whether it is the whole playground, and not a figure.
 */
is_full: boolean,
/**
 * The address of the whole playground, if there is one.
 */
home: string | null,
/**
 * How many jobs the pool runs at once.
 */
threads: number, };

export type Request = { "User": unknown } | { "Script": { id: number, call: ScriptCall, } } | { "Progress": unknown } | "Listen" | { "SetVisible": boolean } | "Drawn" | { "Job": { id: number, news: JobNews, } };

/**
 * What the element asks for, on behalf of its attributes and methods.
 */
export type ScriptCall = { "Open": { source: string, fragment: string, files: Array<[string, string]>, is_first: boolean, } } | { "Refuse": string } | { "Step": string } | "Play" | "Pause" | { "Seek": string } | { "Select": string | null } | { "Set": [string, string] } | { "Theme": string | null };

/**
 * What has come of a slice of work.
 */
export type Outcome = { update: Update | null, jobs: Array<JobOrder>,
/**
 * In how many milliseconds to work again, unless a request comes first.
 */
rest: number | null, };

/**
 * All that has changed since the last update.
 */
export type Update = { page: unknown,
/**
 * A `YarnState` as JSON. Few scripts read it, and a text is cheap to pass between threads.
 */
state: string | null,
/**
 * As TOML.
 */
scenario: string | null, events: Array<YarnEvent>, answers: Array<Answer>, };

/**
 * The end of a script's call.
 */
export type Answer = { id: number, refusal: string | null, };

/**
 * What the controller wants of the pool.
 */
export type JobOrder = { "Start": { id: number, task: unknown, } } | { "Cancel": { id: number, } };

export type JobNews = { is_done: boolean,
/**
 * A guess, from 0 to 1.
 */
progress: number,
/**
 * A job that is done and has none has failed.
 */
result: unknown, };
