//! The values that a sweep, a knob or the solver tries: a list, or a range.

/// How finely a range without a step is cut.
#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    /// In four steps, for a table.
    Coarse,
    /// Into every whole number, or else in twenty steps.
    Fine,
}

/// Why a text gives no values.
#[derive(Clone, Debug, PartialEq)]
pub enum ValuesProblem {
    Empty,
    TooMany { limit: usize },
    TooManyCombinations { limit: usize },
    NotARange { from: String, rest: String },
    NotOneOrTwoPaths,
    MixedUnits,
    NotUpwards,
}

impl crate::config::CauseKind for ValuesProblem {}

impl Grain {
    fn most_values(self) -> usize {
        match self {
            Self::Coarse => 100,
            Self::Fine => 10_000,
        }
    }
}

/// Reads `a,b,c`, or `a;b;c` where values have commas, or a range: `0.1..0.5`, `10%..50%:5%`.
pub fn parse_values(text: &str, grain: Grain) -> Result<Vec<String>, ValuesProblem> {
    let values = match text.split_once("..") {
        Some((from, rest)) if !text.contains([',', ';']) => range(from, rest, grain)?,
        _ => text.split_terminator(if text.contains(';') { ';' } else { ',' }).map(|it| it.trim().into()).collect(),
    };
    match values.len() {
        0 => Err(ValuesProblem::Empty),
        count if count > grain.most_values() => Err(ValuesProblem::TooMany { limit: grain.most_values() }),
        _ => Ok(values),
    }
}

/// A number, and the unit after it.
pub fn number_and_unit(text: &str) -> Option<(f64, &str)> {
    let digits = text.trim().trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let number = digits.parse::<f64>().ok().filter(|number| number.abs() < 1e12)?;
    Some((number, &text.trim()[digits.len()..]))
}

/// Whole numbers stay whole unless the step says otherwise. Both ends must have the same unit, if any.
fn range(from: &str, rest: &str, grain: Grain) -> Result<Vec<String>, ValuesProblem> {
    let unreadable = || ValuesProblem::NotARange { from: from.into(), rest: rest.into() };
    let split = |text| number_and_unit(text).ok_or_else(unreadable);
    let is_whole = !from.contains('.') && !rest.contains('.');
    let (to, step) = rest.split_once(':').map_or((rest, None), |(to, step)| (to, Some(step)));
    let ((from, unit), (to, other_unit), step) = (split(from)?, split(to)?, step.map(split).transpose()?);
    if unit != other_unit || step.is_some_and(|(_, own)| !own.is_empty() && own != unit) {
        return Err(ValuesProblem::MixedUnits);
    }
    let is_rounded = is_whole && step.is_none() && (to - from > 1.0 || (grain == Grain::Fine && from >= 1.0));
    let step = match (step, grain) {
        (Some((step, _)), _) => step,
        (None, Grain::Coarse) => (to - from) / 4.0,
        (None, Grain::Fine) if is_rounded => 1.0,
        (None, Grain::Fine) => (to - from) / 20.0,
    };
    if from >= to || step <= 0.0 {
        return Err(ValuesProblem::NotUpwards);
    }
    let count = ((to - from) / step + 1e-9) as usize;
    if count >= grain.most_values() {
        return Err(ValuesProblem::TooMany { limit: grain.most_values() });
    }
    let written = |index: usize| {
        let number = format!("{:.*}", if is_rounded { 0 } else { 9 }, from + index as f64 * step);
        let number = if is_rounded { &number } else { number.trim_end_matches('0').trim_end_matches('.') };
        format!("{}{unit}", if number == "-0" { "0" } else { number })
    };
    let mut values: Vec<_> = (0..=count).map(written).collect();
    values.dedup();
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_lists_or_ranges() {
        let cases = [
            ("1, 2,4", "1|2|4"),
            ("1 mb, 1 vcores; 2 mb, 1 vcores", "1 mb, 1 vcores|2 mb, 1 vcores"),
            ("0.1..0.5", "0.1|0.2|0.3|0.4|0.5"),
            ("0..1", "0|0.25|0.5|0.75|1"),
            ("1..3", "1|2|3"),
            ("10%..40%:15", "10%|25%|40%"),
            ("-1..0.1:0.5", "-1|-0.5|0"),
        ];
        for (text, values) in cases {
            assert_eq!(parse_values(text, Grain::Coarse).unwrap().join("|"), values);
        }
        for bad in ["", "5..1", "1..5:0", "1..", "a..b", "1..1000:1", "1w..5", "0..1e999", "0..1:1e-320"] {
            assert!(parse_values(bad, Grain::Coarse).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_fine_range_has_every_whole_number() {
        let counts =
            ["1..40", "1..2", "4 GB..8 GB", "0..1", "0.1..0.5"].map(|it| parse_values(it, Grain::Fine).unwrap().len());
        assert_eq!(counts, [40, 2, 5, 21, 21]);
    }
}
