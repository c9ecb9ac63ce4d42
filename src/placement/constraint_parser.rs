//! Hadoop's placement expressions. Models `PlacementConstraintParser`.
//!
//! ```text
//! in,SCOPE,TAG...    notin,SCOPE,TAG...    cardinality,SCOPE,TAG...,MIN,MAX
//! AND(A:B:...)       OR(A:B:...)           ATTRIBUTE=VALUE    ATTRIBUTE!=VALUE
//! ```

use crate::model::{PlacementConstraint, Scope, TagNamespace, Target, Text};

const MAX_DEPTH: usize = 32;

/// What is wrong with an expression, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("column {column}: {cause}")]
pub struct SyntaxError {
    /// In characters, from 1.
    pub column: usize,
    pub cause: String,
}

pub fn parse(expression: &str) -> Result<PlacementConstraint, SyntaxError> {
    let whole = Span { text: expression, offset: 0 };
    constraint(whole, 0)
        .map_err(|(offset, cause)| SyntaxError { column: expression[..offset].chars().count() + 1, cause })
}

/// A byte offset and a cause.
type ErrorAt = (usize, String);

/// A piece of the expression that knows where it starts.
#[derive(Clone, Copy)]
struct Span<'a> {
    text: &'a str,
    offset: usize,
}

impl Span<'_> {
    fn slice(self, start: usize, end: usize) -> Self {
        Self { text: &self.text[start..end], offset: self.offset + start }
    }

    fn end(self) -> Self {
        self.slice(self.text.len(), self.text.len())
    }

    fn trimmed(self) -> Self {
        let rest = self.text.trim_start_matches(|c| c <= ' ');
        Self { text: rest.trim_end_matches(|c| c <= ' '), offset: self.offset + self.text.len() - rest.len() }
    }

    /// The trimmed pieces between the separators at `cuts`. Hadoop skips pieces of no length.
    fn pieces(self, cuts: impl IntoIterator<Item = usize>) -> Vec<Self> {
        let mut start = 0;
        let piece = |cut: usize| self.slice(std::mem::replace(&mut start, cut + 1), cut);
        let all = cuts.into_iter().chain([self.text.len()]).map(piece);
        all.filter(|piece| !piece.text.is_empty()).map(Self::trimmed).collect()
    }

    fn error<T>(self, cause: impl Into<String>) -> Result<T, ErrorAt> {
        Err((self.offset, cause.into()))
    }
}

fn constraint(span: Span, depth: usize) -> Result<PlacementConstraint, ErrorAt> {
    let words = span.pieces(span.text.match_indices(',').map(|(index, _)| index));
    let Some((&first, rest)) = words.split_first().filter(|(first, _)| !first.text.is_empty()) else {
        return span.error("expected a constraint, such as `notin,node,hbase`");
    };
    match first.text.to_ascii_lowercase().as_str() {
        "in" => cardinality(span, rest, Some((1, i32::MAX))),
        "notin" => cardinality(span, rest, Some((0, 0))),
        "cardinality" => cardinality(span, rest, None),
        word if word.contains('(') => conjunction(span, depth),
        word if word.contains('=') => attribute(first, rest),
        _ => first.error(format!("expected `in`, `notin`, `cardinality`, `AND(` or `OR(`, found `{}`", first.text)),
    }
}

/// Without `bounds`, the last two of the `words` are the bounds.
fn cardinality(whole: Span, words: &[Span], bounds: Option<(i32, i32)>) -> Result<PlacementConstraint, ErrorAt> {
    let Some((scope, rest)) = words.split_first() else { return whole.end().error("expected `node` or `rack`") };
    let scope = match scope.text.to_ascii_lowercase().as_str() {
        "node" => Scope::Node,
        "rack" => Scope::Rack,
        _ => return scope.error(format!("expected `node` or `rack`, found `{}`", scope.text)),
    };
    let number =
        |word: &Span| word.text.parse().or_else(|_| word.error(format!("`{}` is not a whole number", word.text)));
    let (tags, (min, max)) = match (bounds, rest) {
        (Some(bounds), tags) => (tags, bounds),
        (None, [tags @ .., min, max]) if !tags.is_empty() => (tags, (number(min)?, number(max)?)),
        (None, _) => {
            return whole.end().error("expected a tag, a minimum and a maximum, as in `cardinality,node,zk,0,2`");
        }
    };
    Ok(PlacementConstraint::Cardinality {
        scope,
        min,
        max,
        targets: tags.iter().map(target).collect::<Result<_, _>>()?,
    })
}

fn target(word: &Span) -> Result<Target<Text>, ErrorAt> {
    let (namespace, tag) = word.text.rsplit_once('/').unwrap_or(("self", word.text));
    let namespace = match namespace {
        "self" => TagNamespace::Own,
        "not-self" => TagNamespace::Others,
        "all" => TagNamespace::All,
        _ if namespace.starts_with("app-id") || namespace.starts_with("app-tag") => {
            return word.error("Hadoop's expressions cannot name other applications; use `not-self/` or `all/`");
        }
        _ => return word.error(format!("expected the namespace `self`, `not-self` or `all`, found `{namespace}`")),
    };
    Ok(Target { namespace, tag: tag.into() })
}

