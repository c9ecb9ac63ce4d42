//! Problems with Hadoop's files and with the settings of `yarn-site.xml`.

use std::fmt;

use super::did_you_mean;
use crate::config::{
    CAPACITY, Expected, FileProblem, JsonSyntax, KeyProblem, MONITOR_SWITCH, PLACEMENT_HANDLER, ProfileProblem,
    SiteProblem, UpdateProblem, ValueProblem, XmlSyntax,
};
use crate::model::units;

pub(super) const TEMPLATE: &str = "this is a template that has not been filled in";

impl fmt::Display for FileProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooLarge { megabytes } => write!(
                f,
                "the file is over the limit of {megabytes} MB; only a ResourceManager's log may have up to 1 GB"
            ),
            Self::NotText => write!(f, "this is not a text file"),
            Self::Empty => write!(f, "the file is empty"),
            Self::NonBreakingSpaces => {
                write!(f, "non-breaking spaces count as ordinary ones here and in an export; Hadoop does not trim them")
            }
            Self::SurroundingText { first_line } => {
                write!(f, "`{first_line:.60}` and what else surrounds the file's content is passed over")
            }
            Self::SpaceBeforeDeclaration => {
                write!(
                    f,
                    "Hadoop refuses blank space before `<?xml`; it is passed over here, and an export leaves it out"
                )
            }
            Self::XmlTooDeep { limit } => write!(f, "elements nest more than {limit} deep"),
            Self::EntitiesTooLarge { megabytes } => {
                write!(f, "its entities could expand past the limit of {megabytes} MB")
            }
            Self::ExternalEntity => {
                write!(f, "this entity is not defined in the file itself, and no other file or URL is read")
            }
            Self::WellFormedTemplate => write!(f, "{TEMPLATE}; its loops and conditions are not followed here"),
            Self::MalformedTemplate => write!(f, "{TEMPLATE}; use the file that it produces"),
            Self::Xml(cause) => write!(f, "not well-formed XML: {cause}"),
            Self::Json(cause) => write!(f, "not valid JSON: {cause}"),
            Self::Parser(message) => write!(f, "{message}"),
            Self::NotKeyAndValue => write!(f, "expected `key=value`, or `#` before a comment"),
            Self::NotConfiguration { top } => {
                write!(f, "expected Hadoop's <configuration> with <property> elements, found <{top}>")
            }
            Self::UnnamedProperty => write!(f, "this <property> has no <name>, so Hadoop ignores it"),
            Self::IncludesTooDeep { limit } => write!(f, "includes nest more than {limit} deep"),
            Self::IncludeFallsBack { href } => {
                write!(f, "`{href}` was not given, so its fallback counts; if Hadoop has that file, add it as well")
            }
            Self::IncludeMissing { href } => {
                write!(f, "`{href}` was not given, and no other file is opened; add that file as well")
            }
            Self::ControlCharacters => write!(f, "XML cannot hold control characters"),
        }
    }
}

impl fmt::Display for XmlSyntax {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "the file is empty"),
            Self::Unclosed => write!(f, "it ends before its elements are closed"),
            Self::WrongEndTag { expected, found } => write!(f, "</{found}> stands where </{expected}> is due"),
            Self::UnclosedDeclaration => write!(f, "the XML declaration must end with `?>`"),
            Self::NoMarkup => write!(f, "it does not start with `<`"),
            Self::Stray => write!(f, "this is stray; one element must enclose the whole file"),
            Self::Other(message) => write!(f, "{message}"),
        }
    }
}

impl fmt::Display for JsonSyntax {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unclosed => write!(f, "it ends before its brackets are closed"),
            Self::NotAValue(word) => write!(f, "expected a value, found `{word:.20}`"),
            Self::TooDeep => write!(f, "values nest more than 128 deep"),
            Self::Other(message) => write!(f, "{message}"),
        }
    }
}

