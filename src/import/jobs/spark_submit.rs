//! `spark-submit` lines, as typed or as a script has them. Follows `SparkSubmitOptionParser`.

use crate::config::{JobSetting, Origin, Problem, logical_lines, pasted};
use crate::import::ImportProblem;

const PROGRAMS: [&str; 7] =
    ["spark-submit", "spark2-submit", "spark3-submit", "spark-shell", "spark-sql", "pyspark", "spark2-shell"];
/// The options that stand for a setting.
const OPTIONS: &[(&str, &str)] = &[
    ("--master", "spark.master"),
    ("--deploy-mode", "spark.submit.deployMode"),
    ("--name", "spark.app.name"),
    ("--queue", "spark.yarn.queue"),
    ("--num-executors", "spark.executor.instances"),
    ("--executor-memory", "spark.executor.memory"),
    ("--executor-cores", "spark.executor.cores"),
    ("--driver-memory", "spark.driver.memory"),
    ("--driver-cores", "spark.driver.cores"),
];
/// The options that take a value, and have no part in what is asked of YARN.
const OTHER_OPTIONS: &str = "--archives --class --driver-class-path --driver-java-options --driver-library-path --files --jars \
    --keytab --packages --exclude-packages --principal --py-files --repositories --total-executor-cores --remote";
const SWITCHES: [&str; 3] = ["--verbose", "-v", "--supervise"];

#[derive(Clone, Debug, Default)]
pub struct SparkSubmit {
    /// An option goes over a `--conf`, and so comes after it.
    pub settings: Vec<JobSetting>,
    /// The name of the script or the jar, without its folder and its ending.
    pub program: Option<String>,
    pub is_python: bool,
    pub proxy_user: Option<String>,
    /// What Spark takes for the program's own arguments, although it looks like an option of Spark's.
    pub late_options: Vec<String>,
    pub properties_file: Option<String>,
}

/// Every such command in a text, with any prompt before it passed over.
pub fn read(file: &str, text: &str) -> Result<Vec<SparkSubmit>, Problem> {
    if !PROGRAMS.iter().any(|program| text.contains(program)) {
        return Ok(Vec::new());
    }
    // Word processors turn two hyphens into a dash, and a blank after a backslash is invisible.
    let text = pasted::with_ordinary_spaces(text).replace(['–', '—'], "--").replace(['“', '”'], "\"");
    let lines: Vec<_> = text.lines().map(|line| line.trim().trim_start_matches("> ")).collect();
    let mut commands = Vec::<(u32, String)>::new();
    let mut is_open = false;
    for (number, _, line) in logical_lines(&lines.join("\n").replace("\\\n", " \\\n")) {
        match (arguments_in(&line), commands.last_mut()) {
            (Some(arguments), _) => {
                commands.push((number, arguments.into()));
                is_open = true;
            }
            // People leave out the backslashes when they post a command.
            (None, Some((_, command))) if is_open && line.starts_with("--") => *command += &format!(" {line}"),
            _ => is_open = false,
        }
    }
    commands.into_iter().map(|(line, command)| parse(&command, &Origin::new(file).at_line(line))).collect()
}

/// What follows the program's name, with that name first.
fn arguments_in(line: &str) -> Option<&str> {
    let mut words =
        line.split(' ').scan(0, |start, word| Some((std::mem::replace(start, *start + word.len() + 1), word)));
    let (start, word) = words.find(|(_, word)| PROGRAMS.contains(&word.rsplit('/').next().unwrap_or(word)))?;
    let (before, after) = (&line[..start], line[start + word.len()..].trim_start());
    // In prose or in a setting's value, no option or file follows the name.
    let is_command =
        after.starts_with('-') || after.split(' ').next().is_some_and(|it| it.ends_with(".py") || it.ends_with(".jar"));
    (is_command && !before.contains(" = ")).then_some(&line[start..])
}

fn parse(command: &str, origin: &Origin) -> Result<SparkSubmit, Problem> {
    let refusal = |why| origin.clone().problem(why);
    let mut words = shlex::split(command).ok_or_else(|| refusal(ImportProblem::OpenQuote))?.into_iter();
    let is_python = words.next().is_some_and(|program| program.ends_with("pyspark"));
    let (mut submit, mut options) = (SparkSubmit { is_python, ..SparkSubmit::default() }, Vec::new());
    let setting = |key: &str, value: &str| JobSetting { key: key.into(), value: value.into(), origin: origin.clone() };
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            let file = word.rsplit('/').next().unwrap_or_default();
            submit.is_python |= file.ends_with(".py");
            submit.program =
                file.rsplit_once('.').map(|(stem, _)| stem.into()).filter(|stem: &String| !stem.is_empty());
            break;
        } else if SWITCHES.contains(&&*word) {
            continue;
        }
        let (option, joined) =
            word.split_once('=').map_or((&*word, None), |(option, value)| (option, Some(value.to_owned())));
        let value =
            joined.or_else(|| words.next()).ok_or_else(|| refusal(ImportProblem::OptionWithoutValue(option.into())))?;
        match (option, OPTIONS.iter().find(|(name, _)| *name == option)) {
            (_, Some((_, key))) => options.push(setting(key, &value)),
            ("--conf" | "-c", _) => {
                let (key, value) =
                    value.split_once('=').ok_or_else(|| refusal(ImportProblem::OptionWithoutValue(value.clone())))?;
                submit.settings.push(setting(key.trim(), value));
            }
            ("--proxy-user", _) => submit.proxy_user = Some(value),
            ("--properties-file", _) => submit.properties_file = Some(value),
            _ if OTHER_OPTIONS.split_whitespace().any(|name| name == option) => {}
            _ => return Err(refusal(ImportProblem::UnknownOption(option.into()))),
        }
    }
    let is_sparks =
        |word: &String| word == "--conf" || OPTIONS.iter().any(|(name, _)| word.split('=').next() == Some(name));
    submit.late_options = words.filter(is_sparks).collect();
    submit.settings.extend(options);
    Ok(submit)
}
