//! The commander's HTTP API under `/api/v1`, which the command line also uses.

use std::net::TcpListener;

use actix::Addr;
use actix_web::body::MessageBody;
use actix_web::dev::{Server, ServiceRequest, ServiceResponse};
use actix_web::error::InternalError;
use actix_web::http::{StatusCode, header};
use actix_web::middleware::{Next, from_fn};
use actix_web::web::{self, Data, Json};
use actix_web::{App, Error, HttpResponse, HttpServer};

use crate::actors::incident::{Command, FindNearest, GetStatus, IncidentActor, Unranked};
use crate::incident::{Nearest, Order, OrderKind, Status, Target};
use crate::wire::Secret;

/// An order is a few hundred bytes.
const MOST_BODY_BYTES: usize = 64 * 1024;

struct Api {
    incident: Addr<IncidentActor>,
    token: Secret,
}

/// Serves on a thread of its own, so that a slow caller never slows a cue.
pub fn serve(listener: TcpListener, incident: Addr<IncidentActor>, token: Secret) -> std::io::Result<Server> {
    let api = Data::new(Api { incident, token });
    let app = move || {
        let json = web::JsonConfig::default()
            .limit(MOST_BODY_BYTES)
            .error_handler(|error, _| refuse(StatusCode::BAD_REQUEST, error));
        let routes = web::scope("/api/v1")
            .wrap(from_fn(authorize))
            .route("/status", web::get().to(status))
            .route("/orders", web::post().to(order))
            .route("/nearest", web::post().to(nearest));
        App::new().app_data(api.clone()).app_data(json).service(routes)
    };
    Ok(HttpServer::new(app).workers(1).disable_signals().shutdown_timeout(1).listen(listener)?.run())
}

fn refuse(code: StatusCode, cause: impl ToString) -> Error {
    let cause = cause.to_string();
    let response = HttpResponse::build(code).json(serde_json::json!({ "error": cause }));
    InternalError::from_response(cause, response).into()
}

fn stopping(_: actix::MailboxError) -> Error {
    refuse(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping")
}

async fn authorize(
    api: Data<Api>,
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> Result<ServiceResponse<impl MessageBody>, Error> {
    let offered =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    // Comparing hashes leaks nothing about the token through timing.
    if offered.is_none_or(|token| Secret::from(token).hash() != api.token.hash()) {
        return Err(refuse(StatusCode::UNAUTHORIZED, "a valid token is needed"));
    }
    next.call(request).await
}

async fn status(api: Data<Api>) -> Result<Json<Status>, Error> {
    api.incident.send(GetStatus).await.map(Json).map_err(stopping)
}

async fn order(api: Data<Api>, Json(kind): Json<OrderKind>) -> Result<Json<Order>, Error> {
    let answer = api.incident.send(Command(kind)).await.map_err(stopping)?;
    answer.map(Json).map_err(|refusal| refuse(StatusCode::UNPROCESSABLE_ENTITY, refusal))
}

async fn nearest(api: Data<Api>, Json(target): Json<Target>) -> Result<Json<Vec<Nearest>>, Error> {
    let answer = api.incident.send(FindNearest(target)).await.map_err(stopping)?;
    answer.map(Json).map_err(|cause| match cause {
        Unranked::Refused(_) => refuse(StatusCode::UNPROCESSABLE_ENTITY, cause),
        Unranked::PlannerSilent => refuse(StatusCode::SERVICE_UNAVAILABLE, cause),
    })
}