impl fmt::Display for KeyProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::AfterFinal => write!(f, "ignored, since an earlier value is <final>"),
            Self::SetTwice { line, earlier } => write!(f, "also set on line {line}, to `{earlier}`; the last one wins"),
            Self::OverridesFile { file, earlier } => write!(f, "this goes over `{earlier}` in {file}"),
            Self::MemberTwice { line } => write!(f, "also on line {line}; the last one wins"),
            Self::ForWorkersOnly => {
                write!(f, "this is set for hosts that do not run the ResourceManager, which therefore ignores it")
            }
            Self::Quoted => write!(f, "the quotes are not taken as part of the value"),
            Self::OnlyLowersMaximum => {
                write!(
                    f,
                    "Hadoop starts with the largest container that yarn-site.xml sets; here this can only lower it"
                )
            }
            Self::OnlyInYarnSite => write!(f, "Hadoop takes this only from yarn-site.xml, so it is ignored here"),
            Self::InUnreadFile(name) => write!(f, "the ResourceManager does not read {name}, so this is ignored"),
            Self::NoValue => write!(f, "the file gives this no value, so Hadoop's default counts here"),
            Self::ClouderaOnly => write!(f, "this setting of Cloudera's is not read; it has no effect here"),
            Self::SafetyValve { value, earlier } => {
                write!(f, "this safety valve's `{value}` goes over the setting's `{earlier}`")
            }
            Self::Unknown(meant) => match meant {
                Some(meant) => write!(f, "Hadoop has no such key, and ignores it; did you mean `{meant}`?"),
                None => write!(f, "Hadoop 3.5.0 has no such key, and ignores it"),
            },
            Self::UnlistedQueue { path, meant } => {
                write!(f, "no parent lists a queue {path}, so Hadoop ignores this{}", did_you_mean(meant.as_ref()))
            }
            Self::UnlistedAndStopped => write!(f, "no parent lists this queue, so this only lets a refresh remove it"),
            Self::OtherScheduler { scheduler, more } => {
                let more = if *more > 0 { format!(", nor the {more} other keys of Capacity's") } else { String::new() };
                write!(f, "the {scheduler} scheduler does not read this key{more}")
            }
            Self::NeedsMonitor => write!(f, "this counts only with {MONITOR_SWITCH} on"),
            Self::NeedsSwitch { switch, path } => write!(f, "this counts only with {switch} on for {path}"),
            Self::NeedsJsonFormat => write!(f, "this counts only with mapping-rule-format set to json"),
            Self::OnlyForLeaves { path } => write!(f, "Hadoop reads this only for a leaf, and {path} is a parent"),
            Self::PathNotRead => write!(f, "no path in a key is read; give that file together with this one"),
            Self::NotInRelease { release, change } => {
                write!(f, "Hadoop {} does not read this; it came with {}", release.version(), change.since())
            }
            Self::NeedsKey(key) => write!(f, "this counts only with {key} on"),
            Self::LimitPerHeartbeat => write!(f, "scheduling is asynchronous, so heartbeats place nothing to limit"),
            Self::UnlikeLatestRelease => write!(
                f,
                "Hadoop 3.5.0 schedules asynchronously by default, where this holds back nothing; here containers are placed on heartbeats unless the release is named"
            ),
            Self::NotModelled => write!(f, "Hadoop reads this, but it is not modelled; it has no effect here"),
            Self::Hadoop1 { keys, queues } => {
                write!(f, "this is Hadoop 1's; YARN ignores {} of that kind", units::counted(*keys, "key"))?;
                if queues.is_empty() {
                    return Ok(());
                }
                write!(f, ", so it has no queues {} unless {CAPACITY}root.queues lists them", units::some_of(queues, 8))
            }
            Self::TooManyWarnings { limit } => {
                write!(f, "after {limit} warnings, the keys from here on are not looked over")
            }
        }
    }
}

impl fmt::Display for ValueProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unreadable { text, expected } => write!(f, "`{text}` is not {expected}"),
            Self::NotAFlag(text) => write!(f, "`{text}` is neither true nor false, so Hadoop uses the default"),
            Self::NotInRelease { text, release, change } => {
                write!(f, "Hadoop {} refuses `{text}`; that came with {}", release.version(), change.since())
            }
        }
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Long => write!(f, "a whole number"),
            Self::Int => write!(f, "a whole number of at most 2147483647"),
            Self::Number => write!(f, "a number"),
            Self::VmemRatio => write!(f, "a number from 1, so no NodeManager would start; 2.1 is used here"),
            Self::Millis => write!(f, "a number of milliseconds"),
            Self::Duration => write!(f, "a length of time"),
            Self::PositiveInt => write!(f, "a whole number above 0"),
            Self::PositiveMillis => write!(f, "a number of milliseconds above 0"),
            Self::Calculator => {
                write!(
                    f,
                    "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator or its DominantResourceCalculator"
                )
            }
            Self::ParentPolicy => write!(f, "a policy for a parent queue: `utilization` or `priority-utilization`"),
            Self::LeafPolicy => write!(f, "a policy for a leaf queue: `fifo` or `fair`"),
            Self::Size => write!(f, "a size such as `memory-mb=4096,vcores=4`"),
            Self::Capacity => {
                write!(
                    f,
                    "a percentage from 0 to 100, a weight such as `2w`, or resources such as `[memory=4096,vcores=4]`"
                )
            }
            Self::Percentage => write!(f, "a percentage from 0 to 100"),
            Self::ManagementPolicy => {
                write!(f, "Hadoop's GuaranteedOrZeroCapacityOverTimePolicy, the only one that is modelled")
            }
            Self::Amount => write!(f, "a whole number, alone or with a unit such as Mi or Gi"),
            Self::Seconds => write!(f, "a whole number of seconds"),
            Self::FairPolicy => write!(f, "a policy; there are fair, drf and fifo"),
        }
    }
}

