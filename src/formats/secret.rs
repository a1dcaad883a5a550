//! Join codes, passwords and links, from wherever a command was given them. No message here repeats one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::read_text;
use super::text::TextError;

/// A kind of secret. It is given as `--FLAG`, in the file named by `--FLAG-file`, or else in the environment.
pub struct SecretSource {
    /// What messages call it.
    pub what: &'static str,
    /// Without its dashes.
    pub flag: &'static str,
    /// The environment variable.
    pub variable: &'static str,
}

impl SecretSource {
    /// One that must be given.
    pub fn required(&self, given: Option<String>, file: Option<&Path>) -> Result<String> {
        let Self { what, flag, variable } = self;
        self.optional(given, file)?
            .with_context(|| format!("no {what} was given; use --{flag}-file FILE, or set {variable}"))
    }

    /// One that may be left out.
    pub fn optional(&self, given: Option<String>, file: Option<&Path>) -> Result<Option<String>> {
        if given.is_some() {
            return Ok(given);
        }
        let Some(file) = file else { return self.in_environment() };
        let mut lines = self.lines_of(file)?;
        ensure!(lines.len() == 1, "{} has {} lines, and should hold one {}", self.shown(file), lines.len(), self.what);
        Ok(lines.pop())
    }

    /// Any number, in order: one to a line in files, and separated by white space in the environment.
    pub fn several(&self, mut given: Vec<String>, files: &[PathBuf]) -> Result<Vec<String>> {
        for file in files {
            given.extend(self.lines_of(file)?);
        }
        if given.is_empty()
            && let Some(text) = self.in_environment()?
        {
            given.extend(text.split_whitespace().map(str::to_owned));
        }
        Ok(given)
    }

    fn in_environment(&self) -> Result<Option<String>> {
        match std::env::var(self.variable) {
            Ok(text) if !text.is_empty() => Ok(Some(text)),
            Ok(_) | Err(std::env::VarError::NotPresent) => Ok(None),
            Err(std::env::VarError::NotUnicode(_)) => bail!("{} is not text", self.variable),
        }
    }

    fn lines_of(&self, file: &Path) -> Result<Vec<String>> {
        let text = match read_text(file) {
            Err(TextError::Empty) => bail!("{} is empty, and should hold the {}", self.shown(file), self.what),
            text => text.with_context(|| format!("no {} in {}", self.what, self.shown(file)))?,
        };
        let mut lines = Vec::new();
        for line in text.lines() {
            // Joining files leaves byte-order marks between them.
            let line = line.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                lines.push(line.to_owned());
            }
        }
        Ok(lines)
    }

    /// A code or link that was given in place of its file's name must not reach a log.
    fn shown(&self, file: &Path) -> String {
        let name = file.display().to_string();
        if name.contains("://") { format!("--{}-file, which takes a file's name", self.flag) } else { name }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: SecretSource = SecretSource { what: "code", flag: "join", variable: "HOSELINE_NEVER_SET" };

    #[test]
    fn a_secret_reads_alike_however_its_file_was_saved() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let utf16: Vec<u8> = "\u{feff}two wörds\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["two wörds".as_bytes(), "two wörds\n".as_bytes(), "\u{feff}two wörds \r\n\r\n".as_bytes(), &utf16]
        {
            std::fs::write(&file, bytes).unwrap();
            assert_eq!(CODE.required(None, Some(file.path())).unwrap(), "two wörds");
        }
    }

    #[test]
    fn several_keep_their_order_and_are_not_taken_for_one() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "\u{feff}first\n\n\u{feff}second\n").unwrap();
        assert_eq!(CODE.several(Vec::new(), &[file.path().to_owned()]).unwrap(), ["first", "second"]);
        let error = CODE.required(None, Some(file.path())).unwrap_err().to_string();
        assert!(error.contains("has 2 lines") && !error.contains("first"), "{error}");
    }
}