fn attribute(first: Span, more_values: &[Span]) -> Result<PlacementConstraint, ErrorAt> {
    let (name, value) = first.text.split_once('=').unwrap_or_default();
    let (name, negated) = name.strip_suffix('!').map_or((name, false), |name| (name, true));
    if name.is_empty() || value.trim_matches(['=', '!']).is_empty() {
        return first.error("expected `attribute=value` or `attribute!=value`");
    } else if let Some(second) = more_values.iter().find(|word| word.text.contains('=')) {
        return second.error("one constraint tests one attribute; join several with `AND(a=1:b=2)`");
    } else if name == "yarn_node_partition/" {
        return first.error("constraints on node labels are not modelled");
    }
    Ok(PlacementConstraint::Attribute { name: name.into(), negated })
}

fn conjunction(span: Span, depth: usize) -> Result<PlacementConstraint, ErrorAt> {
    if depth == MAX_DEPTH {
        return span.error(format!("brackets nest more than {MAX_DEPTH} deep"));
    }
    let open = span.text.find('(').unwrap_or_default();
    let join = match span.text[..open].trim_end() {
        "AND" | "and" => PlacementConstraint::And,
        "OR" | "or" => PlacementConstraint::Or,
        other => return span.error(format!("expected `AND` or `OR` before the bracket, found `{other}`")),
    };
    let inside = span.slice(open + 1, span.text.len());
    let mut cuts = Vec::new();
    let mut nested = 0_usize;
    let close = inside.text.bytes().enumerate().position(|(index, byte)| {
        match byte {
            b')' if nested == 0 => return true,
            b')' => nested -= 1,
            b'(' => nested += 1,
            b':' if nested == 0 => cuts.push(index),
            _ => {}
        }
        false
    });
    let Some(close) = close else { return span.slice(open, open).error("this bracket is never closed") };
    let after = inside.slice(close + 1, inside.text.len()).trimmed();
    if !after.text.is_empty() {
        return after.error("nothing may follow the closing bracket");
    }
    let parts = inside.slice(0, close).pieces(cuts);
    if parts.is_empty() {
        return inside.error("expected constraints, separated by `:`");
    }
    parts.into_iter().map(|part| constraint(part, depth + 1)).collect::<Result<_, _>>().map(join)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conjunctions_nest_and_words_are_trimmed() {
        let count = |scope, min, max, namespace, tag: &str| PlacementConstraint::Cardinality {
            scope,
            min,
            max,
            targets: vec![Target { namespace, tag: tag.into() }],
        };
        let either = PlacementConstraint::Or(vec![
            count(Scope::Rack, 1, i32::MAX, TagNamespace::All, "b"),
            count(Scope::Node, 0, 3, TagNamespace::Others, "c"),
        ]);
        assert_eq!(
            parse("AND(NOTIN, Node, a : or(in,rack,all/b:cardinality,node,not-self/c,0,3))"),
            Ok(PlacementConstraint::And(vec![count(Scope::Node, 0, 0, TagNamespace::Own, "a"), either]))
        );
        assert_eq!(parse("java!=8"), Ok(PlacementConstraint::Attribute { name: "java".into(), negated: true }));
    }

    #[test]
    fn a_refusal_gives_the_column_and_the_cause() {
        for (expression, refusal) in [
            ("", "column 1: expected a constraint, such as `notin,node,hbase`"),
            ("near,node,a", "column 1: expected `in`, `notin`, `cardinality`, `AND(` or `OR(`, found `near`"),
            ("in", "column 3: expected `node` or `rack`"),
            ("OR(in,node,é:notin, host,a)", "column 21: expected `node` or `rack`, found `host`"),
            ("cardinality,node,a,0,many", "column 22: `many` is not a whole number"),
            ("in,node,mine/a", "column 9: expected the namespace `self`, `not-self` or `all`, found `mine`"),
            ("AND(in,node,a", "column 4: this bracket is never closed"),
            ("AND(in,node,a))", "column 15: nothing may follow the closing bracket"),
            ("AND()", "column 5: expected constraints, separated by `:`"),
            ("XOR(in,node,a)", "column 1: expected `AND` or `OR` before the bracket, found `XOR`"),
            ("=1", "column 1: expected `attribute=value` or `attribute!=value`"),
        ] {
            assert_eq!(parse(expression).unwrap_err().to_string(), refusal);
        }
    }

    #[test]
    fn deep_nesting_is_refused_before_it_can_overflow_the_stack() {
        let deep = format!("{}in,node,a{}", "OR(".repeat(10_000), ")".repeat(10_000));
        assert_eq!(parse(&deep).unwrap_err().to_string(), "column 97: brackets nest more than 32 deep");
    }
}