impl fmt::Display for SiteProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NodesExpire { node_expiry } => {
                write!(f, "nodes would expire after {node_expiry} ms, before their next heartbeat")
            }
            Self::UnknownScheduler(class) => {
                write!(f, "`{class}` is not modelled; use Hadoop's Capacity, Fair or FIFO scheduler")
            }
            Self::ResourceTypeTwice(name) => write!(f, "`{name}` is defined twice; memory and vcores always exist"),
            Self::TooManyResourceTypes { name, limit } => {
                write!(f, "`{name}` is over the limit of {limit} extra resource types")
            }
            Self::MinimumNotPositive(min) => write!(f, "the smallest container must be above 0, not {min}"),
            Self::MaximumBelowMinimum { min, max } => {
                write!(f, "the largest container ({max}) is smaller than the smallest ({min})")
            }
            Self::BadLabelName { name, limit } => {
                write!(
                    f,
                    "`{name}` is not a label: up to {limit} letters, digits, `-` and `_`, starting with a letter or digit"
                )
            }
            Self::UnknownIterator(other) => write!(f, "`{other}` is neither SERIAL nor POPULAR_TAGS"),
            Self::NoPlacementRounds => {
                write!(f, "below 1, Hadoop's Capacity scheduler allocates nothing at all; here it counts as 1")
            }
            Self::HandlerInChain(name) => write!(f, "{name} is ignored here; choose it with {PLACEMENT_HANDLER}"),
            Self::UnknownHandler(other) => {
                write!(
                    f,
                    "`{other}` is not `disabled`, `scheduler` or `placement-processor`, so Hadoop installs no handler"
                )
            }
            Self::UnknownClass(class) => {
                write!(f, "there is no class `{class}`; a Rust program can add it with `Extensions`")
            }
            Self::NeedsPreemptingMonitor => {
                write!(f, "this has no effect unless {MONITOR_SWITCH} is true, with the preempting policy")
            }
            Self::NeedsFairPreemption => write!(f, "this has no effect unless yarn.scheduler.fair.preemption is true"),
            Self::LazyPreemption => {
                write!(f, "not modelled; here containers are killed when their time is up, needed or not")
            }
            Self::MoveReservation => write!(f, "not modelled; here reservations stay on their nodes"),
            Self::UnknownPreemptionOrder(other) => {
                write!(f, "`{other}` is not userlimit_first or priority_first (spaces count here)")
            }
            Self::ReservationsWithoutCapacity => {
                write!(f, "reservations are modelled only under the Capacity scheduler")
            }
            Self::UnknownMonitorPolicy(class) => {
                write!(f, "`{class}` is not modelled; Hadoop starts only if it finds that class")
            }
            Self::MonitorWithoutCapacity => {
                write!(
                    f,
                    "this monitor works only with the Capacity scheduler; Fair has yarn.scheduler.fair.preemption instead"
                )
            }
            Self::NoPreemptionTimeout => {
                write!(
                    f,
                    "nothing is ever preempted, since the allocation file sets no timeout; add <defaultFairSharePreemptionTimeout> or <defaultMinSharePreemptionTimeout>"
                )
            }
        }
    }
}

impl fmt::Display for ProfileProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ReservedName => write!(f, "a profile needs a name other than `minimum` and `maximum`"),
            Self::NoDefault => write!(f, "there must be a profile named `default`"),
            Self::Missing(missing) => write!(f, "`{missing}` is missing"),
            Self::UnknownType(name) => write!(f, "`{name}` is not a resource type"),
            Self::NotAWholeNumber(amount) => write!(f, "{amount} is not a whole number"),
        }
    }
}

impl fmt::Display for UpdateProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotBelowRoot(path) => write!(f, "`{path}` is not a path below root"),
            Self::QueueExists(path) => write!(f, "there is already a queue {path}"),
            Self::NoSuchQueue(path) => write!(f, "there is no queue {path}; give the files that this update changes"),
            Self::NotStopped(path) => {
                write!(f, "Hadoop refuses to remove {path} unless an earlier request has stopped it")
            }
            Self::PolicyUnset => {
                write!(f, "Hadoop unsets this when it adds the first child; set it in an <update-queue>")
            }
        }
    }
}
