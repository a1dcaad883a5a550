//! The server's TOML file. Each key is one of `serve`'s flags, so there is one list of settings and one parser for each.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use toml::Value;

/// The flags that a file stands for, but for those that were also `given` on the command line.
pub fn flags(path: &Path, serve: &Command, given: &ArgMatches) -> Result<Vec<OsString>> {
    let read = || {
        let mut flags = Vec::new();
        for (key, value) in toml::from_str::<toml::Table>(&crate::formats::read_text(path)?)? {
            let settings = || {
                serve
                    .get_arguments()
                    .filter_map(|flag| Some((flag, flag.get_long().filter(|long| !["config", "help"].contains(long))?)))
            };
            let Some((flag, long)) = settings().find(|(_, long)| *long == key.replace('_', "-")) else {
                let keys: Vec<_> = settings().map(|(_, long)| long.replace('-', "_")).collect();
                bail!("there is no key {key:?}; the keys are {}", keys.join(", "));
            };
            let values = if let Value::Array(values) = value { values } else { vec![value] };
            ensure!(values.len() == 1 || matches!(flag.get_action(), clap::ArgAction::Append), "{key} takes one value");
            for value in values {
                let text = match value {
                    Value::String(text) => text,
                    Value::Integer(_) | Value::Float(_) => value.to_string(),
                    other => bail!("{key} must be text or a number, and is a {}", other.type_str()),
                };
                let argument = format!("--{long}={text}");
                if let Err(error) = serve.clone().try_get_matches_from(["serve", &argument])
                    && error.kind() != ErrorKind::MissingRequiredArgument
                {
                    bail!(
                        "{key} cannot be {text:?}: {}",
                        std::error::Error::source(&error).map_or(error.kind().to_string(), ToString::to_string)
                    );
                }
                flags.extend(
                    (given.value_source(flag.get_id().as_str()) != Some(ValueSource::CommandLine))
                        .then(|| argument.into()),
                );
            }
        }
        Ok(flags)
    };
    read().with_context(|| path.display().to_string())
}
