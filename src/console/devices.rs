//! Enrolling and revoking responders' devices.

use actix_web::web::{Data, Json, Path};
use qrcode::{Color, QrCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::access::Commander;
use super::failure::Answer;
use super::{Api, Failure};

/// Someone who has a join code.
#[derive(Serialize, JsonSchema)]
pub struct Enrolled {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Enrolment {
    name: String,
    /// Where the device will find the server, as HOST:PORT. By default, where it listens.
    address: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Invitation {
    name: String,
    /// The join code. It is never shown again.
    code: String,
    /// The same as a QR code: rows of 0 for light and 1 for dark, with no border.
    qr: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Revoked {
    /// How many join codes.
    revoked: usize,
}

pub async fn list(api: Data<Api>) -> Answer<Vec<Enrolled>> {
    let names = api.source.store()?.enrolled().map_err(Failure::unavailable)?;
    Ok(Json(names.into_iter().map(|name| Enrolled { name }).collect()))
}

pub async fn enroll(api: Data<Api>, Commander(by): Commander, Json(asked): Json<Enrolment>) -> Answer<Invitation> {
    let Enrolment { name, address } = asked;
    let code = api.source.store()?.enroll(&name, address.as_deref()).map_err(Failure::refused)?.to_string();
    tracing::info!(responder = name, by, "device enrolled");
    let qr = QrCode::new(&code).map_err(Failure::refused)?;
    let row = |row: &[Color]| row.iter().map(|color| color.select('1', '0')).collect();
    Ok(Json(Invitation {
        name: name.trim().to_owned(),
        code,
        qr: qr.to_colors().chunks(qr.width()).map(row).collect(),
    }))
}

pub async fn revoke(api: Data<Api>, Commander(by): Commander, name: Path<String>) -> Answer<Revoked> {
    match api.source.store()?.revoke(&name).map_err(Failure::unavailable)? {
        0 => Err(Failure::not_found(format!("nobody called {:?} is enrolled", *name))),
        revoked => {
            tracing::info!(responder = *name, by, "devices revoked");
            Ok(Json(Revoked { revoked }))
        }
    }
}
