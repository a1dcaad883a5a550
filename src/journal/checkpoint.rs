//! The estimates as they stood at some place in the record, so that resuming need not start from its beginning.
//! It is only a cache: one that is damaged, or from another build, is dropped.

use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use super::Header;
use crate::engine::Estimates;

#[derive(Serialize, Deserialize)]
struct Label {
    build: String,
    token: u64,
    through: u64,
    /// It may show the effects of entries up to this number.
    needs: u64,
    digest: Vec<u8>,
}

/// The layout of the estimates may change with any commit, so the version alone would not do.
fn build() -> String {
    let bytes = std::env::current_exe().and_then(|program| program.metadata()).map_or(0, |file| file.len());
    format!("{} {bytes}", env!("CARGO_PKG_VERSION"))
}

fn path_beside(record: &Path) -> PathBuf {
    record.with_extension("checkpoint")
}

pub fn save(record: &Path, header: &Header, needs: u64, estimates: &Estimates) -> Result<()> {
    let body = rmp_serde::to_vec(estimates)?;
    let digest = digest(&SHA256, &body).as_ref().to_vec();
    let label = Label { build: build(), token: header.token, through: estimates.through, needs, digest };
    // Always the same name, so that crashes leave no more than one behind.
    let draft = record.with_extension("checkpoint-draft");
    let write = || {
        crate::store::create_private(&draft)?;
        let mut file = std::fs::File::create(&draft)?;
        rmp_serde::encode::write(&mut file, &label)?;
        file.write_all(&body)?;
        Ok(std::fs::rename(&draft, path_beside(record))?)
    };
    write().inspect_err(|_| drop(std::fs::remove_file(&draft)))
}

fn label(reader: impl std::io::Read, header: &Header, last: u64) -> Result<Label> {
    let label: Label = rmp_serde::from_read(reader)?;
    ensure!(label.build == build() && label.token == header.token && label.needs <= last);
    Ok(label)
}

/// Returns the place in the record that it stands for. One that does not fit a record which ends at `last` is removed,
/// since new entries will take the numbers that it knows.
pub fn check(record: &Path, header: &Header, last: u64) -> u64 {
    let file = std::fs::File::open(path_beside(record)).context("there is none");
    let label = file.and_then(|file| label(BufReader::new(file), header, last));
    label.inspect_err(|_| remove(record)).map_or(0, |label| label.through)
}

pub fn load(record: &Path, header: &Header, last: u64) -> Result<Estimates> {
    let bytes = std::fs::read(path_beside(record))?;
    let mut body = &bytes[..];
    ensure!(label(&mut body, header, last)?.digest == digest(&SHA256, body).as_ref());
    let mut estimates: Estimates = rmp_serde::from_slice(body)?;
    estimates.ground.scene.reindex();
    Ok(estimates)
}

pub fn remove(record: &Path) {
    let _ = std::fs::remove_file(path_beside(record));
}
