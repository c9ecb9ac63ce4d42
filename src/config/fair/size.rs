//! The ways in which an allocation file writes an amount of resources. Models `ConfigurableResource` and
//! `FairSchedulerConfiguration.parseResourceConfigValue`.

use super::FairSizeProblem;
use crate::config::reader::trim;
use crate::config::settings::ResourceTypes;
use crate::model::{MAX_RESOURCE_TYPES, Resource};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FairSize {
    Fixed(Resource),
    /// A fraction of each type.
    OfCluster([f64; MAX_RESOURCE_TYPES]),
}

impl FairSize {
    pub fn within(&self, cluster: Resource) -> Resource {
        match self {
            Self::Fixed(size) => *size,
            Self::OfCluster(parts) => Resource(std::array::from_fn(|at| (cluster.0[at] as f64 * parts[at]) as i64)),
        }
    }

    /// Reads any of the four spellings. Types that `name=amount` leaves out get their amount from `unnamed`.
    pub(super) fn parse(text: &str, unnamed: Resource, types: &ResourceTypes) -> Result<Self, FairSizeProblem> {
        let lower = text.to_ascii_lowercase();
        match (text.contains('='), text.contains('%')) {
            (true, true) => by_name(text, [1.0; MAX_RESOURCE_TYPES], types, |value| {
                percentage(value, "").ok_or_else(|| FairSizeProblem::NotAPercentage(value.into()))
            })
            .map(Self::OfCluster),
            (true, false) => by_name(text, unnamed.0, types, |value| {
                let amount = value.parse().ok().filter(|&amount: &i64| amount >= 0);
                amount.ok_or_else(|| FairSizeProblem::NotAWholeNumber(value.into()))
            })
            .map(|amounts| Self::Fixed(Resource(amounts))),
            (false, true) => {
                percentages(&lower).map(Self::OfCluster).ok_or_else(|| FairSizeProblem::NotAPart(text.into()))
            }
            (false, false) => {
                megabytes_and_vcores(&lower).map(Self::Fixed).ok_or_else(|| FairSizeProblem::NotASize(text.into()))
            }
        }
    }
}

/// Splits at commas; as in Java, empty items at the end do not count.
fn items(text: &str) -> Vec<&str> {
    text.trim_end_matches(',').split(',').collect()
}

fn by_name<T>(
    text: &str,
    mut amounts: [T; MAX_RESOURCE_TYPES],
    types: &ResourceTypes,
    parse: impl Fn(&str) -> Result<T, FairSizeProblem>,
) -> Result<[T; MAX_RESOURCE_TYPES], FairSizeProblem> {
    for item in items(text) {
        let (name, value) = item.split_once('=').ok_or_else(|| FairSizeProblem::NotAPair(trim(item).into()))?;
        let unknown = || FairSizeProblem::UnknownType { name: trim(name).into(), types: types.names.clone() };
        amounts[types.index_of(trim(name)).ok_or_else(unknown)?] = parse(trim(value))?;
    }
    Ok(amounts)
}

/// Takes `-12.5` off the front; returns it and what follows the spaces after it.
fn number(text: &str) -> Option<(&str, &str)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let sign = usize::from(text.starts_with('-'));
    let whole = sign + digits(&text[sign..]);
    let end = text[whole..].strip_prefix('.').map_or(whole, |decimals| whole + 1 + digits(decimals));
    (whole > sign).then(|| (&text[..end], trim(&text[end..])))
}

fn percentage(text: &str, of: &str) -> Option<f64> {
    let (percent, rest) = number(trim(text))?;
    percent
        .parse()
        .ok()
        .filter(|&percent| percent >= 0.0 && rest.strip_prefix('%').map(trim) == Some(of))
        .map(|percent: f64| percent / 100.0)
}

fn percentages(text: &str) -> Option<[f64; MAX_RESOURCE_TYPES]> {
    let items = items(text);
    if let [all] = items[..] {
        return Some([percentage(all, "")?; MAX_RESOURCE_TYPES]);
    }
    let mut parts = [0.0; MAX_RESOURCE_TYPES];
    for (part, name) in parts.iter_mut().zip(["memory", "cpu"]) {
        *part = percentage(items.iter().find(|item| item.contains(name))?, name)?;
    }
    Some(parts)
}

/// Quirk: in `FairSchedulerConfiguration.parseResourceConfigValue`, this spelling allows none of any extra type, and
/// drops decimals.
fn megabytes_and_vcores(text: &str) -> Option<Resource> {
    let items = Some(items(text)).filter(|items| items.len() == 2).unwrap_or_else(|| quantities(text));
    let amount = |unit: &str| {
        let (amount, rest) = number(trim(items.iter().find(|item| item.contains(unit))?))?;
        let whole: i32 = amount.split('.').next()?.parse().ok()?;
        (whole >= 0 && rest.starts_with(unit) && items.len() == 2).then_some(i64::from(whole))
    };
    Some(Resource::new(amount("mb")?, amount("vcores")?))
}

/// Each number that a word follows, with that word.
fn quantities(text: &str) -> Vec<&str> {
    let (mut found, mut rest) = (Vec::new(), trim(text));
    while let Some(first) = rest.chars().next() {
        let Some((amount, after)) = number(rest) else {
            rest = &rest[first.len_utf8()..];
            continue;
        };
        let tail = after.trim_start_matches(|c: char| c.is_ascii_lowercase());
        if tail.len() < after.len() {
            found.push(&rest[..rest.len() - tail.len()]);
            rest = tail;
        } else {
            rest = &rest[amount.len()..];
        }
    }
    found
}
